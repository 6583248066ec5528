#include "tuner.h"

#include <algorithm>
#include <mutex>

#include "record.h"
#include "recorder.h"
#include "trials.h"
#include "worker.h"

namespace infini::jit::detail {

Tuner::Tuner(Miss& miss, bool launching)
    : miss_(miss),
      plan_(*miss.plan_),
      launching_(launching),
      timing_(miss.settings_.autotune.value_or(!miss.backend_.IsHost())),
      key_(miss.spelling_.TuningKey()),
      key_text_(JoinItems(key_)) {}

Status Tuner::Choose(const Config** config) {
  Status status = miss_.backend_.Card(&card_);
  if (!status.ok()) return status;
  auto& result =
      miss_.state_.TuningFor(miss_.target_ + '\n' + card_ + '\n' + key_text_);
  const std::lock_guard lock(result.mutex);
  status = ChooseLocked(result.winner);
  *config = chosen_;
  if (status.ok() && chosen_ != nullptr && chosen_ == result.winner &&
      !miss_.settings_.recording.empty()) {
    status = RecordTuning(miss_.settings_, miss_.kernel_, miss_.target_, card_,
                          key_, *chosen_);
  }
  return status;
}

Status Tuner::ChooseLocked(const Config*& known) {
  if (Take(known, nullptr)) return {};
  // A winner that cannot run this call stays the winner for those that it can.
  const auto keep = [&] {
    if (known == nullptr) known = chosen_;
    return Status();
  };
  if (Take(Recorded(false), "recorded")) return keep();
  if (!timing_ && Take(Recorded(true), "recorded")) return {};

  const KernelInfo& kernel = miss_.kernel_;
  CacheEntry entry(miss_.settings_, "tuning", kernel.decorators->digest,
                   miss_.target_ + " [" + card_ + "] " + key_text_);
  Status status = timing_ ? entry.CheckDirectory() : Status();
  if (!status.ok()) return status;
  if (timing_ && Take(Cached(entry), "cached")) return keep();

  std::vector<const Config*> configs;
  status = Prune(&configs);
  if (status.code() == StatusCode::kUntuned &&
      Take(Recorded(true), "recorded")) {
    return {};
  }
  if (status.ok()) status = LoadUsable(configs);
  if (!status.ok()) return status;
  chosen_ = usable_.front().config;
  if (!timing_ || (!launching_ && usable_.size() > 1)) {
    settled_ = !timing_;
    if (settled_) Take(chosen_, "first usable");
    return {};
  }

  // Ranks that start together agree on one result.
  entry.Lock();
  if (Take(Cached(entry), "cached")) return keep();
  if (usable_.size() > 1) status = Time();
  if (!status.ok()) return status;
  Take(chosen_, usable_.size() > 1 ? "fastest" : "only usable");
  if (known == nullptr && !partial_) {
    const std::string lines = std::string("kernel ") + kernel.name + "\nkey " +
                              entry.key() + "\nconfig " + chosen_->name + '\n';
    entry.Write(kernel.name, FormatRecord("tuning", lines));
  }
  return keep();
}

const Config* Tuner::Named(std::string_view name) const {
  for (const Config& config : plan_.configs) {
    if (config.name == name) return &config;
  }
  return nullptr;
}

const Config* Tuner::Recorded(bool any_card) const {
  if (plan_.target != miss_.target_) return nullptr;
  for (const Winner& winner : plan_.winners) {
    if (winner.key == key_text_ && (any_card || winner.card == card_)) {
      return &plan_.configs[winner.config];
    }
  }
  return nullptr;
}

const Config* Tuner::Cached(const CacheEntry& entry) const {
  const std::string text = entry.Read();
  auto record = ParseRecord("tuning", text);
  if (!record || record->fields["key"] != entry.key()) return nullptr;
  return Named(record->fields["config"]);
}

Status Tuner::Prune(std::vector<const Config*>* configs) const {
  const KernelInfo& kernel = miss_.kernel_;
  if (!kernel.decorators->pruned) {
    for (const Config& config : plan_.configs) configs->push_back(&config);
    return {};
  }
  using Outcome = WorkerReply::Outcome;
  WorkerReply reply{Outcome::kUnavailable,
                    WhyNoCompiler(kernel, miss_.settings_)};
  if (reply.text.empty()) {
    Log("prune");
    reply = AskWorker(*kernel.compile, miss_.settings_, miss_.target_,
                      {"prune", JoinItems(miss_.spelling_.Values()), ""});
  }
  if (reply.outcome == Outcome::kUnavailable) {
    return {StatusCode::kUntuned,
            "no winner is recorded for [" + key_text_ + "] on " +
                miss_.target_ +
                ", and the kernel's pruner cannot run: " + reply.text +
                "\n  Make this call once where it can, with "
                "INFINI_JIT_AUTOTUNE=1 and INFINI_JIT_RECORD=<file>, and give "
                "that file as RECORDING."};
  }
  if (reply.outcome != Outcome::kAnswered) {
    return {StatusCode::kCompileFailed,
            "cannot prune its configs.\n" + reply.text};
  }
  for (std::string_view lines = reply.text; !lines.empty();) {
    if (const Config* config = Named(detail::Take(lines, '\n'))) {
      configs->push_back(config);
    }
  }
  if (!configs->empty()) return {};
  return {StatusCode::kUntuned,
          "its pruner keeps no config that the build knew. Add " +
              miss_.target_ + " to INFINI_ARCHITECTURES."};
}

// Recorded winners stand for all the configs, unless none of them can run.
Status Tuner::LoadUsable(const std::vector<const Config*>& configs) {
  Status failure;
  for (const bool recorded : {true, false}) {
    for (const Config* config : configs) {
      if (config->recorded != recorded) continue;
      const Miss::Attempt attempt = miss_.Load(config);
      const Status& status = attempt.status;
      if (status.ok()) {
        usable_.push_back({config, attempt.loaded});
        if (!timing_) return {};
        continue;
      }
      if (!attempt.unfit) return status;
      const bool missing = status.code() == StatusCode::kNoVariant;
      partial_ = partial_ || (missing && miss_.kernel_.compile != nullptr);
      Log(std::string("pass over [") + config->name +
          "]: " + status.message().substr(0, status.message().find('\n')));
      if (failure.ok() || failure.code() == StatusCode::kNoVariant) {
        failure = missing ? miss_.NoVariant(status, nullptr)
                          : Status(status.code(),
                                   std::string("no config can run this call. "
                                               "With [") +
                                       config->name + "], " + status.message());
      }
    }
    if (!usable_.empty()) return {};
  }
  return failure;
}

Status Tuner::Time() {
  if (miss_.backend_.Capturing(miss_.request_.stream)) {
    return {StatusCode::kUntuned,
            "[" + key_text_ +
                "] is not tuned yet, and nothing can be timed while a graph is "
                "captured.\n  Launch it once before the capture (_prepare "
                "times nothing), or set INFINI_JIT_AUTOTUNE=0."};
  }
  Trials trials(miss_.kernel_, miss_.request_);
  Status status = trials.Begin();
  if (!status.ok()) return status;
  double best = 0;
  for (const Candidate& candidate : usable_) {
    double microseconds = 0;
    status = trials.Time(
        [&] { return miss_.Run(candidate.config, candidate.loaded); },
        &microseconds);
    if (!status.ok()) break;
    Log(std::string("time [") + candidate.config->name + "]: " +
        std::to_string(static_cast<std::int64_t>(microseconds * 1000)) + " ns");
    if (&candidate == &usable_.front() || microseconds < best) {
      best = microseconds;
      chosen_ = candidate.config;
    }
  }
  const Status undone = trials.Undo();
  return status.ok() ? undone : status;
}

bool Tuner::Take(const Config* config, const char* origin) {
  if (config == nullptr || miss_.Load(config).unfit) return false;
  chosen_ = config;
  if (origin != nullptr) {
    Log(std::string("choose the ") + origin + " config [" + config->name + ']');
  }
  return true;
}

void Tuner::Log(const std::string& text) const {
  if (miss_.settings_.log) {
    Say(miss_.kernel_.name, "tune [" + key_text_ + "]: " + text);
  }
}

}  // namespace infini::jit::detail
