// Locks that still work after fork.
#ifndef INFINI_JIT_SRC_SUPPORT_LOCKS_H_
#define INFINI_JIT_SRC_SUPPORT_LOCKS_H_

#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <thread>

#include "support/posix.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

// A lock for long work, such as a compile. The lock counts as free if its
// holder cannot continue. That happens in a forked child, and in a signal
// handler that interrupted the holder and then exits. So the data that the lock
// guards must be consistent at every moment, or must be changed under a
// BriefLock.
class Mutex {
 public:
  void lock() {
    const std::int64_t process = getpid();
    const std::int64_t self = (process << 32) | syscall(SYS_gettid);
    for (std::chrono::microseconds pause(20);;) {
      std::int64_t holder = holder_.load();
      if (((holder >> 32) != process || holder == self) &&
          holder_.compare_exchange_strong(holder, self)) {
        return;
      }
      std::this_thread::sleep_for(pause);
      if (pause < std::chrono::milliseconds(5)) pause *= 2;
    }
  }

  void unlock() { holder_.store(0, std::memory_order_release); }

 private:
  std::atomic<std::int64_t> holder_{0};
};

// One global lock for every short change to shared state. fork waits for this
// lock, so that a child never sees a partial change. Signals are blocked while
// the lock is held.
class BriefLock {
 public:
  BriefLock();
  BriefLock(const BriefLock&) = delete;
  BriefLock& operator=(const BriefLock&) = delete;
  ~BriefLock();

 private:
  NoSignals no_signals_;
};

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_SUPPORT_LOCKS_H_
