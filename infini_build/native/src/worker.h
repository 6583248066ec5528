// Compiles one variant in a child process.
#ifndef INFINI_JIT_SRC_WORKER_H_
#define INFINI_JIT_SRC_WORKER_H_

#include <infini/jit/detail/kernel.h>

#include <cstdint>
#include <string>

#include "settings.h"

namespace infini::jit::detail {

struct WorkerReply {
  enum class Outcome : std::uint8_t {
    kCompiled,  // `text` is the variant's record. Otherwise it is the reason.
    kUnavailable,  // There is no suitable Python, Triton or C++ compiler.
    kFailed,       // The same request would fail again.
    kDied,
  };

  Outcome outcome;
  std::string text;
};

WorkerReply RunWorker(const CompileInfo& info, const Settings& settings,
                      const std::string& target, const std::string& signature,
                      const std::string& key);

}  // namespace infini::jit::detail

#endif  // INFINI_JIT_SRC_WORKER_H_
