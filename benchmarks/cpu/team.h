// Runs a plain loop on the same cores that a launch on the CPU uses.
#ifndef BENCHMARKS_CPU_TEAM_H_
#define BENCHMARKS_CPU_TEAM_H_

#include <sched.h>

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

// A Team's threads sleep between loops. OpenMP's threads would spin, which
// would take cores away from the launch that is timed next.
class Team {
 public:
  using Body = std::function<void(int begin, int end)>;

  Team() {
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof(cores), &cores) == 0) {
      size_ = CPU_COUNT(&cores);
    }
    for (int i = 1; i < size_; ++i) threads_.emplace_back([this] { Serve(); });
  }

  ~Team() {
    Announce(nullptr, 0);
    for (std::thread& thread : threads_) thread.join();
  }

  // Runs `body` over [0, count) in pieces. Any free thread runs the next piece.
  void For(int count, const Body& body) {
    Announce(&body, count);
    Work();
    while (busy_ != 0) std::this_thread::yield();
  }

 private:
  static constexpr int kPiecesPerThread = 8;

  void Announce(const Body* body, int count) {
    {
      const std::lock_guard lock(mutex_);
      body_ = body;
      count_ = count;
      next_ = 0;
      busy_ = size_;
      ++round_;
    }
    wake_.notify_all();
  }

  void Work() {
    const std::int64_t pieces = size_ * kPiecesPerThread;
    for (std::int64_t piece = next_++; piece < pieces; piece = next_++) {
      (*body_)(count_* piece / pieces, count_ * (piece + 1) / pieces);
    }
    --busy_;
  }

  void Serve() {
    for (int served = 0;; ++served) {
      std::unique_lock lock(mutex_);
      wake_.wait(lock, [&] { return round_ != served; });
      if (body_ == nullptr) return;
      lock.unlock();
      Work();
    }
  }

  int size_ = 1;
  std::vector<std::thread> threads_;
  std::mutex mutex_;
  std::condition_variable wake_;
  int round_ = 0;
  const Body* body_ = nullptr;
  int count_ = 0;
  std::atomic<int> next_{0};
  std::atomic<int> busy_{0};
};

#endif  // BENCHMARKS_CPU_TEAM_H_
