// Frees the strings that Intern keeps.
#ifndef INFINI_JIT_SRC_ARGUMENTS_INTERN_H_
#define INFINI_JIT_SRC_ARGUMENTS_INTERN_H_

#include <infini/jit/detail/abi.h>

namespace infini::jit::detail {
inline namespace INFINI_JIT_ABI {

// Call this only when the library is being unloaded.
void FreeInterned();

}  // namespace INFINI_JIT_ABI
}  // namespace infini::jit::detail

#endif  // INFINI_JIT_SRC_ARGUMENTS_INTERN_H_
