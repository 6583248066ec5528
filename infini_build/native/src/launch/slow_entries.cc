// The runtime's entry points that are the same for every device.
#include <infini/jit/detail/kernel.h>

#include "launch/slow_path.h"
#include "launch/steps.h"
#include "support/failure.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

INFINI_JIT_WEAK const Failure* LaunchSlowly(const Request& request,
                                            Kernel& kernel) noexcept {
  return WholeOrNotAtAll(kernel, request, [&] {
    return IsUsual(request.grid)
               ? SlowPath(kernel, request).Launch()
               : SkipGrid(kernel.info, request, request.grid, nullptr);
  });
}

INFINI_JIT_WEAK const Failure* Prepare(const Request& request,
                                       VariantInfo* info,
                                       Kernel& kernel) noexcept {
  return Named(kernel.info.name,
               [&] { return SlowPath(kernel, request).Prepare(info); });
}

INFINI_JIT_WEAK const Failure* GridCallableThrew(
    const Kernel& kernel) noexcept {
  return Named(kernel.info.name, CallableThrew);
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME
