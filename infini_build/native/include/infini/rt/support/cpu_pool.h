// Spreads a kernel's grid over the cores that this process may use.
#ifndef INFINI_RT_SUPPORT_CPU_POOL_H_
#define INFINI_RT_SUPPORT_CPU_POOL_H_

#include <infini/rt/support/cpu_kernel.h>
#include <infini/rt/support/cpu_stream.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <cstdlib>

// Hidden, so that each shared library owns its threads and can be unloaded.
#pragma GCC visibility push(hidden)
namespace infini::rt::support {

class CpuPool {
 public:
  static CpuError Run(const CpuKernel& kernel, void* const* arguments,
                      const std::uint32_t* grid) {
    std::uint64_t programs = 0;
    if (__builtin_mul_overflow(std::uint64_t{grid[0]} * grid[1], grid[2],
                               &programs) ||
        programs > INT64_MAX) {
      return kCpuErrorInvalidValue;
    }
    static CpuPool pool;
    void* workspace = pool.Workspace(kernel.workspace_bytes);
    if (workspace == nullptr) return kCpuErrorOutOfMemory;

    // A launch that finds the pool taken runs on its own thread, and waits for
    // nobody.
    Job job{kernel, arguments, grid, programs, programs};
    if (programs > 1 && !pool.taken_.exchange(true)) {
      pool.Share(job, workspace);
      pool.taken_ = false;
    } else {
      job.Drain(workspace);
    }
    return job.failed ? kCpuErrorAssert : kCpuSuccess;
  }

 private:
  static constexpr int kMaxHelpers = CPU_SETSIZE;
  static constexpr std::uint64_t kChunksPerThread = 8;

  struct Job {
    const CpuKernel& kernel;
    void* const* arguments;
    const std::uint32_t* grid;
    std::uint64_t programs;
    std::uint64_t chunk;
    std::atomic<std::uint64_t> next{0};
    std::atomic<bool> failed{false};

    void Drain(void* workspace) {
      while (!failed) {
        const std::uint64_t begin = next.fetch_add(chunk);
        if (begin >= programs) return;
        const auto end = programs - begin < chunk ? programs : begin + chunk;
        if (!kernel.run(arguments, grid, begin, end, workspace)) failed = true;
      }
    }
  };

  CpuPool() {
    // libc frees a thread's workspace: our own code may be unloaded by then.
    has_key_ = pthread_key_create(&workspace_key_, std::free) == 0;
    instance_ = this;
    pthread_atfork(nullptr, nullptr, [] { instance_->ForgetHelpers(); });
  }

  // Leaves the pool taken, so that a launch during exit still runs, alone.
  ~CpuPool() {
    while (taken_.exchange(true)) sched_yield();
    stopping_ = true;
    Wake(kMaxHelpers);
    for (int i = 0; i < helper_count_; ++i) pthread_join(helpers_[i], nullptr);
  }

  void ForgetHelpers() {
    helper_count_ = 0;
    started_ = false;
    job_ = nullptr;
    working_ = 0;
    taken_ = stopping_.load();
  }

  // The calling thread's buffer. Its capacity is stored in front of it.
  void* Workspace(std::uint64_t bytes) const {
    if (!has_key_) return nullptr;
    void* block = pthread_getspecific(workspace_key_);
    if (block == nullptr || *static_cast<std::uint64_t*>(block) < bytes) {
      void* larger = nullptr;
      if (posix_memalign(&larger, kCpuWorkspaceAlignment,
                         kCpuWorkspaceAlignment + bytes) != 0) {
        return nullptr;
      }
      std::free(block);
      block = larger;
      *static_cast<std::uint64_t*>(block) = bytes;
      pthread_setspecific(workspace_key_, block);
    }
    return static_cast<char*>(block) + kCpuWorkspaceAlignment;
  }

  void StartHelpers() {
    started_ = true;
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof(cores), &cores) != 0) return;
    // The program's signals are for the program's threads.
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    while (helper_count_ < CPU_COUNT(&cores) - 1 &&
           pthread_create(&helpers_[helper_count_], nullptr, Help, this) == 0) {
      ++helper_count_;
    }
    pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  }

  void Share(Job& job, void* workspace) {
    if (!started_) StartHelpers();
    const auto helpers = static_cast<std::uint64_t>(helper_count_);
    job.chunk = 1 + ((job.programs - 1) / ((helpers + 1) * kChunksPerThread));
    job_ = &job;
    Wake(job.programs <= helpers ? job.programs - 1 : helpers);
    job.Drain(workspace);
    job_ = nullptr;
    while (working_ != 0) sched_yield();
  }

  void Wake(std::uint64_t count) {
    ++generation_;
    if (count == 0) return;
    syscall(SYS_futex, &generation_, FUTEX_WAKE_PRIVATE, count, nullptr,
            nullptr, 0);
  }

  static void* Help(void* self) {
    auto& pool = *static_cast<CpuPool*>(self);
    for (;;) {
      const std::uint32_t seen = pool.generation_;
      if (pool.stopping_) return nullptr;
      ++pool.working_;
      if (Job* job = pool.job_) {
        void* workspace = pool.Workspace(job->kernel.workspace_bytes);
        if (workspace != nullptr) job->Drain(workspace);
      }
      --pool.working_;
      syscall(SYS_futex, &pool.generation_, FUTEX_WAIT_PRIVATE, seen, nullptr,
              nullptr, 0);
    }
  }

  static inline CpuPool* instance_ = nullptr;

  std::atomic<bool> taken_{false};
  std::atomic<bool> stopping_{false};
  std::atomic<Job*> job_{nullptr};
  std::atomic<int> working_{0};
  std::atomic<std::uint32_t> generation_{0};
  pthread_key_t workspace_key_{};
  bool has_key_ = false;
  bool started_ = false;
  int helper_count_ = 0;
  pthread_t helpers_[kMaxHelpers] = {};
};

}  // namespace infini::rt::support
#pragma GCC visibility pop

#endif  // INFINI_RT_SUPPORT_CPU_POOL_H_
