// Submits a batch, and remembers the sequences that it has submitted.
#ifndef INFINI_JIT_SRC_BATCHES_SUBMITTER_H_
#define INFINI_JIT_SRC_BATCHES_SUBMITTER_H_

#include <infini/jit/detail/batch_state.h>

#include "backends/backend.h"
#include "support/settings.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

BatchEngine* NewSubmitter(const Backend& backend, const Settings& settings);

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_BATCHES_SUBMITTER_H_
