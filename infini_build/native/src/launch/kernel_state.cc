#include "launch/kernel_state.h"

#include <infini/rt/support/thread_state.h>

#include <atomic>
#include <cstdlib>
#include <memory>
#include <mutex>

#include "arguments/recording_writer.h"
#include "storage/cache.h"
#include "support/log.h"
#include "support/settings.h"
#include "support/trace_file.h"
#include "variants/signature.h"
#include "variants/worker_client.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {
namespace {

std::atomic<KernelState*> all_states{nullptr};

// dlclose releases everything, but exit releases nothing. At exit, other
// threads may still be launching, a signal handler may have interrupted this
// thread, and the driver may have shut down. The order of the handlers shows
// which case this is: exit runs atexit handlers before destructor functions,
// and dlclose runs them after.
bool exiting = false;
bool unloading = false;

// If the linker chose another, equal copy of the runtime, this copy has no
// states.
__attribute__((destructor)) void NoteUnloading() {
  unloading = all_states != nullptr && !exiting;
}

// The priority makes this function run last, after the library's own static
// destructors.
__attribute__((destructor(101))) void ReleaseIfUnloading() {
  if (!unloading) return;
  const rt::support::NoCancellation until_released;
  FreeTracer();
  KernelState::ReleaseAll();
  FreeIdleWorker();
  FreeRecording();
  FreeInterned();
}

// Debuggers and profilers read a CPU kernel's symbols from its file.
std::string FileForTools(const KernelInfo& kernel, const Settings& settings,
                         const Variant& variant) {
  const bool wanted =
      kernel.backend().IsHost() &&
      settings.symbols.value_or(variant.image.find(".debug_line") !=
                                std::string::npos);
  return wanted ? CacheEntry(settings, kModuleFile, "", variant.image)
                      .Holding(kernel.name, variant.image)
                : "";
}

}  // namespace

INFINI_JIT_WEAK KernelState& KernelState::Of(Kernel& kernel) {
  const BriefLock lock;
  if (kernel.state == nullptr) {
    kernel.state = new KernelState(kernel);
    kernel.state->next_ = all_states.exchange(kernel.state);
    if (kernel.state->next_ == nullptr) std::atexit([] { exiting = true; });
  }
  return *kernel.state;
}

INFINI_JIT_WEAK void KernelState::ReleaseAll() {
  for (KernelState* next = all_states.exchange(nullptr); next != nullptr;) {
    const std::unique_ptr<KernelState> state(next);
    next = state->next_;
    state->kernel_.table = nullptr;
    state->kernel_.state = nullptr;
    for (const auto& named : state->modules_) {
      const auto& module = named.second;
      if (module.ready) state->kernel_.info.backend().Unload(module.loaded);
    }
  }
}

INFINI_JIT_WEAK VariantProvider* KernelState::ProviderFor(
    const std::string& target, const std::string& signature) {
  const BriefLock lock;
  if (providers_.size() >= kMostVariants &&
      providers_.count({target, signature}) == 0) {
    return nullptr;
  }
  return &providers_[{target, signature}];
}

INFINI_JIT_WEAK void KernelState::NoteCompiled(const std::string& signature) {
  // If sizes are rounded to powers of two, a model has fewer sizes than this.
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
  Say(kernel.name,
      std::string("warning: this kernel has been compiled for ") +
          std::to_string(kManyValues) + " values of '" + changing +
          "'. If the value changes on every call, round the value, or make the "
          "parameter an ordinary parameter instead of a tl.constexpr.");
}

INFINI_JIT_WEAK Status KernelState::Load(const VariantProvider& provider,
                                         std::uint64_t context,
                                         const std::string& target,
                                         const Settings& settings,
                                         Loaded* loaded) {
  const Variant& variant = provider.variant();
  Module& module = [&]() -> Module& {
    const BriefLock lock;
    return modules_[{context, target, variant.signature}];
  }();
  const std::lock_guard lock(module.mutex);
  if (!module.ready) {
    module.loaded = {&variant, context};
    Status status;
    if (!settings.trace.empty()) {
      module.traced = {kernel_.info.name, settings.trace};
      module.loaded.traced = &module.traced;
      status = AddToTrace(settings.trace, "");
    }
    if (status.ok()) {
      status = kernel_.info.backend().Load(
          &module.loaded, FileForTools(kernel_.info, settings, variant));
    }
    if (!status.ok()) return status;
    module.operation = LaunchOperation(kernel_.info, module.loaded);
    module.loaded.operation = &module.operation;
    module.ready = true;
    if (std::string_view(provider.origin()) == "compiled") {
      NoteCompiled(variant.signature);
    }
    if (settings.log) {
      Say(kernel_.info.name, std::string("load ") + provider.origin() + " [" +
                                 variant.signature + "] for " + target);
    }
  }
  *loaded = module.loaded;
  return {};
}

INFINI_JIT_WEAK Table& KernelState::TableWithRoom() {
  constexpr int kFirstOrder = 4;
  const Table* last = tables_.empty() ? nullptr : &tables_.back();
  if (last == nullptr || last->full()) {
    Table& larger =
        tables_.emplace_back(last != nullptr ? last->order() + 1 : kFirstOrder);
    if (last != nullptr) larger.AddAllOf(*last);
    kernel_.table.store(&larger, std::memory_order_release);
  }
  return tables_.back();
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME
