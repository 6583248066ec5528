// The hash table that a warm launch reads, with no lock.
#ifndef INFINI_JIT_SRC_LAUNCH_TABLE_H_
#define INFINI_JIT_SRC_LAUNCH_TABLE_H_

#include <infini/jit/detail/kernel.h>
#include <infini/jit/detail/plan.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "backends/backend.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

// The context and the launch key by which an entry is found. Each entry is one
// of the three kinds below.
struct Entry {
  std::uint64_t context;
  std::vector<std::uint64_t> key;
};

// The plan for a context, if the plan depends on the card. The launch key of
// this entry is empty.
struct PlanEntry : Entry {
  const Plan* plan;
  std::vector<Value> card_facts;

  void GiveCardFacts(const KernelInfo& kernel, const Request& request) const {
    std::copy(card_facts.begin(), card_facts.end(),
              request.computed + FirstCardFact(kernel));
  }
};

// The config for a launch key, if heuristics read the config. The results of
// those heuristics are the launch key of a VariantEntry, whose context is
// ContextWithin(this entry).
struct ConfigEntry : Entry {
  const Plan* plan;
  const Config* config;
  const Value* tuned;
};

// A loaded variant, and its config if it has one.
struct VariantEntry : Entry {
  Loaded loaded;
  const Config* config;
  const Value* tuned;
};

inline std::uint64_t ContextWithin(const ConfigEntry& entry) {
  return reinterpret_cast<std::uintptr_t>(&entry);
}

// Entries are added by one thread at a time, and are never removed. A table
// never grows. Instead, its owner publishes a larger table, and keeps the old
// table for threads that are still reading it.
class Table {
 public:
  explicit Table(int order)
      : shift_(64 - order), slots_(std::size_t{1} << order) {}

  int order() const { return 64 - shift_; }
  // The table is kept mostly empty, so that a search seldom needs a second
  // step.
  bool full() const { return count_ == slots_.size() / 4; }

  // For one kernel, all launch keys of the same form lead to the same kind of
  // entry. So the caller knows EntryKind.
  template <typename EntryKind>
  INFINI_JIT_INLINE const EntryKind* Find(std::uint64_t context,
                                          const std::uint64_t* key,
                                          std::size_t words) const {
    for (std::size_t i = Home(context, key, words);; i = Next(i)) {
      const Entry* entry = slots_[i].load(std::memory_order_acquire);
      if (entry == nullptr) return nullptr;
      if (entry->key.size() != words) continue;
      std::uint64_t difference = entry->context ^ context;
      for (std::size_t w = 0; w < words; ++w) {
        difference |= entry->key[w] ^ key[w];
        // Prevents vectorising, because a wide load of words that were just
        // stored would stall.
        __asm__("" : "+r"(difference));
      }
      if (difference == 0) return static_cast<const EntryKind*>(entry);
    }
  }

  void Add(const Entry& entry) {
    std::size_t i = Home(entry.context, entry.key.data(), entry.key.size());
    while (slots_[i].load(std::memory_order_relaxed) != nullptr) i = Next(i);
    slots_[i].store(&entry, std::memory_order_release);
    ++count_;
  }

  void AddAllOf(const Table& other) {
    for (const auto& slot : other.slots_) {
      if (const Entry* entry = slot.load(std::memory_order_relaxed)) {
        Add(*entry);
      }
    }
  }

 private:
  std::size_t Home(std::uint64_t context, const std::uint64_t* key,
                   std::size_t words) const {
    constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    std::uint64_t hash = context;
    for (std::size_t w = 0; w < words; ++w) {
      hash = (((hash << 29) | (hash >> 35)) ^ key[w]) * kGoldenRatio;
    }
    return hash >> shift_;
  }

  std::size_t Next(std::size_t i) const {
    return (i + 1) & (slots_.size() - 1);
  }

  int shift_;
  std::vector<std::atomic<const Entry*>> slots_;
  std::size_t count_ = 0;
};

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_LAUNCH_TABLE_H_
