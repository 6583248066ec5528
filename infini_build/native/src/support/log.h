// The runtime's log and warnings.
#ifndef INFINI_JIT_SRC_SUPPORT_LOG_H_
#define INFINI_JIT_SRC_SUPPORT_LOG_H_

#include <cstdio>
#include <string>

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

// Prints one line on stderr.
inline void Say(const char* kernel, const std::string& text) {
  std::fprintf(stderr, "infini-jit: %s: %s\n", kernel, text.c_str());
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_SUPPORT_LOG_H_
