// The code that all devices with a CUDA-like API share. Each platform's header
// derives a class from GpuBackend, and names that class Accelerator.
#ifndef INFINI_JIT_SRC_BACKENDS_GPU_BACKEND_H_
#define INFINI_JIT_SRC_BACKENDS_GPU_BACKEND_H_

#include <infini/jit/detail/packed.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "accelerator_api.h"
#include "backends/backend.h"
#include "backends/gpu_streams.h"
#include "support/failure.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

// These two turn the result of a call into a Status. `action` says what the
// call was for.
inline Status RuntimeStatus(std::string_view action, RuntimeApi::Error error,
                            StatusCode code = StatusCode::kDeviceError) {
  if (error == RuntimeApi::kSuccess) return {};
  return {code, "cannot " + std::string(action) + ": " +
                    RuntimeApi::GetErrorString(error) + " (runtime error " +
                    std::to_string(error) + ")."};
}

inline Status DriverStatus(std::string_view action, DriverApi::Result result) {
  if (result == DriverApi::kSuccess) return {};
  const char* text = nullptr;
  if (DriverApi::GetErrorString(result, &text) != DriverApi::kSuccess) {
    text = "unknown error";
  }
  return {StatusCode::kDeviceError, "cannot " + std::string(action) + ": " +
                                        text + " (driver error " +
                                        std::to_string(result) + ")."};
}

class GpuBackend : public Backend {
 public:
  Status Load(Loaded* loaded, const std::string& /*file*/) const override {
    const Variant& variant = *loaded->variant;
    if (variant.threads > kMaxThreads) {
      return TooLarge(variant.threads, kMaxThreads, "threads per block",
                      "Lower num_warps.");
    }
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

  bool IsHost() const final { return false; }

  int Index() const final {
    int device = 0;
    Quietly(RuntimeApi::GetDevice(&device));
    return device;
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

  Status Memory(std::uint64_t* bytes) const final {
    const RelaxedCapture relaxed;
    std::size_t free = 0;
    std::size_t total = 0;
    const auto error = RuntimeApi::MemGetInfo(&free, &total);
    *bytes = total;
    return RuntimeStatus("read the size of the card's memory", error);
  }

  bool Capturing(void* stream) const final {
    return IsCapturing(Queue(stream));
  }

  void* Allocate(std::size_t bytes, void* stream) const final {
    const RelaxedCapture relaxed;
    void* memory = nullptr;
    const bool found = Quietly(AllocateOn(&memory, bytes, Queue(stream)));
    return found ? memory : nullptr;
  }

  void Free(void* memory, void* stream) const final {
    const RelaxedCapture relaxed;
    static_cast<void>(FreeOn(memory, Queue(stream)));
  }

  Status Copy(void* to, const void* from, std::size_t bytes,
              void* stream) const final {
    const auto error =
        from == nullptr ? RuntimeApi::MemsetAsync(to, 0, bytes, Queue(stream))
                        : RuntimeApi::MemcpyAsync(
                              to, from, bytes,
                              RuntimeApi::kMemcpyDeviceToDevice, Queue(stream));
    return RuntimeStatus("zero or restore a buffer", error);
  }

  void* Reserve(std::size_t bytes) const final {
    const RelaxedCapture relaxed;
    void* memory = nullptr;
    return Quietly(RuntimeApi::Malloc(&memory, bytes)) ? memory : nullptr;
  }

  Release Releaser() const final {
    return [](void* memory) noexcept {
      const RelaxedCapture relaxed;
      Quietly(RuntimeApi::Free(memory));
    };
  }

  Status Read(void* to, const void* from, std::size_t bytes,
              void* stream) const final {
    auto error = RuntimeApi::MemcpyAsync(
        to, from, bytes, RuntimeApi::kMemcpyDeviceToHost, Queue(stream));
    if (error == RuntimeApi::kSuccess) {
      error = RuntimeApi::StreamSynchronize(Queue(stream));
    }
    return RuntimeStatus("read a value from the device", error);
  }

  Status Time(const std::function<Status()>& launch, void* stream,
              double* microseconds) const final {
    const RelaxedCapture relaxed;
    Status status;
    Events events;
    float milliseconds = 0;
    auto error = events.RecordAround([&] { status = launch(); }, Queue(stream));
    if (error == RuntimeApi::kSuccess) {
      error = RuntimeApi::EventSynchronize(events.end);
    }
    if (error == RuntimeApi::kSuccess) {
      error =
          RuntimeApi::EventElapsedTime(&milliseconds, events.start, events.end);
    }
    events.Destroy();
    *microseconds = 1000.0 * milliseconds;
    return status.ok() ? RuntimeStatus("time the kernel", error) : status;
  }

  void MarkAround(const std::function<void()>& launch, void* stream,
                  void** before, void** after) const final {
    const RelaxedCapture relaxed;
    Events events;
    if (Quietly(events.RecordAround(launch, Queue(stream)))) {
      *before = events.start;
      *after = events.end;
    } else {
      events.Destroy();
    }
  }

  bool Reached(const Loaded& loaded, void* mark, bool wait) const final {
    if (!HasContext(loaded)) return true;
    const RelaxedCapture relaxed;
    if (!wait) return Quietly(RuntimeApi::EventQuery(EventOf(mark)));
    Quietly(RuntimeApi::EventSynchronize(EventOf(mark)));
    return true;
  }

  bool Between(const Loaded& loaded, void* first, void* second,
               double* microseconds) const final {
    const RelaxedCapture relaxed;
    float milliseconds = 0;
    const bool known = HasContext(loaded) &&
                       Quietly(RuntimeApi::EventElapsedTime(
                           &milliseconds, EventOf(first), EventOf(second)));
    *microseconds = 1000.0 * milliseconds;
    return known;
  }

  void DropMark(const Loaded& loaded, void* mark) const final {
    if (HasContext(loaded)) Quietly(RuntimeApi::EventDestroy(EventOf(mark)));
  }

 protected:
  // Returns false if a device reset is known to have destroyed the context.
  virtual bool HasContext(const Loaded& /*loaded*/) const { return true; }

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

  static bool HasAttributes(const Variant& variant) {
    return variant.cooperative || NeedsNvidia(variant);
  }

  static DriverApi::Function FunctionOf(const Loaded& loaded) {
    return static_cast<DriverApi::Function>(loaded.function);
  }

  static Status MakeDeviceCurrent(int* device) {
    auto error = RuntimeApi::GetDevice(device);
    if (error == RuntimeApi::kSuccess) error = RuntimeApi::SetDevice(*device);
    return RuntimeStatus("use the current device", error);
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

  static Status TooLarge(std::int64_t needed, std::int64_t limit,
                         const std::string& unit, const char* fix) {
    return {StatusCode::kOutOfResources,
            "the kernel needs " + std::to_string(needed) + ' ' + unit +
                ", and the device allows " + std::to_string(limit) + ". " +
                fix};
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
  static constexpr std::uint32_t kMaxThreads = 1024;

  // Clears an error of ours, so that the program does not see it later.
  static bool Quietly(RuntimeApi::Error error) {
    if (error != RuntimeApi::kSuccess) {
      static_cast<void>(RuntimeApi::GetLastError());
    }
    return error == RuntimeApi::kSuccess;
  }

  struct Events {
    // `launch` runs even if the events cannot be made.
    RuntimeApi::Error RecordAround(const std::function<void()>& launch,
                                   RuntimeApi::Stream stream) {
      auto error = RuntimeApi::EventCreate(&start);
      if (error == RuntimeApi::kSuccess) error = RuntimeApi::EventCreate(&end);
      if (error == RuntimeApi::kSuccess) {
        error = RuntimeApi::EventRecord(start, stream);
      }
      launch();
      return error == RuntimeApi::kSuccess
                 ? RuntimeApi::EventRecord(end, stream)
                 : error;
    }

    void Destroy() const {
      if (start != nullptr) Quietly(RuntimeApi::EventDestroy(start));
      if (end != nullptr) Quietly(RuntimeApi::EventDestroy(end));
    }

    RuntimeApi::Event start = nullptr;
    RuntimeApi::Event end = nullptr;
  };

  static RuntimeApi::Event EventOf(void* mark) {
    return static_cast<RuntimeApi::Event>(mark);
  }

  static RuntimeApi::Stream Queue(void* stream) {
    return static_cast<RuntimeApi::Stream>(stream);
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
      status = AllocateScratch(variant, variant.scratch[i], grid, stream,
                               &blocks[i]);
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

  static Status AllocateScratch(const Variant& variant, const Scratch& scratch,
                                const Grid& grid, DriverApi::Stream stream,
                                void** block) {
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
    if (error == RuntimeApi::kSuccess) return {};
    *block = nullptr;
    if (error == RuntimeApi::kNotSupported) {
      return {StatusCode::kUnsupported,
              "the kernel needs scratch memory, which this toolkit cannot "
              "allocate while a graph is being captured. Launch the kernel "
              "outside the capture."};
    }
    return RuntimeStatus(
        "allocate " + std::to_string(size) + " bytes of scratch memory", error,
        StatusCode::kOutOfResources);
  }
};

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_BACKENDS_GPU_BACKEND_H_
