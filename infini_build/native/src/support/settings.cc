#include "support/settings.h"

#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <functional>
#include <set>
#include <string_view>

#include "runtime_tables.h"
#include "support/locks.h"
#include "support/text.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {
namespace {

std::string Variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

Status BadVariable(const char* name, const std::string& expected) {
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

template <typename Count>
Status ReadCount(const char* name, const std::string& unit, Count* count) {
  const std::string value = Variable(name);
  if (value.empty()) return {};
  const auto number = ParseNumber<int>(value);
  if (!number || *number == 0) {
    return BadVariable(name, "a whole number of " + unit + ", above 0");
  }
  *count = static_cast<Count>(*number);
  return {};
}

// An environment variable that holds a path. A relative path starts from the
// working directory in which the value was first seen, even if the program
// changes its directory later. The object owns no memory, so dlclose has
// nothing to free.
class PathVariable {
 public:
  explicit constexpr PathVariable(const char* name) noexcept : name_(name) {}

  std::string Read() {
    std::string path = Variable(name_);
    if (path.empty() || path[0] == '/') return path;
    const BriefLock lock;
    const std::size_t hash = std::hash<std::string>()(path);
    if (hash != seen_) {
      if (getcwd(start_, sizeof(start_)) == nullptr) return path;
      seen_ = hash;
    }
    return start_ + ('/' + path);
  }

 private:
  const char* name_;
  std::size_t seen_ = 0;
  char start_[PATH_MAX] = {};
};

PathVariable python_variable("INFINI_JIT_PYTHON");
PathVariable recording_variable("INFINI_JIT_RECORD");
PathVariable cache_variable("INFINI_JIT_CACHE_DIR");
PathVariable trace_variable("INFINI_JIT_TRACE");
PathVariable dump_variable(kDumpVariable);

// The program may change its directory before its first launch.
__attribute__((constructor(101))) void SeePaths() {
  for (PathVariable* variable :
       {&python_variable, &recording_variable, &cache_variable, &trace_variable,
        &dump_variable}) {
    variable->Read();
  }
}

std::string CacheDirectory() {
  std::string given = cache_variable.Read();
  if (!given.empty()) return given;
  // The XDG specification says to ignore a relative path.
  if (auto base = Variable("XDG_CACHE_HOME"); base.rfind('/', 0) == 0) {
    return base + "/infini-build";
  }
  const std::string home = Variable("HOME");
  return home.empty() ? "" : home + "/.cache/infini-build";
}

bool ChangesCode(std::string_view entry) {
  const auto starts_with_any = [entry](const auto& prefixes) {
    return std::any_of(std::begin(prefixes), std::end(prefixes),
                       [entry](std::string_view prefix) {
                         return entry.rfind(prefix, 0) == 0;
                       });
  };
  return starts_with_any(kVariablesThatChangeCode) &&
         !starts_with_any(kVariablesThatChangeNoCode);
}

}  // namespace

INFINI_JIT_WEAK std::string WorkingDirectory() {
  char path[PATH_MAX];
  return getcwd(path, sizeof(path)) != nullptr ? path : "";
}

INFINI_JIT_WEAK Status ReadSettings(Settings* settings) {
  settings->python = Variable("INFINI_JIT_PYTHON");
  // A name without a slash is searched for on PATH.
  if (settings->python.find('/') != std::string::npos) {
    settings->python = python_variable.Read();
  }
  settings->recording = recording_variable.Read();
  settings->trace = trace_variable.Read();
  settings->dump_directory = dump_variable.Read();
  // perf and Valgrind set these variables for a program that they start.
  // INFINI_JIT_SYMBOLS, which is read below, overrides this guess.
  if (!Variable("PERF_BUILDID_DIR").empty() ||
      Variable("LD_PRELOAD").find("vgpreload") != std::string::npos) {
    settings->symbols = true;
  }
  settings->cache_directory = CacheDirectory();
  std::set<std::string_view> entries;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    if (ChangesCode(*entry)) entries.insert(*entry);
  }
  for (const std::string_view entry : entries) {
    settings->compiler_environment.append(entry).push_back('\n');
  }
  const Status outcomes[] = {
      ReadSwitch("INFINI_JIT_COMPILE", &settings->compile),
      ReadSwitch("INFINI_JIT_SYMBOLS", &settings->symbols),
      ReadSwitch("INFINI_JIT_LOG", &settings->log),
      ReadSwitch("INFINI_JIT_AUTOTUNE", &settings->autotune),
      ReadSwitch("INFINI_JIT_GRAPHS", &settings->graphs),
      ReadCount("INFINI_JIT_COMPILE_JOBS", "processes",
                &settings->compile_jobs),
      ReadCount("INFINI_JIT_COMPILE_TIMEOUT", "seconds",
                &settings->compile_timeout),
      ReadCount("INFINI_JIT_CACHE_LIMIT", "MiB", &settings->cache_mebibytes),
  };
  for (const Status& status : outcomes) {
    if (!status.ok()) return status;
  }
  return {};
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME
