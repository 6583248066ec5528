// Host programs that cancel, pin and interrupt the threads that launch kernels.
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cfenv>
#include <csignal>
#include <limits>
#include <thread>

#include "host.h"

static void WaitForFile(const char* name) {
  while (access(name, F_OK) != 0) usleep(1000);
}

// The address sanitizer does not clear the frames that a cancellation unwinds,
// so the launch has a frame of its own.
__attribute__((noinline)) static bool Doubles(const char* note) {
  alignas(16) float x[32] = {1};
  return kernels::scale({2}, nullptr, &x[0], 32, 2.0F, note).ok() && x[0] == 2;
}

// A cancellation request is pending when the launch starts. Prints whether the
// thread was cancelled.
SCENARIO(cancel) {
  const auto work = [](void* note) -> void* {
    pthread_cancel(pthread_self());
    if (Doubles(static_cast<char*>(note))) pthread_testcancel();
    return nullptr;
  };
  for (std::string note : arguments) {
    pthread_t thread;
    void* result = nullptr;
    MUST(pthread_create(&thread, nullptr, work, note.data()));
    MUST(pthread_join(thread, &result));
    Print(result == PTHREAD_CANCELED);
  }
  Double(arguments[0]);
}

static void ExitOnAlarm() {
  std::atexit([] { Double("embedded"); });
  std::signal(SIGALRM, [](int) { std::exit(7); });
}

SCENARIO(exit_in_launch) {
  static std::vector<float> x(1 << 20);
  Double("embedded");
  ExitOnAlarm();
  ualarm(static_cast<useconds_t>(std::stoi(arguments[0])), 0);
  for (;;) {
    Show(kernels::scale({x.size() / 16}, nullptr, x.data(), x.size(), 2.0F,
                        "embedded"));
  }
}

SCENARIO(exit_in_compile) {
  ExitOnAlarm();
  std::thread([main = pthread_self()] {
    WaitForFile("stalled");
    pthread_kill(main, SIGALRM);
  }).detach();
  Double("first");
}

// A signal handler without SA_RESTART makes each blocking system call fail.
SCENARIO(ticking) {
  struct sigaction action{};
  action.sa_handler = [](int) {};
  MUST(sigaction(SIGALRM, &action, nullptr));
  ualarm(200, 200);
  alignas(16) float x[32] = {1};
  const auto status = kernels::scale({2}, nullptr, &x[0], 32, 2.0F, "first");
  ualarm(0, 0);
  Show(status);
  Print(x[0]);
}

SCENARIO(small_stack) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  MUST(pthread_attr_setstacksize(&attributes, 128 << 10));
  pthread_t thread;
  const auto work = [](void*) -> void* { return Double("first"), nullptr; };
  MUST(pthread_create(&thread, &attributes, work, nullptr));
  MUST(pthread_join(thread, nullptr));
}

// The first launch comes from a thread that is pinned to one core and has a low
// priority. For each new thread that remains afterwards, prints its number of
// cores, and its nice value minus the main thread's nice value.
SCENARIO(pinned) {
  std::thread([] {}).join();
  usleep(100000);
  const auto before = Matches("/proc/self/task/*");
  std::thread([&] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    MUST(sched_setaffinity(0, sizeof(one), &one));
    MUST(setpriority(PRIO_PROCESS, 0,
                     std::stoi(arguments[1]) + getpriority(PRIO_PROCESS, 0)));
    Double(arguments[0]);
  }).join();
  usleep(100000);
  for (const std::string& task : Matches("/proc/self/task/*")) {
    if (std::count(before.begin(), before.end(), task) != 0) continue;
    const pid_t thread = std::stoi(task.substr(task.rfind('/') + 1));
    cpu_set_t cores;
    MUST(sched_getaffinity(thread, sizeof(cores), &cores));
    Print(CPU_COUNT(&cores),
          getpriority(PRIO_PROCESS, thread) - getpriority(PRIO_PROCESS, 0));
  }
}

SCENARIO(count_helpers) {
  std::thread([] {}).join();
  usleep(100000);
  const size_t before = Threads();
  Double("embedded");
  Print(Threads() - before);
}

// The caller rounds upward, and traps on overflow. Prints the smallest product,
// the largest product, a product that overflows, and whether the caller's
// rounding mode was restored.
SCENARIO(float_mode) {
  constexpr float kMost = std::numeric_limits<float>::max();
  std::vector<float> x(1 << 20, 1.1F);
  x.push_back(kMost);
  x.resize(x.size() + 15);
  MUST(std::fesetround(FE_UPWARD));
  feenableexcept(FE_OVERFLOW);
  const auto status = kernels::scale({x.size() / 16}, nullptr, x.data(),
                                     x.size(), 1.3F, "embedded");
  const bool kept = std::fegetround() == FE_UPWARD;
  std::fesetenv(FE_DFL_ENV);
  Show(status);
  const auto ends = std::minmax_element(x.begin(), x.begin() + (1 << 20));
  Print(*ends.first, *ends.second, x[1 << 20], kept);
}
