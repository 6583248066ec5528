// The file format of a stored variant or tuning result. See docs/formats.md.
#ifndef INFINI_JIT_SRC_STORAGE_CACHE_FILE_H_
#define INFINI_JIT_SRC_STORAGE_CACHE_FILE_H_

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "runtime_tables.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

struct FileFormat {
  // The file name's extension. It is also part of the file's first line.
  const char* kind;
  int version;
};

constexpr FileFormat kVariantFile{"variant", kVariantFileVersion};
constexpr FileFormat kTuningFile{"tuning", kTuningFileVersion};
// A file that contains only a CPU variant's image. It has no header, so it is
// compared but never parsed.
constexpr FileFormat kModuleFile{kModuleFileKind, 0};

// The views point into the text that was parsed.
struct CacheFile {
  std::map<std::string_view, std::string_view> fields;
  std::string_view payload;
};

// Returns nullopt if the text is damaged, or has another kind or version.
std::optional<CacheFile> ParseCacheFile(FileFormat format,
                                        std::string_view text);

// Whether a later release wrote the text.
bool IsNewerCacheFile(FileFormat format, std::string_view text);

// `lines` are the fields, each ended by a newline.
std::string FormatCacheFile(FileFormat format, const std::string& lines);

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_STORAGE_CACHE_FILE_H_
