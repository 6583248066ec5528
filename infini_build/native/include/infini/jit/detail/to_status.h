// Makes a Status on the caller's side. A launcher's generated source does not
// include this file, because <string> would double its compile time.
#ifndef INFINI_JIT_DETAIL_TO_STATUS_H_
#define INFINI_JIT_DETAIL_TO_STATUS_H_

#include <infini/jit/detail/launcher.h>
#include <infini/jit/status.h>

#include <cstdlib>
#include <new>
#include <string>
#include <utility>

namespace infini::jit::detail {
inline namespace INFINI_JIT_ABI {

// `String` is part of the symbol, so each ABI of std::string has its own copy
// of this function.
template <typename String = std::string>
INFINI_JIT_HIDDEN __attribute__((cold, noinline)) Status
Unpack(const Failure* failure) noexcept {
  const auto code = static_cast<StatusCode>(failure->code);
  String message;
#if defined(__cpp_exceptions)
  try {
#endif
    message.assign(failure->text, failure->size);
#if defined(__cpp_exceptions)
  } catch (const std::bad_alloc&) {
    message.clear();
  }
#endif
  std::free(failure->block);
  return {code, std::move(message)};
}

INFINI_JIT_INLINE Status ToStatus(const Failure* failure) {
  if (failure == nullptr) return {};
  return Unpack(failure);
}

}  // namespace INFINI_JIT_ABI
}  // namespace infini::jit::detail

#endif  // INFINI_JIT_DETAIL_TO_STATUS_H_
