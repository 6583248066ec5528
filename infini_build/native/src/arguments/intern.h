// Frees the strings that Intern keeps.
#ifndef INFINI_JIT_SRC_ARGUMENTS_INTERN_H_
#define INFINI_JIT_SRC_ARGUMENTS_INTERN_H_

namespace infini::jit::detail {

// Call this only when the library is being unloaded.
void FreeInterned();

}  // namespace infini::jit::detail

#endif  // INFINI_JIT_SRC_ARGUMENTS_INTERN_H_
