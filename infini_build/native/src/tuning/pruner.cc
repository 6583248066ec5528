#include "tuning/pruner.h"

#include <cstdint>
#include <string_view>

#include "runtime_tables.h"
#include "support/text.h"
#include "variants/worker_client.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

INFINI_JIT_WEAK Pruned Prune(const TunedCall& call) {
  if (!call.kernel.decorators->pruned) return {{}, AllConfigs(call.plan)};
  using Outcome = WorkerReply::Outcome;
  WorkerReply reply{Outcome::kUnavailable,
                    WhyNoCompiler(call.kernel, call.settings)};
  if (reply.text.empty()) {
    call.Log("prune");
    reply = AskWorker(*call.kernel.compile, call.settings, call.target,
                      {protocol::kPrune, JoinItems(call.text.Values()), ""});
  }
  if (reply.passing()) {
    return {
        {StatusCode::kUntuned,
         "the kernel's pruner (prune_configs_by) cannot run: " + reply.text},
        {},
        /*passing=*/true};
  }
  if (reply.outcome == Outcome::kUnavailable) {
    return {
        {StatusCode::kUntuned,
         "no winner is recorded for [" + call.key + "] on " + call.target +
             ", and the kernel's pruner cannot run: " + reply.text +
             "\n  Make this call once where the pruner (prune_configs_by) can "
             "run, with INFINI_JIT_AUTOTUNE=1 and INFINI_JIT_RECORD=<file>. "
             "Then pass that file to infini_add_jit_launcher as RECORDING."},
        {}};
  }
  if (reply.outcome != Outcome::kAnswered) {
    return {{StatusCode::kCompileFailed,
             "cannot prune the kernel's configs with prune_configs_by.\n" +
                 reply.text},
            {}};
  }
  Configs kept;
  for (std::string_view lines = reply.text; !lines.empty();) {
    if (const Config* config = ConfigNamed(call.plan, TakeUntil(lines, '\n'))) {
      kept.push_back(config);
    }
  }
  if (!kept.empty()) return {{}, kept};
  return {{StatusCode::kUntuned,
           "the kernel's pruner (prune_configs_by) keeps no config that was "
           "known at build time. Add " +
               call.target + " to INFINI_ARCHITECTURES."},
          {}};
}

INFINI_JIT_WEAK std::string PrunerInputs(const TunedCall& call) {
  // A GPU's allocations are aligned to 256 bytes, so these address bits are the
  // same after a new allocation.
  constexpr std::uint64_t kAlignmentBits = 255;
  if (!call.kernel.decorators->pruned) return "";
  return JoinItems(call.text.Values(kAlignmentBits));
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME
