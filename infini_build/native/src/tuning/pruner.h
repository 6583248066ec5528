// A pruner is a kernel's prune_configs_by function. This file runs the pruner
// in the worker, to find the configs that suit a call.
#ifndef INFINI_JIT_SRC_TUNING_PRUNER_H_
#define INFINI_JIT_SRC_TUNING_PRUNER_H_

#include <infini/jit/status.h>

#include <string>

#include "tuning/made_configs.h"
#include "tuning/tuned_call.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

struct Pruned {
  Status status;  // kUntuned if the pruner cannot run in this process.
  Configs kept;
  bool passing = false;  // True if the failure may be temporary.
  // False if the pruner read something that can change, such as a variable.
  bool repeatable = true;
};

// A kernel that has no pruner keeps every config.
Pruned Prune(const TunedCall& call, MadeConfigs& made);

// Returns the same items for two calls that look the same to a pruner: they
// have the same numbers, and tensors of the same types and alignments. Returns
// no items if there is no pruner.
NamedItems PrunerInputs(const TunedCall& call);

// Whether those inputs include each of these NAME=VALUE items.
bool HasInputs(const TunedCall& call, std::string_view items);

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_TUNING_PRUNER_H_
