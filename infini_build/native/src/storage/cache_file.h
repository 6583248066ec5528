// The form of a stored variant or tuning result. See docs/formats.md.
#ifndef INFINI_JIT_SRC_STORAGE_CACHE_FILE_H_
#define INFINI_JIT_SRC_STORAGE_CACHE_FILE_H_

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "runtime_tables.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

struct FileFormat {
  const char* kind;  // It ends the file's name, and starts its first line.
  int version;
};

constexpr FileFormat kVariantFile{"variant", kVariantFileVersion};
constexpr FileFormat kTuningFile{"tuning", kTuningFileVersion};
// A CPU variant's image alone. It has no header, and is only ever compared.
constexpr FileFormat kModuleFile{kModuleFileKind, 0};

// It points into the text that it was read from.
struct CacheFile {
  std::map<std::string_view, std::string_view> fields;
  std::string_view payload;
};

// Nothing, if the text is damaged or is of another kind or version.
std::optional<CacheFile> ParseCacheFile(FileFormat format,
                                        std::string_view text);

// Whether a later release wrote the text.
bool IsNewerCacheFile(FileFormat format, std::string_view text);

// `lines` are the fields, each ended by a newline.
std::string FormatCacheFile(FileFormat format, const std::string& lines);

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_STORAGE_CACHE_FILE_H_
