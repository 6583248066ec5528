#include "accelerator_backend.h"
#include "launch/warm_path.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

template <>
struct OnAccelerator<INFINI_JIT_ACCELERATOR::kPlatform> {
  static constexpr INFINI_JIT_ACCELERATOR::Accelerator kBackend{};
};
template struct WarmPath<OnAccelerator<INFINI_JIT_ACCELERATOR::kPlatform>>;

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME
