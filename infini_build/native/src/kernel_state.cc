#include "kernel_state.h"

#include <atomic>
#include <cstdlib>
#include <memory>
#include <mutex>

#include "settings.h"
#include "signature.h"

namespace infini::jit::detail {
namespace {

std::atomic<KernelState*> all_states{nullptr};

// Modules are unloaded by dlclose, but not by exit, when other threads may
// still launch and the driver may be gone. The order of the handlers tells
// which it is: exit runs atexit's before destructor functions, and dlclose
// after.
bool exiting = false;
bool unloading = false;

__attribute__((destructor)) void NoteUnloading() { unloading = !exiting; }

// With a priority it runs last, after the library's own static destructors.
__attribute__((destructor(101))) void ReleaseIfUnloading() {
  if (unloading) KernelState::ReleaseAll();
}

}  // namespace

KernelState& KernelState::Of(Kernel& kernel) {
  const BriefLock lock;
  if (kernel.state == nullptr) {
    kernel.state = new KernelState(kernel);
    kernel.state->next_ = all_states.exchange(kernel.state);
    if (kernel.state->next_ == nullptr) std::atexit([] { exiting = true; });
  }
  return *kernel.state;
}

void KernelState::ReleaseAll() {
  for (KernelState* next = all_states.exchange(nullptr); next != nullptr;) {
    const std::unique_ptr<KernelState> state(next);
    next = state->next_;
    state->kernel_.table = nullptr;
    state->kernel_.state = nullptr;
    for (const auto& [name, module] : state->modules_) {
      if (module.ready) state->kernel_.info.backend().Unload(module.loaded);
    }
  }
}

Choice* KernelState::ChoiceFor(const std::string& target,
                               const std::string& signature) {
  const BriefLock lock;
  if (choices_.size() >= kMostVariants &&
      choices_.count({target, signature}) == 0) {
    return nullptr;
  }
  return &choices_[{target, signature}];
}

void KernelState::NoteCompiled(const std::string& signature) {
  // More than a model has sizes, if they are rounded to powers of two.
  constexpr std::size_t kManyValues = 32;
  const KernelInfo& kernel = kernel_.info;
  const auto items = SplitItems(signature);
  const char* changing = nullptr;
  for (std::size_t i = 0; i < kernel.item_count && i < items.size(); ++i) {
    if (kernel.parameters[i].role != Role::kConstant) continue;
    const BriefLock lock;
    if (warned_) break;
    compiled_constants_[i].emplace(items[i]);
    warned_ = compiled_constants_[i].size() == kManyValues;
    if (warned_) changing = kernel.parameters[i].name;
  }
  if (changing == nullptr) return;
  Say(kernel.name, std::string("warning: it has been compiled for ") +
                       std::to_string(kManyValues) + " values of '" + changing +
                       "'. If that changes on every call, round it, or make it "
                       "an ordinary parameter and not a tl.constexpr.");
}

KernelState::Tuning& KernelState::TuningFor(const std::string& name) {
  const BriefLock lock;
  return tunings_[name];
}

Status KernelState::Load(const Choice& choice, std::uint64_t context,
                         const std::string& target, const Settings& settings,
                         Loaded* loaded) {
  const Variant& variant = choice.variant();
  Module& module = [&]() -> Module& {
    const BriefLock lock;
    return modules_[{context, target, variant.signature}];
  }();
  const std::lock_guard lock(module.mutex);
  if (!module.ready) {
    module.loaded = {&variant, context};
    Status status = kernel_.info.backend().Load(&module.loaded);
    if (!status.ok()) return status;
    module.ready = true;
    if (std::string_view(choice.origin()) == "compiled") {
      NoteCompiled(variant.signature);
    }
    if (settings.log) {
      Say(kernel_.info.name, std::string("load ") + choice.origin() + " [" +
                                 variant.signature + "] for " + target);
    }
  }
  *loaded = module.loaded;
  return {};
}

const Entry* KernelState::Find(std::uint64_t context, const std::uint64_t* key,
                               std::size_t words) const {
  const Table* table = kernel_.table.load(std::memory_order_acquire);
  return table != nullptr ? table->Find(context, key, words) : nullptr;
}

const Entry& KernelState::Publish(const Entry& entry) {
  constexpr int kFirstOrder = 4;
  const BriefLock lock;
  if (const auto* same =
          Find(entry.context, entry.key.data(), entry.key.size())) {
    return *same;
  }
  if (tables_.empty() || entries_.size() == tables_.back().capacity()) {
    const int order =
        tables_.empty() ? kFirstOrder : tables_.back().order() + 1;
    Table& table = tables_.emplace_back(kernel_.info.backend(), order);
    for (const Entry& earlier : entries_) table.Add(earlier);
    kernel_.table.store(&table, std::memory_order_release);
  }
  const Entry& added = entries_.emplace_back(entry);
  tables_.back().Add(added);
  return added;
}

}  // namespace infini::jit::detail
