// AMD's GPUs and Hygon's DCUs.
#ifndef INFINI_JIT_SRC_BACKENDS_HIP_BACKEND_H_
#define INFINI_JIT_SRC_BACKENDS_HIP_BACKEND_H_

#include <infini/jit/detail/kernel.h>

#include "backends/gpu_graphs.h"
#include "backends/hip_library.h"
#include "backends/plain_gpu_backend.h"

namespace INFINI_JIT_ACCELERATOR {

inline Status HipFailure(const std::string& action, int error) {
  return CallFailed(action, HipLibrary::Get().describe_error(error), "HIP",
                    error);
}

inline Status AskCurrentCard(HipCard* card) {
  int device = 0;
  if (const auto error = RuntimeApi::GetDevice(&device)) {
    return RuntimeStatus("use the current device", error);
  }
  *card = HipLibrary::Get().Describe(device);
  if (!card->target.empty()) return {};
  return {StatusCode::kDeviceError,
          std::string(kTargetLibrary) +
              " reports no gfx architecture for card " +
              std::to_string(device) + ". Check that rocminfo lists the card."};
}

// A cooperative kernel is loaded and launched through HIP, as Triton does.
// We do not know whether DTK's CUDA layer supports cooperative launches, or
// whether its modules are HIP modules.
class Hip final : public PlainGpuBackend {
 public:
  // DTK reports the same compute capability for different architectures, so HIP
  // is asked instead.
  Status Target(std::string* target) const override {
    HipCard card;
    Status status = AskCurrentCard(&card);
    *target = card.target;
    for (const TargetAlias& alias : kTargetAliases) {
      if (card.target == alias.reported) *target = alias.target;
    }
    return status;
  }

  Status Card(std::string* name) const override {
    HipCard card;
    Status status = AskCurrentCard(&card);
    *name = card.name;
    return status;
  }

  std::uint64_t AllocationOf(std::uint64_t address) const override {
    const HipLibrary& hip = HipLibrary::Get();
    std::uint64_t start = 0;
    std::size_t bytes = 0;
    const bool found =
        hip.get_range != nullptr && hip.get_range(&start, &bytes, address) == 0;
    if (!found) static_cast<void>(RuntimeApi::GetLastError());
    return found ? start : 0;
  }

  GraphMaker Graphs() const override {
    // Only in HIP do the driver API and the runtime API have the same error
    // type.
    using Node =
        std::conditional_t<std::is_same_v<DriverApi::Result, RuntimeApi::Error>,
                           HipNode, CudaNode>;
    return GpuGraphs<Node, HipContext>(RTLD_DEFAULT);
  }

  void Unload(const Loaded& loaded) const override {
    if (loaded.variant->cooperative) {
      HipLibrary::Get().unload(loaded.module);
    } else {
      PlainGpuBackend::Unload(loaded);
    }
  }

 private:
  Status LoadFunction(Loaded* loaded) const override {
    const Variant& variant = *loaded->variant;
    // HIP counts the threads along an axis in 32 bits. Our blocks have more
    // than one thread only along x.
    loaded->longest_x = UINT32_MAX / std::max(variant.threads, 1U);
    if (!variant.cooperative || NeedsNvidia(variant)) {
      return PlainGpuBackend::LoadFunction(loaded);
    }

    const HipLibrary& hip = HipLibrary::Get();
    if (!hip.CanCooperate()) {
      return {
          StatusCode::kUnsupported,
          std::string(kTargetLibrary) +
              " has no hipModuleLaunchCooperativeKernel. Use a later toolkit, "
              "or remove launch_cooperative_grid from OPTIONS."};
    }
    void* module = nullptr;
    if (const int error = hip.load(&module, variant.image.data())) {
      return HipFailure("load the kernel", error);
    }
    loaded->module = module;
    const int error =
        hip.get_function(&loaded->function, module, variant.symbol.c_str());
    if (error == 0) return {};
    return HipFailure("find " + variant.symbol + " in its module", error);
  }

  // HIP has no opt-in for shared memory.
  Status ReserveResources(const Loaded& loaded) const override {
    return loaded.variant->cooperative
               ? CheckSharedMemory(loaded)
               : PlainGpuBackend::ReserveResources(loaded);
  }

  Status LaunchWithAttributes(const Loaded& loaded, const Grid& grid,
                              DriverApi::Stream stream,
                              void** parameters) const override {
    const int error = HipLibrary::Get().launch_cooperative(
        loaded.function, static_cast<unsigned>(grid.x),
        static_cast<unsigned>(grid.y), static_cast<unsigned>(grid.z),
        loaded.variant->threads, 1, 1, loaded.variant->shared_bytes, stream,
        parameters);
    if (error == 0) return {};
    if (error != HipLibrary::kCooperativeLaunchTooLarge) {
      return HipFailure("launch the kernel", error);
    }
    return {StatusCode::kOutOfResources,
            "a cooperative launch runs all its blocks at the same time, and "
            "the card cannot run this many blocks. Use a smaller grid."};
  }
};

using Accelerator = Hip;

}  // namespace INFINI_JIT_ACCELERATOR

#endif  // INFINI_JIT_SRC_BACKENDS_HIP_BACKEND_H_
