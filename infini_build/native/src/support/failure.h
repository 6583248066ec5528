// Converts a Status to a Failure, the plain form in which an error leaves the
// runtime.
#ifndef INFINI_JIT_SRC_SUPPORT_FAILURE_H_
#define INFINI_JIT_SRC_SUPPORT_FAILURE_H_

#include <infini/jit/detail/launcher.h>
#include <infini/jit/status.h>

#include <cstdlib>
#include <exception>
#include <new>
#include <string>

#define INFINI_JIT_COLD __attribute__((cold, noinline))

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

// Our own code throws only when the system runs out of memory or threads.
inline const Failure* Exhausted() {
  static constexpr char kText[] = "out of memory";
  static constexpr Failure kFailure{
      static_cast<std::uint64_t>(StatusCode::kOutOfResources), kText,
      sizeof(kText) - 1, nullptr};
  return &kFailure;
}

INFINI_JIT_COLD inline const Failure* Pack(const char* name,
                                           const Status& status) {
  const std::string text = name + (": " + status.message());
  void* block = std::malloc(sizeof(Failure) + text.size());
  if (block == nullptr) return Exhausted();
  char* copy = static_cast<char*>(block) + sizeof(Failure);
  return new (block) Failure{static_cast<std::uint64_t>(status.code()), copy,
                             text.copy(copy, text.size()), block};
}

// Runs `action`, and puts `name` before the message of its failure.
template <typename Action>
INFINI_JIT_INLINE const Failure* Named(const char* const& name,
                                       Action action) noexcept {
  try {
    const Status status = action();
    return status.ok() ? nullptr : Pack(name, status);
  } catch (const std::exception&) {
    return Exhausted();
  }
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_SUPPORT_FAILURE_H_
