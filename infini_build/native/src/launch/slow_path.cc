#include "launch/slow_path.h"

#include <algorithm>
#include <set>

#include "arguments/recording_writer.h"
#include "launch/steps.h"
#include "variants/signature.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

namespace {

Status AskCard(const Backend& backend, CardFact fact, Value* value) {
  if (fact == CardFact::kName) {
    std::string name;
    Status status = backend.Card(&name);
    *value = Intern(name);
    return status;
  }
  value->kind = Kind::kInt;
  return fact == CardFact::kProcessors ? backend.Processors(&value->bits)
                                       : backend.Memory(&value->bits);
}

}  // namespace

INFINI_JIT_WEAK Status SlowPath::Launch() {
  Status status = ReadArguments();
  if (!status.ok()) return status;
  if (HasNothingToLaunch()) return {};
  Resolved resolved;
  status = Resolve(Purpose::kLaunch, &resolved);
  if (!status.ok()) return status;
  if (resolved.loaded.variant == nullptr) {
    return resolved.config != nullptr
               ? ZeroBuffers(kernel_, request_, *resolved.config)
               : status;
  }
  return Run(resolved.config, resolved.loaded);
}

INFINI_JIT_WEAK Status SlowPath::Prepare(VariantInfo* info) {
  Resolved resolved;
  Status status = ReadArguments();
  if (status.ok()) status = Resolve(Purpose::kPrepare, &resolved);
  const Variant* variant = resolved.loaded.variant;
  if (status.ok() && variant != nullptr && info != nullptr) {
    *info = {variant->signature.c_str(),
             variant->symbol.c_str(),
             variant->image,
             variant->threads,
             variant->shared_bytes,
             variant->scratch.size()};
  }
  return status;
}

INFINI_JIT_WEAK Status SlowPath::ReadArguments() {
  if (Status status = text_.CheckArguments(); !status.ok()) return status;
  if (const Decorators* decorators = kernel_.decorators) {
    plan_ = decorators->plans.items;
    // Each target has its own heuristics and configs.
    if (decorators->plans.size > 1 || !decorators->uniform ||
        decorators->depends_on_target) {
      if (Status status = FindDevice(); !status.ok()) return status;
    }
    if (!decorators->uniform) {
      if (Status status = PublishPlan(); !status.ok()) return status;
    }
  }
  words_ = ExtendKey(kernel_, request_, plan_);
  return text_.CheckComputed(/*late=*/false);
}

INFINI_JIT_WEAK Status SlowPath::PublishPlan() {
  const auto* entry = state_.Find<PlanEntry>(context_, request_.key, 0);
  if (entry == nullptr) {
    PlanEntry made{{context_, {}}, plan_, {}};
    for (const CardFact fact : kernel_.decorators->card_facts) {
      Status status = AskCard(backend_, fact, &made.card_facts.emplace_back());
      if (!status.ok()) return status;
    }
    entry = &state_.Publish(made);
  }
  entry->GiveCardFacts(kernel_, request_);
  return {};
}

INFINI_JIT_WEAK Status SlowPath::FindDevice() {
  if (!target_.empty()) return {};
  Status status = backend_.CurrentOrBindContext(&context_);
  if (status.ok()) status = backend_.Target(&target_);
  // The launcher then does all that it would do on the older card.
  if (kernel_.compile == nullptr) {
    target_ = std::string(NearestEmbedded(kernel_, target_));
  }
  if (plan_ == nullptr) return status;
  // If the build did not name this card's architecture, the first plan is used.
  for (const Plan& plan : kernel_.decorators->plans) {
    if (plan.target == target_) plan_ = &plan;
  }
  return status;
}

// If a pre_hook may have to run, or a pruner may drop a config, then the tuner
// decides. The grid callable must never see a dropped config.
INFINI_JIT_WEAK bool SlowPath::HasNothingToLaunch() {
  if (is_plan_doubtful()) return false;
  if (!has_configs()) return GridIsEmpty(nullptr);
  // NOLINTNEXTLINE(clang-analyzer-core.*): has_configs has checked plan_.
  return !kernel_.decorators->hooked && EveryGridIsEmpty(AllConfigs(*plan_));
}

INFINI_JIT_WEAK Status SlowPath::Resolve(Purpose purpose, Resolved* resolved) {
  Status status = FindDevice();
  if (status.ok()) {
    status = text_.CheckPlaces(
        backend_.IsHost() ? kHost : kFirstCard + backend_.Index());
  }
  if (status.ok()) status = ReadSettings(&settings_);
  if (!status.ok()) return status;

  Decision decision;
  status = DecideConfig(purpose, &decision);
  resolved->config = decision.config;
  if (status.ok() && has_configs() && GridIsEmpty(decision.config)) {
    return is_plan_doubtful() ? Load(decision.config).status : Status();
  }
  if (status.ok()) {
    const Attempt attempt = Load(decision.config);
    status = attempt.status;
    *resolved = {decision.config, attempt.loaded};
  }
  const bool missing = status.code() == StatusCode::kNoVariant;
  if (missing) status = NoVariant(status, decision.config);
  // A missing variant is recorded too, because the recording lets the next
  // build embed it.
  if (!settings_.recording.empty() && (status.ok() || missing)) {
    Status recorded = RecordVariant(settings_, kernel_, text_);
    if (!recorded.ok()) return recorded;
  }
  if (status.ok() && decision.settled && !troubled_) Publish(*resolved);
  return status;
}

INFINI_JIT_WEAK Status SlowPath::DecideConfig(Purpose purpose,
                                              Decision* decision) {
  if (!has_configs()) return {};
  const auto published = [](const auto* entry) {
    return entry != nullptr ? entry->config : nullptr;
  };
  decision->config =
      plan_->configs.size == 1 && plan_->pruner == nullptr
          ? plan_->configs.items
      : has_late_heuristics()
          ? published(state_.Find<ConfigEntry>(context_, request_.key, words_))
          : published(
                state_.Find<VariantEntry>(context_, request_.key, words_));
  if (decision->config != nullptr) return {};
  CardModel card;
  if (Status status = AskCardModel(backend_, &card); !status.ok()) {
    return status;
  }
  const TunedCall call{kernel_, request_, text_, settings_,
                       *plan_,  target_,  card,  JoinItems(text_.TuningKey())};
  return ChooseConfig(call, purpose, *this, state_.tuning(), decision);
}

INFINI_JIT_WEAK void SlowPath::Publish(const Resolved& resolved) {
  const auto& [config, loaded] = resolved;
  const auto [tuned, late_key] = SwitchTo(config);
  const Entry call{context_, {request_.key, request_.key + words_}};
  if (!has_late_heuristics()) {
    state_.Publish(VariantEntry{call, loaded, config, tuned});
    return;
  }
  const ConfigEntry& chosen =
      state_.Publish(ConfigEntry{call, plan_, config, tuned});
  // The results of these heuristics depend on the configs, which only the build
  // that reads the recording will know. So the values of every call must be
  // recorded.
  if (!settings_.recording.empty() || chosen.config != config) return;
  state_.Publish(
      VariantEntry{{ContextWithin(chosen), late_key}, loaded, config, tuned});
}

INFINI_JIT_WEAK SlowPath::Configured SlowPath::SwitchTo(const Config* config) {
  if (config == nullptr) return {};
  const Value* tuned = config->values != nullptr
                           ? config->values
                           : plan_->tuned(static_cast<std::size_t>(
                                 config - plan_->configs.items));
  if (!has_late_heuristics()) return {tuned, {}};
  std::uint64_t* late = request_.key + words_;
  return {tuned, {late, plan_->late(request_, tuned, late)}};
}

INFINI_JIT_WEAK bool SlowPath::GridIsEmpty(const Config* config) {
  if (request_.make_grid == nullptr) return !IsUsual(request_.grid);
  const Value* tuned = SwitchTo(config).tuned;
  Grid grid = request_.grid;
  return text_.CheckComputed(/*late=*/true).ok() &&
         request_.make_grid(request_, tuned, &grid) && !IsUsual(grid) &&
         JudgeGrid(grid).ok();
}

INFINI_JIT_WEAK void SlowPath::Expect(const Configs& configs) {
  expected_.clear();
  claim_.reset();
  for (const Config* config : configs) {
    SwitchTo(config);
    if (text_.CheckComputed(/*late=*/true).ok()) {
      expected_.push_back(text_.Signature(config));
    }
  }
  const auto is_at_hand = [this](const std::string& signature) {
    VariantProvider* provider = state_.ProviderFor(target_, signature);
    return provider == nullptr ||
           !provider->NeedsCompiler(kernel_, settings_, target_, signature);
  };
  if (expected_.size() > 1 &&
      !std::all_of(expected_.begin(), expected_.end(), is_at_hand)) {
    // If several processes start together, one process compiles all these
    // variants.
    claim_.emplace(settings_, kVariantFile, kernel_.compile->digest,
                   target_ + " from " + expected_.front());
    claim_->Lock();
  }
  expected_.erase(
      std::remove_if(expected_.begin(), expected_.end(), is_at_hand),
      expected_.end());
}

INFINI_JIT_WEAK Attempt SlowPath::Load(const Config* config) {
  SwitchTo(config);
  Attempt attempt{text_.CheckComputed(/*late=*/true), {}};
  if (!attempt.status.ok()) return attempt;
  const std::string signature = text_.Signature(config);
  expected_.erase(std::remove(expected_.begin(), expected_.end(), signature),
                  expected_.end());
  bool passing = false;
  attempt = LoadVariant(signature, &passing);
  if (!passing || attempt.status.ok()) return attempt;
  troubled_ = true;
  // An embedded variant with fewer hints is used for this call only. The next
  // call tries again to get the exact variant.
  const EmbeddedVariant* weaker = BestEmbedded(kernel_, target_, signature);
  if (weaker == nullptr) return attempt;
  WarnOfWeakerVariants(kernel_, attempt.status);
  return LoadVariant(weaker->signature, &passing);
}

INFINI_JIT_WEAK Attempt SlowPath::LoadVariant(const std::string& signature,
                                              bool* passing) {
  VariantProvider* provider = state_.ProviderFor(target_, signature);
  if (provider == nullptr) {
    return {{StatusCode::kOutOfResources,
             "this process has asked for " +
                 std::to_string(KernelState::kMostVariants) +
                 " variants of this kernel, which is the limit. Find the "
                 "tl.constexpr whose value keeps changing, and make it an "
                 "ordinary parameter."},
            {}};
  }
  Attempt attempt{provider->Provide(kernel_, settings_, target_, signature,
                                    expected_, passing),
                  {}};
  if (attempt.status.ok()) {
    attempt.status =
        state_.Load(*provider, context_, target_, settings_, &attempt.loaded);
  }
  const StatusCode code = attempt.status.code();
  attempt.unfit = code == StatusCode::kNoVariant ||
                  code == StatusCode::kOutOfResources ||
                  code == StatusCode::kUnsupported || provider->unfit();
  return attempt;
}

INFINI_JIT_WEAK Status SlowPath::Run(const Config* config,
                                     const Loaded& loaded) {
  return INFINI_JIT_RUNTIME::Run(kernel_, backend_, request_, loaded, config,
                                 SwitchTo(config).tuned);
}

INFINI_JIT_WEAK Status SlowPath::NoVariant(const Status& why,
                                           const Config* config) const {
  std::string message =
      "no variant fits this call on " + target_ +
      ", and a new variant cannot be compiled: " + why.message() +
      "\n  To embed the variant, add to infini_add_jit_launcher: SIGNATURES " +
      QuoteForCMake(text_.Signature(config));
  std::set<std::string> targets;
  for (const auto& variant : kernel_.embedded) targets.insert(variant.target);
  if (!targets.empty() && targets.count(target_) == 0) {
    message += "\n  The embedded variants are for";
    for (const std::string& target : targets) message += ' ' + target;
    message += ". Add " + target_ + " to INFINI_ARCHITECTURES.";
  }
  return {StatusCode::kNoVariant, message};
}

INFINI_JIT_WEAK const Failure* LaunchSlowly(const Request& request,
                                            Kernel& kernel) noexcept {
  return WholeOrNotAtAll(kernel, request, [&] {
    if (!IsUsual(request.grid)) {
      const Decorators* decorators = kernel.info.decorators;
      Status status = JudgeGrid(request.grid);
      if (!status.ok() || decorators == nullptr || !decorators->hooked) {
        return status;
      }
    }
    return SlowPath(kernel, request).Launch();
  });
}

INFINI_JIT_WEAK const Failure* Prepare(const Request& request,
                                       VariantInfo* info,
                                       Kernel& kernel) noexcept {
  return Named(kernel.info.name,
               [&] { return SlowPath(kernel, request).Prepare(info); });
}

INFINI_JIT_WEAK const Failure* GridCallableThrew(
    const Kernel& kernel) noexcept {
  return Named(kernel.info.name, CallableThrew);
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME
