#include "tuning/tuner.h"

#include <algorithm>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "arguments/recording_writer.h"
#include "support/trace_file.h"
#include "tuning/pruner.h"
#include "tuning/timing.h"
#include "tuning/upkeep.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

namespace {

// Returns one line of the message. For a failed compile it is the second line,
// because the first line only names the variant.
std::string Cause(const Status& failure) {
  const std::string& text = failure.message();
  const size_t start =
      failure.code() == StatusCode::kCompileFailed ? text.find('\n') + 1 : 0;
  return text.substr(start, text.find('\n', start) - start);
}

class Tuner {
 public:
  Tuner(const TunedCall& call, Purpose purpose, ConfigRunner& runner,
        TuningMemory& memory)
      : call_(call),
        launching_(purpose == Purpose::kLaunch),
        timing_(
            call.settings.autotune.value_or(!call.kernel.backend().IsHost())),
        runner_(runner),
        memory_(memory),
        known_(memory.Of(call)),
        cached_(call) {}

  // Tries these steps in order, and stops at the first step that decides or
  // fails. Once the process has a winner for a tuning key, it keeps that
  // winner, as Triton does. Every other step considers only the configs that
  // the pruner keeps.
  Status Choose(Decision* decision) {
    const std::lock_guard lock(known_.mutex);
    for (const auto step : {
             &Tuner::TakeWinnerOfThisProcess,
             &Tuner::TakeRecordedWinner,
             &Tuner::TakeCachedWinner,
             &Tuner::SkipIfEveryGridIsEmpty,
             &Tuner::TakeWinnerOfAnotherCard,
             &Tuner::LoadCandidates,
             &Tuner::TakeFirstUnlessTiming,
             &Tuner::TakeFastest,
         }) {
      if (Status status = (this->*step)(); !status.ok()) return status;
      if (decision_) break;
    }
    *decision = decision_.value_or(Decision{});
    // Triton's warmup does not tune, so a later launch runs the pruner with its
    // own arguments.
    if (!launching_ && call_.plan.pruner != nullptr) {
      decision->settled = false;
    }
    if (troubled()) {
      decision->settled = false;
      return {};
    }
    return KeepWinner(*decision);
  }

 private:
  // A decision that was made after a temporary failure is not kept.
  bool troubled() const {
    return runner_.troubled() || (pruned_ && pruned_->passing);
  }

  Status TakeWinnerOfThisProcess() {
    TakeWinner(known_.winner, nullptr);
    return {};
  }

  Status TakeRecordedWinner() {
    TakeWinner(Allowed(RecordedWinner(call_, Cards::kThisModel)), "recorded");
    return {};
  }

  Status TakeCachedWinner() {
    if (!timing_) return {};
    if (Status status = cached_.CheckDirectory(); !status.ok()) return status;
    const StoredWinner stored = cached_.Read();
    TakeWinner(Allowed(stored), "cached");
    // The next process then need not run the pruner.
    if (winner_ != nullptr && call_.plan.pruner != nullptr && !stored.vetted) {
      CacheWinner();
    }
    return {};
  }

  Status SkipIfEveryGridIsEmpty() {
    // If no config can change the grid, an earlier answer will do.
    Configs configs = known_.pruned.kept;
    if (configs.empty() || call_.request.make_grid != nullptr ||
        !runner_.EveryGridIsEmpty(configs)) {
      configs = pruned().kept;
    }
    // Without the pruner's answer, any config might be chosen.
    if (configs.empty() && !MayZero()) configs = AllConfigs(call_.plan);
    if (!configs.empty() && runner_.EveryGridIsEmpty(configs)) {
      Decide(configs.front(), nullptr);
    }
    return {};
  }

  bool MayZero() const {
    const Plan& plan = call_.plan;
    return std::any_of(
               plan.configs.begin(), plan.configs.end(),
               [](const Config& each) { return each.zeroed.size != 0; }) ||
           std::any_of(plan.winners.begin(), plan.winners.end(),
                       [](const Winner& each) {
                         return NameIn(each.config) != each.config;
                       });
  }

  Status TakeWinnerOfAnotherCard() {
    if (timing_ && pruned().status.ok()) return {};
    const Config* config = Allowed(RecordedWinner(call_, Cards::kAnyModel));
    if (config != nullptr && !runner_.Load(config).unfit) {
      Decide(config, "recorded");
    }
    return {};
  }

  // If there are recorded winners, only they are candidates. The other configs
  // are tried only if no recorded winner can run.
  Status LoadCandidates() {
    Status failure = pruned().status;
    const Span<Winner>& winners = call_.plan.winners;
    for (const bool recorded : {true, false}) {
      Configs configs;
      for (const Config* config : pruned().kept) {
        const auto is_it = [config](const Winner& winner) {
          return NameIn(winner.config) == config->name;
        };
        if (std::any_of(winners.begin(), winners.end(), is_it) == recorded) {
          configs.push_back(config);
        }
      }
      if (timing_) runner_.Expect(configs);
      Status status = LoadEach(configs, &failure);
      runner_.Expect({});
      if (!status.ok() || !candidates_.empty()) return status;
    }
    return failure;
  }

  Status LoadEach(const Configs& configs, Status* failure) {
    for (const Config* config : configs) {
      const Attempt attempt = runner_.Load(config);
      if (attempt.status.ok()) {
        candidates_.push_back({config, attempt.loaded});
        if (!timing_) break;
      } else if (attempt.unfit) {
        PassOver(config, attempt.status, failure);
      } else {
        return attempt.status;
      }
    }
    return {};
  }

  Status TakeFirstUnlessTiming() {
    const Config* first = candidates_.front().config;
    if (!timing_) {
      Decide(first, "first usable");
    } else if (!launching_ && candidates_.size() > 1) {
      decision_ = {first, /*settled=*/false};
    }
    return {};
  }

  Status TakeFastest() {
    // The lock makes processes that start together agree on one result.
    cached_.Lock();
    if (Status status = TakeCachedWinner(); !status.ok() || decision_) {
      return status;
    }

    // A config that launches nothing would always be the fastest.
    Decide(candidates_.front().config, nullptr);
    const auto launches_nothing = [this](const Candidate& candidate) {
      return runner_.GridIsEmpty(candidate.config);
    };
    candidates_.erase(std::remove_if(candidates_.begin(), candidates_.end(),
                                     launches_nothing),
                      candidates_.end());
    if (candidates_.empty()) return {};

    const Config* fastest = candidates_.front().config;
    if (candidates_.size() > 1) {
      Status status = TimeCandidates(&fastest);
      if (status.code() == StatusCode::kOutOfResources) {
        return TakeFirstAndWarn(status.message());
      }
      if (!status.ok()) return status;
    }
    Decide(fastest, candidates_.size() > 1 ? "fastest" : "only usable");
    winner_ = fastest;
    if (known_.winner == nullptr && !lacked_compiler_ && !troubled()) {
      CacheWinner();
    }
    return {};
  }

  Status TakeFirstAndWarn(const std::string& why) {
    Decide(candidates_.front().config, "first usable");
    if (!memory_.warned.exchange(true)) {
      Say(call_.kernel.name,
          "warning: the first usable config runs, and no config is timed: " +
              why);
    }
    return {};
  }

  void CacheWinner() {
    cached_.Write({LineOf(call_.kernel, *winner_), pruned().repeatable});
  }

  // If the winner cannot run this call, it stays the winner for the calls that
  // it can run.
  Status KeepWinner(const Decision& decision) {
    if (winner_ == nullptr ||
        (known_.winner != nullptr && known_.winner != winner_)) {
      return {};
    }
    if (decision.settled) known_.winner = winner_;
    if (call_.settings.recording.empty()) return {};
    return RecordTuning(call_.settings, call_.kernel, call_.target,
                        call_.card.full, call_.text.TuningKey(),
                        PrunerInputs(call_), *winner_);
  }

  // The pruner runs only when a step needs its answer, because running it
  // starts Python.
  const Pruned& pruned() {
    if (pruned_) return *pruned_;
    const std::string inputs = JoinItems(PrunerInputs(call_));
    if (!known_.pruned.kept.empty() && known_.pruner_inputs == inputs) {
      return pruned_.emplace(known_.pruned);
    }
    const Pruned& answer = pruned_.emplace(Prune(call_, memory_.made));
    const BriefLock lock;
    known_.pruner_inputs = inputs;
    known_.pruned = answer;
    return answer;
  }

  // Returns null unless the pruner keeps the stored winner for this call.
  const Config* Allowed(const StoredWinner& stored) {
    if (stored.line.empty()) return nullptr;
    if (stored.vetted) {
      return memory_.made.Read(call_.kernel, call_.plan, stored.line);
    }
    for (const Config* config : pruned().kept) {
      if (config->name == NameIn(stored.line)) return config;
    }
    return nullptr;
  }

  void TakeWinner(const Config* config, const char* origin) {
    if (config == nullptr) return;
    if (runner_.GridIsEmpty(config)) {
      Decide(config, nullptr);
    } else if (!runner_.Load(config).unfit) {
      Decide(config, origin);
      winner_ = config;
    }
  }

  // `origin` is for the log.
  void Decide(const Config* config, const char* origin) {
    decision_ = {config};
    if (origin == nullptr) return;
    call_.Log(std::string("choose the ") + origin + " config [" + config->name +
              ']');
  }

  // `failure` is the error that the call returns if no config can run.
  void PassOver(const Config* config, const Status& why, Status* failure) {
    const bool missing = why.code() == StatusCode::kNoVariant;
    if (missing && call_.kernel.compile != nullptr) lacked_compiler_ = true;
    call_.Log(std::string("pass over [") + config->name + "]: " + Cause(why));
    if (!failure->ok() && failure->code() != StatusCode::kNoVariant) return;
    const std::string preface =
        std::string("no config can run this call. With the config [") +
        config->name + "], ";
    *failure = missing ? why : Status(why.code(), preface + why.message());
  }

  // The error is kOutOfResources if the caller's buffers cannot be protected.
  Status TimeCandidates(const Config** fastest) {
    const Upkeep upkeep = PlanUpkeep(call_.kernel, call_.request, candidates_);
    if (!upkeep.obstacle.empty()) {
      return {StatusCode::kOutOfResources, upkeep.obstacle};
    }
    if (call_.request.batch != nullptr) {
      return {
          StatusCode::kUntuned,
          "the tuning key [" + call_.key +
              "] is not tuned yet, and nothing can be timed in a batch, "
              "because the batch's earlier launches have not run.\n  Make this "
              "call once on a stream, or build with a RECORDING that has the "
              "winner for this tuning key, or set INFINI_JIT_AUTOTUNE=0."};
    }
    if (call_.kernel.backend().Capturing(call_.request.stream)) {
      return {StatusCode::kUntuned,
              "the tuning key [" + call_.key +
                  "] is not tuned yet, and nothing can be timed while a graph "
                  "is captured.\n  Make this call once before the capture "
                  "(_prepare does not tune), or set INFINI_JIT_AUTOTUNE=0."};
    }
    const TraceSpan span(call_.settings.trace, "tune", call_.kernel.name,
                         call_.key);
    Timer timer(call_.kernel.backend(), call_.request, upkeep);
    Status status = timer.Begin();
    if (!status.ok()) return status;
    double best = 0;
    for (const Candidate& candidate : candidates_) {
      double microseconds = 0;
      status = timer.Time(
          [&] { return runner_.Run(candidate.config, candidate.loaded); },
          &microseconds);
      if (!status.ok()) break;
      call_.Log(std::string("time [") + candidate.config->name + "]: " +
                std::to_string(static_cast<std::int64_t>(microseconds * 1000)) +
                " ns");
      if (&candidate == &candidates_.front() || microseconds < best) {
        best = microseconds;
        *fastest = candidate.config;
      }
    }
    const Status undone = timer.Undo();
    return status.ok() ? undone : status;
  }

  const TunedCall& call_;
  const bool launching_;
  const bool timing_;
  ConfigRunner& runner_;
  TuningMemory& memory_;
  TuningMemory::Key& known_;
  CachedWinner cached_;
  std::optional<Pruned> pruned_;
  std::vector<Candidate> candidates_;
  std::optional<Decision> decision_;
  // The decision's config, if it is the winner for this tuning key.
  const Config* winner_ = nullptr;
  // True if a config was skipped only because no compiler could be started.
  bool lacked_compiler_ = false;
};

}  // namespace

INFINI_JIT_WEAK Status ChooseConfig(const TunedCall& call, Purpose purpose,
                                    ConfigRunner& runner, TuningMemory& memory,
                                    Decision* decision) {
  return Tuner(call, purpose, runner, memory).Choose(decision);
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME
