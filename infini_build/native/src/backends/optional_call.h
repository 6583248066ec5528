// Functions that a toolkit's library may not have. They are looked up on first
// use, so that a program links and starts without them.
#ifndef INFINI_JIT_SRC_BACKENDS_OPTIONAL_CALL_H_
#define INFINI_JIT_SRC_BACKENDS_OPTIONAL_CALL_H_

#include <dlfcn.h>

#include <atomic>
#include <type_traits>

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

// The arguments of a call must have exactly the types of its parameters.
template <typename Result, int kAbsent>
class OptionalCall {
 public:
  explicit constexpr OptionalCall(const char* name) noexcept : name_(name) {}

  template <typename... Arguments>
  Result operator()(Arguments... arguments) {
    void* address = address_.load(std::memory_order_acquire);
    if (address == nullptr) {
      // RTLD_DEFAULT searches the libraries that an ordinary call would be
      // bound to.
      address = dlsym(RTLD_DEFAULT, name_);
      if (address == nullptr) return static_cast<Result>(kAbsent);
      address_.store(address, std::memory_order_release);
    }
    return reinterpret_cast<Result (*)(Arguments...)>(address)(arguments...);
  }

 private:
  const char* name_;
  std::atomic<void*> address_{nullptr};
};

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

// For the structs of accelerator_api.h. Two macros are needed, because vendors'
// headers rename some functions with macros, for example by adding _v2.
#define INFINI_JIT_OPTIONAL(name) INFINI_JIT_OPTIONAL_RENAMED(name)
#define INFINI_JIT_OPTIONAL_RENAMED(name)                                     \
  []() -> auto& {                                                             \
    static OptionalCall<std::decay_t<decltype(kNotSupported)>, kNotSupported> \
        call(#name);                                                          \
    return call;                                                              \
  }()

#endif  // INFINI_JIT_SRC_BACKENDS_OPTIONAL_CALL_H_
