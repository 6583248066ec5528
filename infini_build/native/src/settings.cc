#include "settings.h"

#include <unistd.h>

#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <set>
#include <string_view>

namespace infini::jit::detail {
namespace {

std::string Variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

Status BadVariable(const char* name, const char* expected) {
  return {StatusCode::kBadEnvironment, std::string(name) + " is '" +
                                           Variable(name) + "'. Set it to " +
                                           expected + "."};
}

template <typename Switch>
Status ReadSwitch(const char* name, Switch* on) {
  const std::string value = Variable(name);
  if (value.empty()) return {};
  if (value != "0" && value != "1") return BadVariable(name, "0 or 1");
  *on = value == "1";
  return {};
}

Status ReadCount(const char* name, const char* wanted, int* count) {
  const std::string value = Variable(name);
  if (value.empty()) return {};
  int number = 0;
  const char* end = value.data() + value.size();
  if (std::from_chars(value.data(), end, number).ptr != end || number <= 0) {
    return BadVariable(name, wanted);
  }
  *count = number;
  return {};
}

std::string CacheDirectory() {
  std::string given = Variable("INFINI_JIT_CACHE_DIR");
  if (!given.empty()) return given;
  // The XDG specification says to ignore a relative path.
  if (auto base = Variable("XDG_CACHE_HOME"); base.rfind('/', 0) == 0) {
    return base + "/infini-build";
  }
  const std::string home = Variable("HOME");
  return home.empty() ? "" : home + "/.cache/infini-build";
}

// Prefixes, and not Triton's own list, since forks add variables of their own.
bool ChangesCode(std::string_view entry) {
  const auto starts = [entry](const char* prefix) {
    return entry.rfind(prefix, 0) == 0;
  };
  if (starts("TRITON_CACHE_") || starts("TRITON_HOME=")) return false;
  return starts("TRITON_") || starts("AMDGCN_") || starts("NVPTX_") ||
         starts("PTXAS_") || starts("MLIR_") || starts("LLVM_") ||
         starts("DISABLE_LLVM_") || starts("DISABLE_MMA_") ||
         starts("DISABLE_PTXAS_") || starts("DISABLE_FAST_") ||
         starts("OPTIMIZE_EPILOGUE=") || starts("STORE_TMEM_") ||
         starts("ALLOW_LHS_TMEM_");
}

}  // namespace

Status ReadSettings(Settings* settings) {
  settings->python = Variable("INFINI_JIT_PYTHON");
  settings->recording = Variable("INFINI_JIT_RECORD");
  settings->cache_directory = CacheDirectory();
  std::set<std::string_view> entries;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    if (ChangesCode(*entry)) entries.insert(*entry);
  }
  for (const std::string_view entry : entries) {
    settings->compiler_environment.append(entry).push_back('\n');
  }
  Status status = ReadSwitch("INFINI_JIT_COMPILE", &settings->compile);
  if (status.ok()) status = ReadSwitch("INFINI_JIT_LOG", &settings->log);
  if (status.ok()) {
    status = ReadSwitch("INFINI_JIT_AUTOTUNE", &settings->autotune);
  }
  if (status.ok()) {
    auto seconds = static_cast<int>(settings->compile_timeout.count());
    status = ReadCount("INFINI_JIT_COMPILE_TIMEOUT",
                       "a whole number of seconds", &seconds);
    settings->compile_timeout = std::chrono::seconds(seconds);
  }
  if (status.ok()) {
    status = ReadCount("INFINI_JIT_CACHE_LIMIT", "a whole number of MiB",
                       &settings->cache_mebibytes);
  }
  return status;
}

void Say(const char* kernel, const std::string& text) {
  std::fprintf(stderr, "infini-jit: %s: %s\n", kernel, text.c_str());
}

}  // namespace infini::jit::detail
