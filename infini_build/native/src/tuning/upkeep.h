// Timing launches a kernel many times. This file decides what must be done to
// the caller's buffers, so that the result is that of one launch.
#ifndef INFINI_JIT_SRC_TUNING_UPKEEP_H_
#define INFINI_JIT_SRC_TUNING_UPKEEP_H_

#include <infini/jit/detail/kernel.h>
#include <infini/jit/detail/packed.h>

#include <cstddef>
#include <string>
#include <vector>

#include "backends/backend.h"
#include "tuning/buffers.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

// A config that will be timed.
struct Candidate {
  const Config* config;
  Loaded loaded;
};

struct Upkeep {
  // If this is not empty, nothing may be timed. It has the reason and the fix.
  std::string obstacle;
  std::vector<Buffer> reset;
  std::vector<Buffer> restored;
  // The slots of outputs that may overlap an input, and cannot be restored.
  // Timed launches write to other memory instead. Only the host can do this.
  std::vector<std::size_t> diverted;
};

Upkeep PlanUpkeep(const KernelInfo& kernel, const Request& request,
                  const std::vector<Candidate>& candidates);

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_TUNING_UPKEEP_H_
