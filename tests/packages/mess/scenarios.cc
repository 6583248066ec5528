#include <dlfcn.h>
#include <kernels/step.h>
#include <kernels/step_by.h>
#include <kernels/tuned.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <thread>

#include "../support.h"

static void Step(const Buffer<float>& x, int n) {
  Show(kernels::step({1}, nullptr, x.get(), n));
}

SCENARIO(step) {
  const Buffer<float> x(1, 0);
  for (const std::string& n : arguments) Step(x, std::stoi(n));
  Print(x.Read()[0]);
}

SCENARIO(step_by) {
  const Buffer<float> x(1, 0);
  for (const std::string& extra : arguments) {
    Show(kernels::step_by({1}, nullptr, x.get(), 0, std::stoi(extra)));
  }
  Print(x.Read()[0]);
}

SCENARIO(prepare) {
  const Buffer<float> x(1, 0);
  Show(kernels::step_prepare({x.get(), 2}));
}

SCENARIO(tuned) {
  const Buffer<float> x(1, 0);
  Show(kernels::tuned({1}, nullptr, x.get()));
  Print(x.Read()[0]);
}

// Prints how many variants a process may request, and the error for the next
// request.
SCENARIO(endless) {
  const Buffer<float> x(1, 0);
  for (int i = 0; i < 1000000; ++i) {
    const auto status = kernels::step_by({1}, nullptr, x.get(), 0, i);
    if (status.code() != infini::jit::StatusCode::kNoVariant) {
      Print(i);
      return Show(status);
    }
  }
}

// 64 threads use four variants. Prints how many threads got the right result.
SCENARIO(crowd) {
  std::atomic<int> right{0};
  std::vector<std::thread> threads;
  for (int i = 0; i < 64; ++i) {
    threads.emplace_back([&right, i] {
      const Buffer<float> x(1, 0);
      for (int turn = 0; turn < 40; ++turn) {
        Show(kernels::step_by({1}, nullptr, x.get(), 2, (i + turn) % 4));
      }
      right += x.Read()[0] == 140;
    });
  }
  for (auto& thread : threads) thread.join();
  Print(right.load());
}

// One thread's compile hangs until the file "go" exists.
SCENARIO(stall) {
  const Buffer<float> x(1, 0), y(1, 0);
  Step(x, 2);
  setenv("PYTHONPATH", arguments[0].c_str(), 1);
  std::thread missing(
      [&] { static_cast<void>(kernels::step({1}, nullptr, y.get(), 16)); });
  while (access("stalled", F_OK) != 0) std::this_thread::yield();
  for (int i = 0; i < 1000; ++i) Step(x, 2);
  Print(x.Read()[0]);
  std::ofstream("go").close();
  missing.join();
}

// The parent starts a worker and then forks. Both processes then compile.
SCENARIO(fork) {
  const Buffer<float> x(1, 0);
  Step(x, 2);
  const pid_t child = Fork();
  Step(x, child == 0 ? 16 : 1);
  if (child != 0) WaitForSuccess(child);
  Print(x.Read()[0]);
}

SCENARIO(exit_while_launching) {
  static std::atomic<int> launches{0};
  static float x[4][4];
  for (auto& own : x) {
    std::thread([&own] {
      while (kernels::step({1}, nullptr, &own[0], 2).ok()) ++launches;
      std::abort();
    }).detach();
  }
  while (launches < 1000) std::this_thread::yield();
}

SCENARIO(plugins) {
  const Buffer<float> x(1, 0);
  for (const std::string& path : arguments) {
    void* plugin = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
    Print(reinterpret_cast<bool (*)(float*)>(dlsym(plugin, "Step"))(x.get()));
    Print(x.Read()[0]);
  }
}

// Prints the sum, and the growth in resident pages and in open files.
SCENARIO(million) {
  const Buffer<float> x(1, 0);
  const auto use = [&](int launches) {
    for (int i = 0; i < launches; ++i) Step(x, 1 + (i % 2));
    MUST(Runtime::DeviceSynchronize());
    std::int64_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    const auto count =
        static_cast<std::int64_t>(Matches("/proc/self/fd/*").size());
    return std::pair(pages, count);
  };
  use(10000);
  const auto before = use(10000);
  const auto after = use(1000000);
  Print(x.Read()[0], after.first - before.first, after.second - before.second);
}

int main(int count, char** words) { return RunScenario(count, words); }
