// Loads and launches kernels through a driver API that is like CUDA's.
#ifndef INFINI_JIT_SRC_BACKENDS_GPU_BACKEND_H_
#define INFINI_JIT_SRC_BACKENDS_GPU_BACKEND_H_

#include <infini/jit/detail/packed.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "backends/card_backend.h"

namespace INFINI_JIT_ACCELERATOR {

inline Status DriverStatus(std::string_view action, DriverApi::Result result) {
  if (result == DriverApi::kSuccess) return {};
  const char* text = nullptr;
  if (DriverApi::GetErrorString(result, &text) != DriverApi::kSuccess) {
    text = "unknown error";
  }
  return CallFailed(action, text, "driver", result);
}

class GpuBackend : public CardBackend {
 public:
  Status Load(Loaded* loaded, const std::string& /*file*/) const override {
    const Variant& variant = *loaded->variant;
    if (Status status = CheckThreads(variant); !status.ok()) return status;
    const RelaxedCapture relaxed;
    Status status = LoadFunction(loaded);
    if (status.ok()) status = ReserveResources(*loaded);
    if (!status.ok() && loaded->module != nullptr) Unload(*loaded);

    loaded->overlaps = variant.dependent_launch;
    loaded->plain = !variant.cooperative && !HasCluster(variant);
    for (const Scratch& scratch : variant.scratch) {
      if (scratch.bytes != 0) loaded->plain = false;
    }
    return status;
  }

  void Unload(const Loaded& loaded) const override {
    static_cast<void>(
        DriverApi::ModuleUnload(static_cast<DriverApi::Module>(loaded.module)));
  }

  INFINI_JIT_INLINE Status Launch(const Loaded& loaded, const Grid& grid,
                                  void* stream, void** parameters,
                                  std::size_t count) const final {
    if (grid.x > loaded.longest_x) return TooLong(loaded, grid);
    void* hidden[kMaxHiddenPointers] = {};
    void** after = parameters + count;
    for (void*& pointer : hidden) *after++ = static_cast<void*>(&pointer);
    const auto queue = static_cast<DriverApi::Stream>(stream);
    return loaded.plain && !loaded.overlaps
               ? LaunchPlain(loaded, grid, queue, parameters)
               : LaunchWithScratch(loaded, grid, queue, parameters, hidden);
  }

  Status CheckGrid(const Loaded& loaded, const Grid& grid) const final {
    return grid.x > loaded.longest_x
               ? TooLong(loaded, grid)
               : CheckAxes(BlocksOf(*loaded.variant, grid));
  }

  Status Card(std::string* name) const override {
    int device = 0;
    if (const auto error = RuntimeApi::GetDevice(&device)) {
      return RuntimeStatus("use the current device", error);
    }
    char text[256] = {};
    const auto result = DriverApi::DeviceGetName(text, sizeof(text), device);
    *name = text;
    return DriverStatus("read the card's name", result);
  }

  Status Processors(std::uint64_t* count) const final {
    int number = 0;
    const auto error =
        CurrentAttribute(&number, RuntimeApi::kDevAttrMultiProcessorCount);
    *count = static_cast<std::uint64_t>(number);
    return RuntimeStatus("count the card's processors", error);
  }

 protected:
  // A kernel may use this much dynamic shared memory without an opt-in.
  static constexpr std::uint32_t kDefaultSharedBytes = 48 * 1024;

  ~GpuBackend() = default;

  virtual Status LoadFunction(Loaded* loaded) const {
    const Variant& variant = *loaded->variant;
    DriverApi::Module module = nullptr;
    auto result = DriverApi::ModuleLoadData(&module, variant.image.data());
    if (result != DriverApi::kSuccess) {
      return DriverStatus("load the kernel", result);
    }
    loaded->module = module;
    DriverApi::Function function = nullptr;
    result =
        DriverApi::ModuleGetFunction(&function, module, variant.symbol.c_str());
    loaded->function = function;
    return DriverStatus("find " + variant.symbol + " in its module", result);
  }

  // Reserves the card's resources that the function needs, or returns an error
  // that says why it cannot.
  virtual Status ReserveResources(const Loaded& loaded) const = 0;

  virtual Status LaunchWithAttributes(const Loaded& loaded, const Grid& grid,
                                      DriverApi::Stream stream,
                                      void** parameters) const = 0;

  // Checks the grid. After a failed launch, this error is clearer than the
  // driver's error.
  virtual Status CheckAxes(const Grid& /*grid*/) const { return {}; }

  static Grid BlocksOf(const Variant& variant, const Grid& grid) {
    const std::uint32_t* cluster = variant.cluster;
    return {grid.x * cluster[0], grid.y * cluster[1], grid.z * cluster[2]};
  }

  static bool HasCluster(const Variant& variant) {
    return variant.cluster[0] * variant.cluster[1] * variant.cluster[2] != 1;
  }

  static bool NeedsNvidia(const Variant& variant) {
    return variant.dependent_launch || HasCluster(variant);
  }

  virtual bool HasAttributes(const Variant& variant) const {
    return variant.cooperative || NeedsNvidia(variant);
  }

  static DriverApi::Function FunctionOf(const Loaded& loaded) {
    return static_cast<DriverApi::Function>(loaded.function);
  }

  static RuntimeApi::Error CurrentAttribute(int* value,
                                            RuntimeApi::DeviceAttribute which) {
    int device = 0;
    const auto error = RuntimeApi::GetDevice(&device);
    if (error != RuntimeApi::kSuccess) return error;
    return RuntimeApi::DeviceGetAttribute(value, which, device);
  }

  static Status Capability(int* major, int* minor) {
    auto error =
        CurrentAttribute(major, RuntimeApi::kDevAttrComputeCapabilityMajor);
    if (error == RuntimeApi::kSuccess) {
      error =
          CurrentAttribute(minor, RuntimeApi::kDevAttrComputeCapabilityMinor);
    }
    return RuntimeStatus("read the compute capability", error);
  }

  static Status TooMuchSharedMemory(const Loaded& loaded, int limit) {
    return TooLarge(loaded.variant->shared_bytes, limit,
                    "bytes of shared memory",
                    "Use smaller blocks, or lower num_stages.");
  }

  INFINI_JIT_COLD Status LaunchFailure(const Grid& grid,
                                       DriverApi::Result result) const {
    Status status = CheckAxes(grid);
    return status.ok() ? DriverStatus("launch the kernel", result) : status;
  }

 private:
  static Status CheckThreads(const Variant& variant) {
    constexpr int kOnEveryCard = 1024;
    if (variant.threads <= kOnEveryCard) return {};
    int most = kOnEveryCard;
    static_cast<void>(
        CurrentAttribute(&most, RuntimeApi::kDevAttrMaxThreadsPerBlock));
    if (std::int64_t{variant.threads} <= most) return {};
    return TooLarge(variant.threads, most, "threads per block",
                    "Lower num_warps.");
  }

  INFINI_JIT_COLD static Status TooLong(const Loaded& loaded,
                                        const Grid& grid) {
    return {StatusCode::kInvalidArgument,
            "the grid's x axis is too long. It has " + std::to_string(grid.x) +
                " blocks, and this device allows " +
                std::to_string(loaded.longest_x) + " of " +
                std::to_string(loaded.variant->threads) +
                " threads. Give each block more work, or use the y axis too."};
  }

  INFINI_JIT_INLINE Status LaunchPlain(const Loaded& loaded, const Grid& grid,
                                       DriverApi::Stream stream,
                                       void** parameters) const {
    const auto result = DriverApi::LaunchKernel(
        FunctionOf(loaded), static_cast<unsigned>(grid.x),
        static_cast<unsigned>(grid.y), static_cast<unsigned>(grid.z),
        loaded.variant->threads, 1, 1, loaded.variant->shared_bytes, stream,
        parameters, nullptr);
    return result == DriverApi::kSuccess ? Status()
                                         : LaunchFailure(grid, result);
  }

  // Scratch memory is allocated and freed in stream order. So each launch has
  // its own scratch memory, and during a capture the graph owns it.
  __attribute__((noinline)) Status LaunchWithScratch(const Loaded& loaded,
                                                     const Grid& grid,
                                                     DriverApi::Stream stream,
                                                     void** parameters,
                                                     void** hidden) const {
    const Variant& variant = *loaded.variant;
    void* blocks[kMaxHiddenPointers] = {};
    Status status;
    for (std::size_t i = 0; i < variant.scratch.size() && status.ok(); ++i) {
      if (variant.scratch[i].bytes == 0) continue;
      status = AllocateScratch(variant, i, grid, stream, &blocks[i]);
      const std::uintptr_t alignment = variant.scratch[i].alignment;
      const auto excess =
          reinterpret_cast<std::uintptr_t>(blocks[i]) % alignment;
      hidden[i] =
          static_cast<char*>(blocks[i]) + ((alignment - excess) % alignment);
    }
    if (status.ok()) {
      status = HasAttributes(variant)
                   ? LaunchWithAttributes(loaded, grid, stream, parameters)
                   : LaunchPlain(loaded, grid, stream, parameters);
    }
    for (void* block : blocks) {
      if (block == nullptr) continue;
      const auto error = FreeOn(block, stream);
      if (status.ok()) status = RuntimeStatus("release scratch memory", error);
    }
    return status;
  }

  static Status AllocateScratch(const Variant& variant, std::size_t which,
                                const Grid& grid, DriverApi::Stream stream,
                                void** block) {
    // The second hidden pointer is for a profiler, which expects zeros.
    constexpr std::size_t kForProfiler = 1;
    const Scratch& scratch = variant.scratch[which];
    // Allocations are aligned to this already.
    constexpr std::uint32_t kFreeAlignment = 256;
    const std::int64_t cluster = std::int64_t{variant.cluster[0]} *
                                 variant.cluster[1] * variant.cluster[2];
    std::int64_t bytes = scratch.bytes;
    for (const std::int64_t factor : {grid.x, grid.y, grid.z, cluster}) {
      if (__builtin_mul_overflow(bytes, factor, &bytes)) {
        return {StatusCode::kOutOfResources,
                "the grid is too large to give scratch memory to each program "
                "instance. Use a smaller grid."};
      }
    }
    const std::size_t size =
        static_cast<std::size_t>(bytes) +
        (scratch.alignment > kFreeAlignment ? scratch.alignment : 0);
    const auto error = AllocateOn(block, size, stream);
    if (error == RuntimeApi::kSuccess) {
      if (which != kForProfiler) return {};
      return RuntimeStatus("zero scratch memory",
                           RuntimeApi::MemsetAsync(*block, 0, size, stream));
    }
    *block = nullptr;
    if (error == RuntimeApi::kNotSupported) return NoScratchInCapture();
    return RuntimeStatus(
        "allocate " + std::to_string(size) + " bytes of scratch memory", error,
        StatusCode::kOutOfResources);
  }
};

}  // namespace INFINI_JIT_ACCELERATOR

#endif  // INFINI_JIT_SRC_BACKENDS_GPU_BACKEND_H_
