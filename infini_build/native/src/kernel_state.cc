#include "kernel_state.h"

#include <atomic>
#include <cstdlib>
#include <memory>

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
  KernelState* state = kernel.state.load();
  if (state != nullptr) return *state;
  std::unique_ptr<KernelState> fresh(new KernelState(kernel));
  if (!kernel.state.compare_exchange_strong(state, fresh.get())) return *state;
  state = fresh.release();
  state->next_ = all_states.exchange(state);
  if (state->next_ == nullptr) std::atexit([] { exiting = true; });
  return *state;
}

void KernelState::ReleaseAll() {
  for (KernelState* next = all_states.exchange(nullptr); next != nullptr;) {
    const std::unique_ptr<KernelState> state(next);
    next = state->next_;
    state->kernel_.table = nullptr;
    state->kernel_.state = nullptr;
    for (const auto& [name, loaded] : state->modules_) {
      state->kernel_.info.backend().Unload(loaded);
    }
  }
}

Status KernelState::Resolve(const std::uint64_t* key, const Entry** entry) {
  const KernelInfo& info = kernel_.info;
  const Backend& backend = info.backend();
  std::string signature;
  std::uint64_t context = 0;
  Status status = DescribeKey(info, key, &signature);
  if (status.ok() && !backend.CurrentContext(&context)) {
    status = backend.BindContext(&context);
  }
  if (!status.ok()) return status;
  *entry = Find(context, key);
  if (*entry != nullptr) return {};

  Settings settings;
  std::string target;
  status = ReadSettings(&settings);
  if (status.ok()) status = backend.Target(&target);
  if (!status.ok()) return status;

  std::unique_lock lock(mutex_);
  Choice& choice = choices_[{target, signature}];
  lock.unlock();
  status = choice.Make(info, settings, target, signature);
  if (!status.ok()) return status;
  lock.lock();
  *entry = Find(context, key);
  if (*entry != nullptr) return {};

  const Variant& variant = choice.variant();
  const auto name = std::make_tuple(context, target, variant.signature);
  auto module = modules_.find(name);
  if (module == modules_.end()) {
    Loaded loaded{&variant, context};
    status = backend.Load(&loaded);
    if (!status.ok()) return status;
    module = modules_.emplace(name, loaded).first;
    if (settings.log) {
      Say(info.name, std::string("load ") + choice.origin() + " [" +
                         variant.signature + "] for " + target);
    }
  }
  *entry = &Publish({{key, key + info.key_words}, module->second});
  return {};
}

const Entry* KernelState::Find(std::uint64_t context,
                               const std::uint64_t* key) const {
  const Table* table = kernel_.table.load(std::memory_order_acquire);
  return table != nullptr ? table->Find(context, key, kernel_.info.key_words)
                          : nullptr;
}

const Entry& KernelState::Publish(Entry entry) {
  constexpr int kFirstOrder = 4;
  if (tables_.empty() || entries_.size() == tables_.back().capacity()) {
    const int order =
        tables_.empty() ? kFirstOrder : tables_.back().order() + 1;
    Table& table = tables_.emplace_back(kernel_.info.backend(), order);
    for (const Entry& earlier : entries_) table.Add(earlier);
    kernel_.table.store(&table, std::memory_order_release);
  }
  const Entry& added = entries_.emplace_back(std::move(entry));
  tables_.back().Add(added);
  return added;
}

}  // namespace infini::jit::detail
