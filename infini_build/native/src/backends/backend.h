// The operations that a launcher needs from a device. Driver<kDev> offers only
// some of them.
#ifndef INFINI_JIT_SRC_BACKENDS_BACKEND_H_
#define INFINI_JIT_SRC_BACKENDS_BACKEND_H_

#include <infini/jit/grid.h>
#include <infini/jit/status.h>
#include <infini/jit/tensor_descriptor.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

#include "backends/graph_driver.h"
#include "variants/variant.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

struct LaunchOperation;
struct Traced;

// The limit for one launch, including its tuples, descriptors and hidden
// pointers.
constexpr std::size_t kMostParameters = 1280;

// A variant that is loaded in one context.
struct Loaded {
  // A quick check. If it returns false, the grid may still be valid, and
  // Backend::CheckGrid decides.
  bool SurelyTakes(const Grid& grid) const {
    return plain && grid.x <= longest_x && (grid.y | grid.z) <= UINT16_MAX;
  }

  const Variant* variant = nullptr;
  std::uint64_t context = 0;
  void* context_handle = nullptr;
  void* module = nullptr;
  void* function = nullptr;
  const LaunchOperation* operation = nullptr;  // For batches.
  const Traced* traced = nullptr;
  // The longest x axis that is safe to pass to the driver.
  std::uint32_t longest_x = UINT32_MAX;
  // What the platform's Backend has learned about the card, for each launch.
  std::uint32_t card[4] = {};
  // No scratch memory, no cluster and no cooperative launch.
  bool plain = true;
  bool overlaps = false;  // It may start before the previous kernel has ended.
};

// NVIDIA's CUtensorMap.
struct alignas(64) TensorMap {
  std::uint64_t words[16];
};

class Backend {
 public:
  // Gets the id of the calling thread's context, into which modules are loaded.
  // Returns false if the thread has no context yet. Runs on every launch.
  virtual bool CurrentContext(std::uint64_t* context) const = 0;

  // Binds the context of the current device to the calling thread.
  virtual Status BindContext(std::uint64_t* context) const = 0;
  Status CurrentOrBindContext(std::uint64_t* context) const {
    return CurrentContext(context) ? Status() : BindContext(context);
  }

  // The current device's architecture, such as sm_90 or gfx936.
  virtual Status Target(std::string* target) const = 0;

  // Fills in `loaded`, whose variant and context are already set. `file` is
  // empty, or is the path of a copy of the variant's image, which debuggers and
  // profilers can read.
  virtual Status Load(Loaded* loaded, const std::string& file) const = 0;

  virtual void Unload(const Loaded& loaded) const = 0;

  // `parameters` has room for the variant's hidden pointers after `count`.
  virtual Status Launch(const Loaded& loaded, const Grid& grid, void* stream,
                        void** parameters, std::size_t count) const = 0;

  // Returns the error that a launch with this grid would return.
  virtual Status CheckGrid(const Loaded& loaded, const Grid& grid) const = 0;

  // Returns null if batches cannot make graphs on this device.
  virtual GraphMaker Graphs() const { return nullptr; }
  // Returns true if graphs are known to be faster than plain launches.
  // Otherwise, batches use graphs only if INFINI_JIT_GRAPHS is 1.
  virtual bool GraphsAreFaster() const { return false; }
  virtual bool TakesGraphs(void* stream) const { return !Capturing(stream); }

  // Only for a variant that has tensor maps.
  virtual Status EncodeTensorMap(const TensorDescriptor& /*descriptor*/,
                                 const TensorMapFormat& /*format*/,
                                 TensorMap* /*map*/) const {
    return {StatusCode::kUnsupported,
            "the variant needs tensor maps (TMA) for its descriptors, and this "
            "device does not support them."};
  }

  // The functions below are for tuning. Memory is allocated, copied and freed
  // in stream order.
  virtual bool IsHost() const = 0;
  // The current device's index, if this is not the host.
  virtual int Index() const { return 0; }
  // The start of the allocation that has this address, or 0 if it is unknown.
  virtual std::uint64_t AllocationOf(std::uint64_t /*address*/) const {
    return 0;
  }
  // The current device's model, such as NVIDIA H200.
  virtual Status Card(std::string* name) const = 0;
  // Other facts about the card, which heuristics may read.
  virtual Status Processors(std::uint64_t* count) const = 0;
  virtual Status Memory(std::uint64_t* bytes) const = 0;
  virtual bool Capturing(void* stream) const = 0;
  // Returns null if there is not enough memory.
  virtual void* Allocate(std::size_t bytes, void* stream) const = 0;
  virtual void Free(void* memory, void* stream) const = 0;
  // Copies zeros if `from` is null.
  virtual Status Copy(void* to, const void* from, std::size_t bytes,
                      void* stream) const = 0;
  // Waits for the work that `launch` submits, and gets the time that the device
  // took.
  virtual Status Time(const std::function<Status()>& launch, void* stream,
                      double* microseconds) const = 0;

  // The functions below are for operators. Reserve returns null if there is not
  // enough memory. The function that frees that memory waits for the device.
  using Release = void (*)(void* memory) noexcept;
  virtual void* Reserve(std::size_t bytes) const = 0;
  virtual Release Releaser() const = 0;
  // Waits for the stream, and copies from the device to the host.
  virtual Status Read(void* to, const void* from, std::size_t bytes,
                      void* stream) const = 0;

  // The functions below are for tracing, on any device except the host. A mark
  // is a point in time in a stream. If the two marks cannot be made, both stay
  // null.
  virtual void MarkAround(const std::function<void()>& /*launch*/,
                          void* /*stream*/, void** /*before*/,
                          void** /*after*/) const {}
  // Returns false only if the device has not reached the mark yet.
  virtual bool Reached(const Loaded& /*loaded*/, void* /*mark*/,
                       bool /*wait*/) const {
    return true;
  }
  virtual bool Between(const Loaded& /*loaded*/, void* /*first*/,
                       void* /*second*/, double* /*microseconds*/) const {
    return false;
  }
  virtual void DropMark(const Loaded& /*loaded*/, void* /*mark*/) const {}

 protected:
  ~Backend() = default;
};

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_BACKENDS_BACKEND_H_
