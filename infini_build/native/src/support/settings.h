// The INFINI_JIT_ environment variables. They are read whenever a launch needs
// a variant that it has not used before.
#ifndef INFINI_JIT_SRC_SUPPORT_SETTINGS_H_
#define INFINI_JIT_SRC_SUPPORT_SETTINGS_H_

#include <infini/jit/status.h>

#include <chrono>
#include <optional>
#include <string>

#include "runtime_tables.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

struct Settings {
  bool compile = true;
  bool log = false;
  std::optional<bool> autotune;
  std::optional<bool> graphs;
  int compile_jobs = 0;   // 0: one job for each core.
  std::string recording;  // Empty: record nothing.
  std::string trace;
  std::string dump_directory;
  // Whether to write each CPU kernel to a file, for debuggers and profilers.
  // Without a value, only a kernel that has debug lines is written.
  std::optional<bool> symbols;
  std::chrono::seconds compile_timeout{600};
  int cache_mebibytes = kCacheMebibytes;
  std::string python;           // Empty: use the build's Python.
  std::string cache_directory;  // Empty: there is nowhere to keep a cache.
  // NAME=VALUE lines, sorted, for the variables that can change Triton's code.
  std::string compiler_environment;
};

Status ReadSettings(Settings* settings);

// Returns an empty string if the directory has been removed.
std::string WorkingDirectory();

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_SUPPORT_SETTINGS_H_
