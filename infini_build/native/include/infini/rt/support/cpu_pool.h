// Spreads a kernel's grid over the cores that this process may use.
#ifndef INFINI_RT_SUPPORT_CPU_POOL_H_
#define INFINI_RT_SUPPORT_CPU_POOL_H_

#include <infini/rt/support/cpu_cores.h>
#include <infini/rt/support/cpu_kernel.h>
#include <infini/rt/support/cpu_stream.h>
#include <infini/rt/support/thread_state.h>
#include <infini/rt/support/version.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <initializer_list>

// Hidden, so that each shared library owns its threads and can be unloaded.
#pragma GCC visibility push(hidden)
namespace infini::rt::support {
inline namespace INFINI_RT_SUPPORT_VERSION {

// dlclose runs this function before static destructors, but exit runs it after
// them.
inline bool library_is_closing = false;
__attribute__((destructor)) inline void NoteClosing() {
  library_is_closing = true;
}

// Source files with different compiler flags share this class. The members of
// CpuPool and of Job are ordered from wide to narrow, so that struct packing
// does not move any member.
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
    const NoCancellation whole_launch;
    const DefaultFloatMode as_on_a_gpu;
    CpuPool& pool = Get();
    std::atomic<void*>& shelf = pool.Shelf();
    void* block = shelf.exchange(nullptr);
    void* workspace = Workspace(&block, kernel.workspace_bytes);
    if (workspace == nullptr) return kCpuErrorOutOfMemory;

    // If another launch is using the pool, this launch runs on the calling
    // thread and does not wait.
    Job job{&kernel, arguments, grid, programs, programs};
    if (programs > 1 && !pool.taken_.exchange(true)) {
      pool.Share(job, workspace);
      pool.taken_ = false;
    } else {
      job.Drain(workspace);
    }
    std::free(pool.stopping_ ? block : shelf.exchange(block));
    return job.failed ? kCpuErrorAssert : kCpuSuccess;
  }

 private:
  static constexpr int kMaxHelpers = CPU_SETSIZE;
  static constexpr std::uint64_t kChunksPerThread = 8;
  static constexpr int kShelfBits = 6;

  struct alignas(8) Job {
    const CpuKernel* kernel;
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
        if (!kernel->run(arguments, grid, begin, end, workspace)) failed = true;
      }
    }
  };

  static CpuPool& Get() {
    alignas(64) static CpuPool pool;
    return pool;
  }

  // At exit, the helper threads keep running, because other threads may still
  // be launching. At dlclose, the pool stays marked as taken, so that a launch
  // from a later destructor runs without helpers.
  ~CpuPool() {
    if (!library_is_closing) AbandonOwnJob();
    if (!library_is_closing || taken_.exchange(true)) return;
    const NoCancellation while_joining;
    stopping_ = true;
    Wake(kMaxHelpers);
    for (int i = 0; i < helper_count_; ++i) pthread_join(helpers_[i], nullptr);
    for (auto& line : shelves_) std::free(line[0].exchange(nullptr));
    for (auto& shelf : helpers_shelves_) std::free(shelf.exchange(nullptr));
  }

  // A signal handler may call exit during a launch. The helper threads must
  // stop before later destructors free the kernel's buffers.
  void AbandonOwnJob() {
    Job* job = job_;
    if (sharer_ != pthread_self()) return;
    if (job != nullptr) job->failed = true;
    // The wait has a limit, because a helper may be waiting for the program
    // instance that was interrupted.
    for (int turn = 0; turn < 1000 && working_ != 0; ++turn) usleep(1000);
  }

  void ForgetHelpers() {
    helper_count_ = 0;
    most_threads_ = 0;
    job_ = nullptr;
    working_ = 0;
    taken_ = stopping_.load();
  }

  // Returns the slot in which the calling thread keeps its workspace between
  // launches. Several threads may share a slot. Unlike thread-local storage,
  // the slots can be freed at dlclose.
  std::atomic<void*>& Shelf() {
    constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    const auto thread = reinterpret_cast<std::uintptr_t>(&errno);
    return shelves_[(thread * kGoldenRatio) >> (64 - kShelfBits)][0];
  }

  // A block of memory starts with its capacity. On failure, frees the block and
  // returns null.
  static void* Workspace(void** block, std::uint64_t bytes) {
    if (*block == nullptr || *static_cast<std::uint64_t*>(*block) < bytes) {
      std::free(*block);
      if (posix_memalign(block, kCpuWorkspaceAlignment,
                         kCpuWorkspaceAlignment + bytes) != 0) {
        return *block = nullptr;
      }
      *static_cast<std::uint64_t*>(*block) = bytes;
    }
    return static_cast<char*>(*block) + kCpuWorkspaceAlignment;
  }

  // The pool uses the cores of the main thread and of every thread that has
  // launched.
  void Grow() {
    if (most_threads_ == 0) {
      if (!watches_fork_) {
        watches_fork_ = pthread_atfork(nullptr, nullptr,
                                       [] { Get().ForgetHelpers(); }) == 0;
      }
      const auto present = static_cast<int>(sysconf(_SC_NPROCESSORS_CONF));
      const int quota = CpuQuota();
      most_threads_ = quota < present ? quota : present;
      cores_ = ProcessCores();
    }
    const int before = CPU_COUNT(&cores_);
    AddCoresOf(0, &cores_);
    for (int i = 0; i < helper_count_ && CPU_COUNT(&cores_) != before; ++i) {
      pthread_setaffinity_np(helpers_[i], sizeof(cores_), &cores_);
    }
    const int wanted = UsefulThreads(cores_, most_threads_) - 1;
    if (helper_count_ < wanted && watches_fork_) StartHelpers(wanted);
  }

  void StartHelpers(int wanted) {
    // The helper threads block signals, which are meant for the program's own
    // threads. Signals such as SIGSEGV are not blocked, because a blocked fault
    // would end the program without running its handler.
    sigset_t blocked;
    sigset_t previous;
    sigfillset(&blocked);
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS}) {
      sigdelset(&blocked, fault);
    }
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    while (helper_count_ < wanted &&
           pthread_create(&helpers_[helper_count_], nullptr, Help,
                          &helpers_shelves_[helper_count_]) == 0) {
      pthread_setaffinity_np(helpers_[helper_count_++], sizeof(cores_),
                             &cores_);
    }
    pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  }

  void Share(Job& job, void* workspace) {
    if (helper_count_ + 1 != most_threads_) Grow();
    const auto helpers = static_cast<std::uint64_t>(helper_count_);
    job.chunk = 1 + ((job.programs - 1) / ((helpers + 1) * kChunksPerThread));
    sharer_.store(pthread_self(), std::memory_order_relaxed);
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

  // A new thread inherits the priority of whichever caller started it.
  static void TakeMainThreadsPriority() {
    const pid_t process = getpid();
    sched_param priority{};
    sched_getparam(process, &priority);
    sched_setscheduler(0, sched_getscheduler(process), &priority);
    setpriority(PRIO_PROCESS, 0,
                getpriority(PRIO_PROCESS, static_cast<id_t>(process)));
  }

  static void* Help(void* own_shelf) {
    CpuPool& pool = Get();
    auto& shelf = *static_cast<std::atomic<void*>*>(own_shelf);
    TakeMainThreadsPriority();
    for (;;) {
      const std::uint32_t seen = pool.generation_;
      if (pool.stopping_) break;
      ++pool.working_;
      if (Job* job = pool.job_) {
        void* block = shelf.exchange(nullptr);
        void* workspace = Workspace(&block, job->kernel->workspace_bytes);
        if (workspace != nullptr) job->Drain(workspace);
        shelf = block;
      }
      --pool.working_;
      syscall(SYS_futex, &pool.generation_, FUTEX_WAIT_PRIVATE, seen, nullptr,
              nullptr, 0);
    }
    return nullptr;
  }

  // Each slot has its own cache line.
  std::atomic<void*> shelves_[1 << kShelfBits][8] = {};
  // These are not on the helpers' stacks, because a forked child loses those
  // stacks.
  std::atomic<void*> helpers_shelves_[kMaxHelpers] = {};
  pthread_t helpers_[kMaxHelpers] = {};
  cpu_set_t cores_ = {};
  std::atomic<Job*> job_{nullptr};
  std::atomic<pthread_t> sharer_{};  // The thread that started the last job.
  std::atomic<int> working_{0};
  std::atomic<std::uint32_t> generation_{0};
  int helper_count_ = 0;
  int most_threads_ = 0;  // 0 until the first launch that can be shared.
  std::atomic<bool> taken_{false};
  std::atomic<bool> stopping_{false};
  bool watches_fork_ = false;
};

}  // namespace INFINI_RT_SUPPORT_VERSION
}  // namespace infini::rt::support
#pragma GCC visibility pop

#endif  // INFINI_RT_SUPPORT_CPU_POOL_H_
