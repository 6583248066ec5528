// Compiles variants in a worker process, which is kept for the next compile.
#ifndef INFINI_JIT_SRC_VARIANTS_WORKER_CLIENT_H_
#define INFINI_JIT_SRC_VARIANTS_WORKER_CLIENT_H_

#include <infini/jit/detail/kernel.h>

#include <cstdint>
#include <string>

#include "support/settings.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

struct WorkerReply {
  enum class Outcome : std::uint8_t {
    // `text` is the answer. For every other outcome, `text` is the reason.
    kAnswered,
    // There is no suitable Python, Triton or C++ compiler.
    kUnavailable,
    // The system has too few resources to start a worker.
    kShortage,
    // A worker started, but then ran out of a resource or was killed.
    kTrouble,
    // The compiler crashed or hung, or a tool that it runs failed.
    kBroken,
    // Only the last two outcomes are caused by the kernel itself, so only they
    // would happen again.
    kFailed,
    kUnfit,  // Other constants might compile.
  };

  // Returns true if the cause of the failure may be temporary.
  bool passing() const {
    return outcome == Outcome::kShortage || outcome == Outcome::kTrouble;
  }

  Outcome outcome;
  std::string text;
};

struct WorkerQuestion {
  std::string verb;
  std::string signature;
  std::string key;
  std::string ahead{};
};

// Returns an empty string if a worker may be started.
std::string WhyNoCompiler(const KernelInfo& kernel, const Settings& settings);

WorkerReply AskWorker(const CompileInfo& info, const Settings& settings,
                      const std::string& target,
                      const WorkerQuestion& question);

// Call this only when the library is being unloaded.
void FreeIdleWorker();

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_VARIANTS_WORKER_CLIENT_H_
