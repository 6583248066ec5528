#include "miss.h"

#include <set>

#include "recorder.h"
#include "request.h"
#include "signature.h"
#include "tuner.h"

namespace infini::jit::detail {

Status Miss::Launch() {
  Status status = Begin();
  if (!status.ok() || GridIsEmpty()) return status;
  status = Resolve(true);
  return status.ok() ? Run(entry_.config, entry_.loaded) : status;
}

Status Miss::Prepare(VariantInfo* info) {
  Status status = Begin();
  if (status.ok()) status = Resolve(false);
  if (status.ok() && info != nullptr) {
    const Variant& variant = *entry_.loaded.variant;
    *info = {variant.signature.c_str(),
             variant.symbol.c_str(),
             variant.image,
             variant.threads,
             variant.shared_bytes,
             variant.scratch.size()};
  }
  return status;
}

Status Miss::Begin() {
  if (Status status = spelling_.CheckArguments(); !status.ok()) return status;
  if (const Decorators* decorators = kernel_.decorators) {
    plan_ = decorators->plans.items;
    if (!decorators->uniform) {
      if (Status status = FindDevice(); !status.ok()) return status;
      state_.Publish({context_, {}, {}, plan_});
    }
  }
  words_ = ExtendKey(kernel_, request_, plan_);
  return spelling_.CheckComputed(false);
}

Status Miss::FindDevice() {
  Status status;
  if (!backend_.CurrentContext(&context_)) {
    status = backend_.BindContext(&context_);
  }
  if (status.ok()) status = backend_.Target(&target_);
  if (plan_ == nullptr) return status;
  // A card that the build did not name follows the first plan.
  for (const Plan& plan : kernel_.decorators->plans) {
    if (plan.target == target_) plan_ = &plan;
  }
  return status;
}

// Asked with the first config, so that nothing is compiled or tuned for it.
bool Miss::GridIsEmpty() {
  if (request_.make_grid == nullptr) return false;
  const Value* tuned = Adopt(plan_ != nullptr ? plan_->configs.items : nullptr);
  Grid grid = request_.grid;
  return spelling_.CheckComputed(true).ok() &&
         request_.make_grid(request_, tuned, &grid) && !IsUsual(grid) &&
         JudgeGrid(grid).ok();
}

Status Miss::Resolve(bool launching) {
  Status status = FindDevice();
  if (status.ok()) status = ReadSettings(&settings_);
  if (!status.ok()) return status;

  const Entry* first = state_.Find(context_, request_.key, words_);
  const Config* config = first != nullptr   ? first->config
                         : plan_ != nullptr ? plan_->configs.items
                                            : nullptr;
  bool settled = true;
  if (first == nullptr && plan_ != nullptr && plan_->configs.size > 1) {
    Tuner tuner(*this, launching);
    status = tuner.Choose(&config);
    settled = tuner.settled();
  }
  if (status.ok()) {
    const Attempt attempt = Load(config);
    status = attempt.status;
    if (status.code() == StatusCode::kNoVariant) {
      status = NoVariant(status, config);
    }
    entry_ = {context_, {}, attempt.loaded, plan_, config, Adopt(config)};
  }
  // A variant that is missing here is just what a recording should bring.
  if (!settings_.recording.empty() &&
      (status.ok() || status.code() == StatusCode::kNoVariant)) {
    Status recorded = RecordVariant(settings_, kernel_, spelling_);
    if (!recorded.ok()) return recorded;
  }
  if (status.ok() && settled) Publish(first);
  return status;
}

void Miss::Publish(const Entry* first) {
  const std::uint64_t* late = request_.key + words_;
  Entry entry = entry_;
  entry.key.assign(static_cast<const std::uint64_t*>(request_.key), late);
  if (plan_ == nullptr || plan_->late == nullptr) {
    state_.Publish(entry);
    return;
  }
  entry.loaded = {};
  if (first == nullptr) first = &state_.Publish(entry);
  // What these heuristics give depends on configs that only the recording's
  // reader will know. So it must see every call's values.
  if (!settings_.recording.empty() || first->config != entry.config) return;
  entry.context = ContextWithin(*first);
  entry.key.assign(late, late + late_words_);
  entry.loaded = entry_.loaded;
  state_.Publish(entry);
}

const Value* Miss::Adopt(const Config* config) {
  if (config == nullptr) return nullptr;
  const Value* tuned =
      plan_->tuned(static_cast<std::size_t>(config - plan_->configs.items));
  if (plan_->late != nullptr) {
    std::uint64_t* late = request_.key + words_;
    late_words_ =
        static_cast<std::size_t>(plan_->late(request_, tuned, late) - late);
  }
  return tuned;
}

Miss::Attempt Miss::Load(const Config* config) {
  Adopt(config);
  Attempt attempt{spelling_.CheckComputed(true), {}};
  if (!attempt.status.ok()) return attempt;
  const std::string signature = spelling_.Signature(config);
  Choice* found = state_.ChoiceFor(target_, signature);
  if (found == nullptr) {
    return {{StatusCode::kOutOfResources,
             "this process has asked for " +
                 std::to_string(KernelState::kMostVariants) +
                 " variants of it, which is the limit. Make the constant that "
                 "keeps changing an ordinary parameter."},
            {}};
  }
  Choice& choice = *found;
  attempt.status = choice.Make(kernel_, settings_, target_, signature);
  if (attempt.status.ok()) {
    attempt.status =
        state_.Load(choice, context_, target_, settings_, &attempt.loaded);
  }
  const StatusCode code = attempt.status.code();
  attempt.unfit = code == StatusCode::kNoVariant ||
                  code == StatusCode::kOutOfResources ||
                  code == StatusCode::kUnsupported || choice.unfit();
  return attempt;
}

Status Miss::Run(const Config* config, const Loaded& loaded) {
  return detail::Run(kernel_, backend_, request_, loaded, Adopt(config));
}

Status Miss::NoVariant(const Status& why, const Config* config) const {
  std::string message = "no variant fits this call on " + target_ +
                        ", and none can be compiled: " + why.message() +
                        "\n  To embed it, add: SIGNATURES " +
                        QuoteForCMake(spelling_.Signature(config));
  std::set<std::string> targets;
  for (const auto& variant : kernel_.embedded) targets.insert(variant.target);
  if (!targets.empty() && targets.count(target_) == 0) {
    message += "\n  The embedded variants are for";
    for (const std::string& target : targets) message += ' ' + target;
    message += ". Add " + target_ + " to INFINI_ARCHITECTURES.";
  }
  return {StatusCode::kNoVariant, message};
}

}  // namespace infini::jit::detail
