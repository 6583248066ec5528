// The places that keep a winner: the config that was fastest for a tuning key.
#ifndef INFINI_JIT_SRC_TUNING_WINNERS_H_
#define INFINI_JIT_SRC_TUNING_WINNERS_H_

#include <infini/jit/status.h>

#include <atomic>
#include <map>
#include <string>

#include "storage/cache.h"
#include "support/locks.h"
#include "tuning/pruner.h"
#include "tuning/tuned_call.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

// What this process knows of one kernel's tuning keys.
class TuningMemory {
 public:
  struct Key {
    Mutex mutex;
    const Config* winner = nullptr;
    // The pruner's last inputs and answer. They are reused by calls that never
    // get a winner, such as calls with an empty grid. Both members change only
    // under a BriefLock.
    std::string pruner_inputs;
    Pruned pruned;
  };

  MadeConfigs made;
  // True once the user knows that a call of this kernel could not be timed.
  std::atomic<bool> warned{false};

  Key& Of(const TunedCall& call) {
    const BriefLock lock;
    return keys_[call.target + '\n' + call.card.full + '\n' + call.key];
  }

 private:
  std::map<std::string, Key> keys_;
};

// A winner from a recording or from the kernel cache.
struct StoredWinner {
  std::string line;  // Empty if there is no winner. See MadeConfigs.
  // True if today's pruner is known to keep this config for this call.
  bool vetted = false;
};

enum class Cards : bool { kThisModel, kAnyModel };

// Returns the winner from the recordings that the launcher was built with.
StoredWinner RecordedWinner(const TunedCall& call, Cards cards);

// The call's tuning result in the kernel cache.
class CachedWinner {
 public:
  explicit CachedWinner(const TunedCall& call);

  Status CheckDirectory() const { return entry_.CheckDirectory(); }
  // Waits while another process times the same tuning key.
  void Lock() { entry_.Lock(); }

  StoredWinner Read() const;
  // With `vetted`, the pruner keeps this config for all calls like this one.
  void Write(const StoredWinner& winner) const;

 private:
  StoredWinner Migrate() const;

  const TunedCall& call_;
  CacheEntry entry_;
  CacheEntry entry_by_name_;
  CacheEntry first_releases_entry_;
};

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_TUNING_WINNERS_H_
