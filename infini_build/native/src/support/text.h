// Reads and writes small pieces of text.
#ifndef INFINI_JIT_SRC_SUPPORT_TEXT_H_
#define INFINI_JIT_SRC_SUPPORT_TEXT_H_

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

// Removes and returns what comes before `separator`.
inline std::string_view TakeUntil(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), taken.size() + 1));
  return taken;
}

inline std::string JsonString(std::string_view text) {
  std::string json = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') json += '\\';
    // The text of a constant has no control characters, but a card's name could
    // have some.
    json += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
  }
  return json + '"';
}

// Returns nullopt unless `digits` is a decimal number that fits in Number. GCC
// 7, which DCU clusters use, has no std::from_chars.
template <typename Number>
std::optional<Number> ParseNumber(std::string_view digits) {
  Number number = 0;
  for (const char digit : digits) {
    if (digit < '0' || digit > '9' ||
        __builtin_mul_overflow(number, 10, &number) ||
        __builtin_add_overflow(number, digit - '0', &number)) {
      return std::nullopt;
    }
  }
  return digits.empty() ? std::nullopt : std::optional<Number>(number);
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_SUPPORT_TEXT_H_
