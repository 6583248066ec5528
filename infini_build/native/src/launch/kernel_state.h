// All the state that one kernel collects while the program runs.
#ifndef INFINI_JIT_SRC_LAUNCH_KERNEL_STATE_H_
#define INFINI_JIT_SRC_LAUNCH_KERNEL_STATE_H_

#include <infini/jit/detail/kernel.h>
#include <infini/jit/status.h>

#include <cstdint>
#include <list>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <utility>

#include "backends/backend.h"
#include "backends/tracing.h"
#include "batches/adding.h"
#include "launch/table.h"
#include "support/locks.h"
#include "tuning/winners.h"
#include "variants/variant_provider.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

class KernelState {
 public:
  explicit KernelState(Kernel& kernel) : kernel_(kernel) {}

  static KernelState& Of(Kernel& kernel);

  // Unloads every kernel of this copy of the runtime.
  static void ReleaseAll();

  static constexpr std::size_t kMostVariants = 65536;

  // Returns null if the kernel already has kMostVariants other providers.
  VariantProvider* ProviderFor(const std::string& target,
                               const std::string& signature);

  TuningMemory& tuning() { return tuning_; }

  // Loads the chosen variant into a context, once.
  Status Load(const VariantProvider& provider, std::uint64_t context,
              const std::string& target, const Settings& settings,
              Loaded* loaded);

  template <typename EntryKind>
  const EntryKind* Find(std::uint64_t context, const std::uint64_t* key,
                        std::size_t words) const {
    const Table* table = kernel_.table.load(std::memory_order_acquire);
    return table != nullptr ? table->Find<EntryKind>(context, key, words)
                            : nullptr;
  }

  // Returns the entry that is in the table. Another thread may have added that
  // entry first.
  template <typename EntryKind>
  const EntryKind& Publish(const EntryKind& entry) {
    const BriefLock lock;
    if (const auto* same = Find<EntryKind>(entry.context, entry.key.data(),
                                           entry.key.size())) {
      return *same;
    }
    Table& table = TableWithRoom();
    const EntryKind& added =
        std::get<std::list<EntryKind>>(entries_).emplace_back(entry);
    table.Add(added);
    return added;
  }

 private:
  struct Module {
    Mutex mutex;
    Loaded loaded;
    LaunchOperation operation;
    Traced traced;
    bool ready = false;
  };

  Table& TableWithRoom();

  // Warns once if the kernel has been compiled for many values of one constant.
  void NoteCompiled(const std::string& signature);

  Kernel& kernel_;
  KernelState* next_ = nullptr;
  TuningMemory tuning_;

  // These change only under a BriefLock.
  std::map<std::pair<std::string, std::string>, VariantProvider> providers_;
  // Indexed by context, architecture and signature. Many launch keys can share
  // a variant that has fewer hints.
  std::map<std::tuple<std::uint64_t, std::string, std::string>, Module>
      modules_;
  std::map<std::size_t, std::set<std::string>> compiled_constants_;
  bool warned_ = false;
  std::tuple<std::list<PlanEntry>, std::list<ConfigEntry>,
             std::list<VariantEntry>>
      entries_;
  std::list<Table> tables_;
};

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_LAUNCH_KERNEL_STATE_H_
