// Chooses a config for one call, as @triton.autotune does.
#ifndef INFINI_JIT_SRC_TUNING_TUNER_H_
#define INFINI_JIT_SRC_TUNING_TUNER_H_

#include <infini/jit/status.h>

#include "tuning/tuned_call.h"
#include "tuning/winners.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

// kPrepare loads the variants that a launch would time, but does not time them.
enum class Purpose : bool { kLaunch, kPrepare };

struct Decision {
  // If its grid is empty, only its pre_hook runs.
  const Config* config = nullptr;
  // True if later calls with this launch key should use the same config.
  bool settled = true;
};

// If the error is kNoVariant, its message says only why no variant can be
// compiled.
Status ChooseConfig(const TunedCall& call, Purpose purpose,
                    ConfigRunner& runner, TuningMemory& memory,
                    Decision* decision);

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_TUNING_TUNER_H_
