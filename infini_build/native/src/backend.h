// What the launcher needs from a device. It is more than Driver<kDev> offers.
#ifndef INFINI_JIT_SRC_BACKEND_H_
#define INFINI_JIT_SRC_BACKEND_H_

#include <infini/jit/grid.h>
#include <infini/jit/status.h>

#include <cstdint>
#include <string>

#include "variant.h"

namespace infini::jit::detail {

// A variant in one context.
struct Loaded {
  const Variant* variant = nullptr;
  std::uint64_t context = 0;
  void* context_handle = nullptr;
  void* module = nullptr;
  void* function = nullptr;
  bool plain = true;  // No scratch memory and no launch attributes.
};

class Backend {
 public:
  // Names the place where modules live for the calling thread. False if the
  // thread has none yet. Runs on every launch.
  virtual bool CurrentContext(std::uint64_t* context) const = 0;

  // Gives the calling thread its current device's context.
  virtual Status BindContext(std::uint64_t* context) const = 0;

  // The current device's architecture, such as sm_90 or gfx936.
  virtual Status Target(std::string* target) const = 0;

  // Fills in `loaded`, whose variant and context are set.
  virtual Status Load(Loaded* loaded) const = 0;

  virtual void Unload(const Loaded& loaded) const = 0;

  // `parameters` has room for the variant's hidden pointers after its own.
  virtual Status Launch(const Loaded& loaded, const Grid& grid, void* stream,
                        void** parameters) const = 0;

 protected:
  ~Backend() = default;
};

}  // namespace infini::jit::detail

#endif  // INFINI_JIT_SRC_BACKEND_H_
