#include "accelerator_backend.h"
#include "launch/warm_path.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

struct OnAccelerator {
  static constexpr Accelerator kBackend{};
};
template struct WarmPath<OnAccelerator>;

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME
