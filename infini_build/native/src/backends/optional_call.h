// Functions that a toolkit's library may not have. They are looked up on first
// use, so that a program links and starts without them.
#ifndef INFINI_JIT_SRC_BACKENDS_OPTIONAL_CALL_H_
#define INFINI_JIT_SRC_BACKENDS_OPTIONAL_CALL_H_

#include <dlfcn.h>

#include <atomic>

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

// The arguments must have exactly the types of the function's parameters.
// `known` remembers the function's address.
template <typename Result, typename... Arguments>
Result CallOptional(const char* name, std::atomic<void*>& known, Result absent,
                    Arguments... arguments) {
  // RTLD_DEFAULT searches the libraries that an ordinary call would be bound
  // to.
  if (known == nullptr) known = dlsym(RTLD_DEFAULT, name);
  const auto function =
      reinterpret_cast<Result (*)(Arguments...)>(known.load());
  return function != nullptr ? function(arguments...) : absent;
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

// For the structs of accelerator_api.h. Two macros are needed, because vendors'
// headers rename some functions with macros, for example by adding _v2.
#define INFINI_JIT_OPTIONAL(name) INFINI_JIT_OPTIONAL_RENAMED(name)
#define INFINI_JIT_OPTIONAL_RENAMED(name)                           \
  [](auto... arguments) {                                           \
    static std::atomic<void*> known{nullptr};                       \
    return CallOptional(#name, known, kNotSupported, arguments...); \
  }

#endif  // INFINI_JIT_SRC_BACKENDS_OPTIONAL_CALL_H_
