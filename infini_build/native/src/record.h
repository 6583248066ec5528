// The form of a stored variant or tuning result. See docs/formats.md.
#ifndef INFINI_JIT_SRC_RECORD_H_
#define INFINI_JIT_SRC_RECORD_H_

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace infini::jit::detail {

// It points into the text that it was read from.
struct Record {
  std::map<std::string_view, std::string_view> fields;
  std::string_view payload;
};

// `kind` is "variant" or "tuning". Nothing, if it is damaged or of another kind
// or version.
std::optional<Record> ParseRecord(std::string_view kind, std::string_view text);

// Whether a later release wrote it.
bool IsNewerRecord(std::string_view kind, std::string_view text);

// `lines` are its fields, each ended by a newline.
std::string FormatRecord(std::string_view kind, const std::string& lines);

// Removes and returns what comes before `separator`.
std::string_view Take(std::string_view& text, char separator);

}  // namespace infini::jit::detail

#endif  // INFINI_JIT_SRC_RECORD_H_
