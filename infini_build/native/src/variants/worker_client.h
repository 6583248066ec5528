// Compiles variants in a child process, which is kept for the next miss.
#ifndef INFINI_JIT_SRC_VARIANTS_WORKER_CLIENT_H_
#define INFINI_JIT_SRC_VARIANTS_WORKER_CLIENT_H_

#include <infini/jit/detail/kernel.h>

#include <cstdint>
#include <string>

#include "support/settings.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

struct WorkerReply {
  enum class Outcome : std::uint8_t {
    kAnswered,     // `text` is the answer. Otherwise it is the reason.
    kUnavailable,  // There is no suitable Python, Triton or C++ compiler.
    kShortage,     // The system lacks what starting a worker takes.
    kTrouble,      // A worker started, and then met a shortage or was killed.
    kBroken,       // The compiler crashed or hung, or a program of its failed.
    // Only these two are the kernel's own, and would happen again.
    kFailed,
    kUnfit,  // Other constants might do.
  };

  // Whether its cause may be gone by the next call.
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

// Empty if the worker may be started.
std::string WhyNoCompiler(const KernelInfo& kernel, const Settings& settings);

WorkerReply AskWorker(const CompileInfo& info, const Settings& settings,
                      const std::string& target,
                      const WorkerQuestion& question);

// Only while the library is unloaded.
void FreeIdleWorker();

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_VARIANTS_WORKER_CLIENT_H_
