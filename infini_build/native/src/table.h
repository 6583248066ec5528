// The hash table that a warm launch reads, with no lock.
#ifndef INFINI_JIT_SRC_TABLE_H_
#define INFINI_JIT_SRC_TABLE_H_

#include <infini/jit/detail/plan.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "backend.h"

namespace infini::jit::detail {

// Most entries lead from a context and a key to a variant. One with no key
// gives a context's plan, and one with no variant gives only a config.
struct Entry {
  std::uint64_t context = 0;
  std::vector<std::uint64_t> key;
  Loaded loaded;
  const Plan* plan = nullptr;
  const Config* config = nullptr;
  const Value* tuned = nullptr;
};

// What the entries that follow on from `entry` have for a context.
inline std::uint64_t ContextWithin(const Entry& entry) {
  return reinterpret_cast<std::uintptr_t>(&entry);
}

// Entries are only ever added, by one thread at a time, and it never grows: its
// owner publishes a larger one, and keeps this one for those still reading it.
class Table {
 public:
  Table(const Backend& backend, int order)
      : backend_(backend),
        shift_(64 - order),
        slots_(std::size_t{1} << order) {}

  const Backend& backend() const { return backend_; }
  int order() const { return 64 - shift_; }
  // Mostly empty, so that a search seldom takes a second step.
  std::size_t capacity() const { return slots_.size() / 4; }

  INFINI_JIT_INLINE const Entry* Find(std::uint64_t context,
                                      const std::uint64_t* key,
                                      std::size_t words) const {
    for (std::size_t i = Home(context, key, words);; i = Next(i)) {
      const Entry* entry = slots_[i].load(std::memory_order_acquire);
      if (entry == nullptr) return nullptr;
      if (entry->key.size() != words) continue;
      std::uint64_t difference = entry->context ^ context;
      for (std::size_t w = 0; w < words; ++w) {
        difference |= entry->key[w] ^ key[w];
        // Keeps the loop scalar: a wide load of words just stored would stall.
        __asm__("" : "+r"(difference));
      }
      if (difference == 0) return entry;
    }
  }

  void Add(const Entry& entry) {
    std::size_t i = Home(entry.context, entry.key.data(), entry.key.size());
    while (slots_[i].load(std::memory_order_relaxed) != nullptr) i = Next(i);
    slots_[i].store(&entry, std::memory_order_release);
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

  const Backend& backend_;
  int shift_;
  std::vector<std::atomic<const Entry*>> slots_;
};

}  // namespace infini::jit::detail

#endif  // INFINI_JIT_SRC_TABLE_H_
