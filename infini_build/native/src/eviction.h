// Keeps the kernel cache below its size limit.
#ifndef INFINI_JIT_SRC_EVICTION_H_
#define INFINI_JIT_SRC_EVICTION_H_

#include <cstddef>

#include "settings.h"

namespace infini::jit::detail {

// Removes the variants that were used longest ago. Most calls do nothing.
void EvictAfterWriting(const Settings& settings, std::size_t bytes);

}  // namespace infini::jit::detail

#endif  // INFINI_JIT_SRC_EVICTION_H_
