#include "backends/cpu_backend.h"
#include "launch/warm_path.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

struct OnCpu {
  static constexpr Cpu kBackend{};
};
template struct WarmPath<OnCpu>;

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME
