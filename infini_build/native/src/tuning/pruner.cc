#include "tuning/pruner.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <string_view>

#include "runtime_tables.h"
#include "support/text.h"
#include "variants/signature.h"
#include "variants/worker_client.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

INFINI_JIT_WEAK Pruned Prune(const TunedCall& call, MadeConfigs& made) {
  if (call.plan.pruner == nullptr) return {{}, AllConfigs(call.plan)};
  using Outcome = WorkerReply::Outcome;
  WorkerReply reply{Outcome::kUnavailable,
                    WhyNoCompiler(call.kernel, call.settings)};
  for (const PrunerAnswer& each : call.plan.answers) {
    if (call.plan.target == call.target && HasInputs(call, each.items)) {
      reply = {Outcome::kAnswered, std::string("\n") + each.lines};
    }
  }
  if (reply.text.empty()) {
    call.Log("prune");
    const auto unchanged = [](std::uint64_t address) { return address; };
    reply = AskWorker(
        *call.kernel.compile, call.settings, call.target,
        {protocol::kPrune, JoinItems(call.text.Values(unchanged)), ""});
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
             " that is known to suit this call, and the kernel's pruner cannot "
             "run: " +
             reply.text +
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
  Pruned answer;
  std::string_view lines = reply.text;
  answer.repeatable = TakeUntil(lines, '\n').empty();
  while (!lines.empty()) {
    const std::string_view line = TakeUntil(lines, '\n');
    answer.kept.push_back(made.Read(call.kernel, call.plan, line));
    if (answer.kept.back() != nullptr) continue;
    return {{StatusCode::kUnsupported,
             "the kernel's pruner (prune_configs_by) returns the config [" +
                 std::string(NameIn(line)) +
                 "]. A value that is not a number must also be in one of the "
                 "kernel's listed configs. Add such a config to the list."},
            {}};
  }
  return answer;
}

INFINI_JIT_WEAK bool HasInputs(const TunedCall& call, std::string_view items) {
  const std::string inputs = JoinItems(PrunerInputs(call));
  const auto given = SplitItems(inputs);
  const auto is_given = [&](std::string_view item) {
    // A pointer's item may leave out the address.
    return std::any_of(given.begin(), given.end(), [&](std::string_view each) {
      return each == item || each.substr(0, each.rfind('@')) == item;
    });
  };
  const auto needed = SplitItems(items);
  return std::all_of(needed.begin(), needed.end(), is_given);
}

INFINI_JIT_WEAK NamedItems PrunerInputs(const TunedCall& call) {
  if (call.plan.pruner == nullptr) return {};
  // After new allocations, two things stay the same: which addresses are equal,
  // and their alignment, up to the 256 bytes of a GPU's allocations.
  std::map<std::uint64_t, std::uint64_t> numbers{{0, 0}};
  return call.text.Values([&numbers](std::uint64_t address) {
    const std::uint64_t number =
        numbers.emplace(address, numbers.size()).first->second;
    return (number << 40) + (address % 256);
  });
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME
