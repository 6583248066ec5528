// What the launcher needs from a device. It is more than Driver<kDev> offers.
#ifndef INFINI_JIT_SRC_BACKENDS_BACKEND_H_
#define INFINI_JIT_SRC_BACKENDS_BACKEND_H_

#include <infini/jit/grid.h>
#include <infini/jit/status.h>
#include <infini/jit/tensor_descriptor.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

#include "variants/variant.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

class GraphDriver;
struct LaunchOperation;
struct Traced;

// Of one launch, with its tuples, descriptors and hidden pointers.
constexpr std::size_t kMostParameters = 1280;

// A variant in one context.
struct Loaded {
  // False does not mean that the grid is wrong. Backend::CheckGrid decides.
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
  // The longest x axis that is safe to hand to the driver.
  std::uint32_t longest_x = UINT32_MAX;
  bool plain = true;  // No scratch memory and no launch attributes.
};

// NVIDIA's CUtensorMap.
struct alignas(64) TensorMap {
  std::uint64_t words[16];
};

class Backend {
 public:
  // Names the place where modules live for the calling thread. False if the
  // thread has none yet. Runs on every launch.
  virtual bool CurrentContext(std::uint64_t* context) const = 0;

  // Gives the calling thread its current device's context.
  virtual Status BindContext(std::uint64_t* context) const = 0;
  Status CurrentOrBindContext(std::uint64_t* context) const {
    return CurrentContext(context) ? Status() : BindContext(context);
  }

  // The current device's architecture, such as sm_90 or gfx936.
  virtual Status Target(std::string* target) const = 0;

  // Fills in `loaded`, whose variant and context are set. `file` is empty, or
  // holds the variant's image where tools can read it.
  virtual Status Load(Loaded* loaded, const std::string& file) const = 0;

  virtual void Unload(const Loaded& loaded) const = 0;

  // `parameters` has room for the variant's hidden pointers after `count`.
  virtual Status Launch(const Loaded& loaded, const Grid& grid, void* stream,
                        void** parameters, std::size_t count) const = 0;

  // Gives the error that a launch on this grid would.
  virtual Status CheckGrid(const Loaded& loaded, const Grid& grid) const = 0;

  // Null if batches can make no graphs here.
  virtual const GraphDriver* Graphs() const { return nullptr; }
  // Whether that is known. If not, the user must ask for graphs.
  virtual bool GraphsAreFaster() const { return false; }

  // Only for a variant that has tensor maps.
  virtual Status EncodeTensorMap(const TensorDescriptor& /*descriptor*/,
                                 const TensorMapFormat& /*format*/,
                                 TensorMap* /*map*/) const {
    return {StatusCode::kUnsupported, "this device has no tensor maps."};
  }

  // What tuning needs. Memory is allocated, copied and freed in stream order.
  virtual bool IsHost() const = 0;
  // The current device's model, such as NVIDIA H200.
  virtual Status Card(std::string* name) const = 0;
  // Its other facts that heuristics may ask for.
  virtual Status Processors(std::uint64_t* count) const = 0;
  virtual Status Memory(std::uint64_t* bytes) const = 0;
  virtual bool Capturing(void* stream) const = 0;
  // Null if there is too little.
  virtual void* Allocate(std::size_t bytes, void* stream) const = 0;
  virtual void Free(void* memory, void* stream) const = 0;
  // Copies zeros if `from` is null.
  virtual Status Copy(void* to, const void* from, std::size_t bytes,
                      void* stream) const = 0;
  // Waits for what `launch` submits, and gives the time that the device took.
  virtual Status Time(const std::function<Status()>& launch, void* stream,
                      double* microseconds) const = 0;

  // What tracing needs, on any device but the host. A mark is a moment in a
  // stream. Both marks stay null if they cannot be made.
  virtual void MarkAround(const std::function<void()>& /*launch*/,
                          void* /*stream*/, void** /*before*/,
                          void** /*after*/) const {}
  // False only while the device has yet to get there.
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
