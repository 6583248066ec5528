// A GPU that has one context, and whose driver API has no launch attributes.
#ifndef INFINI_JIT_SRC_BACKENDS_PLAIN_GPU_BACKEND_H_
#define INFINI_JIT_SRC_BACKENDS_PLAIN_GPU_BACKEND_H_

#include <algorithm>

#include "backends/gpu_backend.h"

namespace INFINI_JIT_ACCELERATOR {

class PlainGpuBackend : public GpuBackend {
 public:
  // The device's number is the id of its context.
  bool CurrentContext(std::uint64_t* context) const final {
    int device = 0;
    if (!bound_ || RuntimeApi::GetDevice(&device) != RuntimeApi::kSuccess) {
      return false;
    }
    *context = static_cast<std::uint64_t>(device);
    return true;
  }

  Status BindContext(std::uint64_t* context) const override {
    int device = 0;
    Status status = MakeDeviceCurrent(&device);
    bound_ = status.ok();
    *context = static_cast<std::uint64_t>(device);
    return status;
  }

 protected:
  ~PlainGpuBackend() = default;

  // Launch attributes are rejected when loading, so that tuning skips such a
  // config.
  Status LoadFunction(Loaded* loaded) const override {
    return HasAttributes(*loaded->variant) ? NoAttributes(*loaded->variant)
                                           : GpuBackend::LoadFunction(loaded);
  }

  // Not all of these GPUs need an opt-in for shared memory, so a failed opt-in
  // is ignored.
  Status ReserveResources(const Loaded& loaded) const override {
    const std::uint32_t needed = loaded.variant->shared_bytes;
    Status status = CheckSharedMemory(loaded);
    if (status.ok() && needed > kDefaultSharedBytes) {
      static_cast<void>(DriverApi::FuncSetAttribute(
          FunctionOf(loaded),
          DriverApi::kFuncAttributeMaxDynamicSharedSizeBytes,
          static_cast<int>(needed)));
    }
    return status;
  }

  // All of these GPUs have at least 64 KiB, even if a compatibility layer
  // reports less.
  static Status CheckSharedMemory(const Loaded& loaded) {
    constexpr int kLeast = 64 * 1024;
    const std::int64_t needed = loaded.variant->shared_bytes;
    if (needed <= kLeast) return {};
    int limit = 0;
    static_cast<void>(CurrentAttribute(
        &limit, RuntimeApi::kDevAttrMaxSharedMemoryPerBlockOptin));
    limit = std::max(limit, kLeast);
    return needed > limit ? TooMuchSharedMemory(loaded, limit) : Status();
  }

  Status LaunchWithAttributes(const Loaded& loaded, const Grid& /*grid*/,
                              DriverApi::Stream /*stream*/,
                              void** /*parameters*/) const override {
    return NoAttributes(*loaded.variant);
  }

 private:
  static Status NoAttributes(const Variant& variant) {
    return {StatusCode::kUnsupported,
            NeedsNvidia(variant)
                ? "cluster and dependent launches are supported on NVIDIA "
                  "only. Remove num_ctas and launch_pdl from OPTIONS."
                : "cooperative launches are supported on NVIDIA, AMD and Hygon "
                  "only. Remove launch_cooperative_grid from OPTIONS."};
  }

  static inline thread_local bool bound_ = false;
};

}  // namespace INFINI_JIT_ACCELERATOR

#endif  // INFINI_JIT_SRC_BACKENDS_PLAIN_GPU_BACKEND_H_
