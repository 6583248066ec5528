// Times the first launch in processes that hold 10 GB, and in small processes.
// Filling the 10 GB empties the processor's caches and keeps the system busy.
// So this process fills the memory once, and forks both kinds of process.
#include <kernels/add.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

namespace {

constexpr size_t kBytes = size_t{10} << 30U;
constexpr int kTurns = 15;

bool IsLarge() {
  size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * getpagesize() >= kBytes;
}

int TimeFirstLaunch(const std::string& origin) {
  std::vector<float> x(origin == "embedded" ? 2048 : 2047, 1);
  const auto start = std::chrono::steady_clock::now();
  const infini::jit::Status status =
      kernels::add({2}, nullptr, x.data(), x.data(), x.data(), x.size());
  const auto taken = std::chrono::steady_clock::now() - start;
  std::cout << origin << (IsLarge() ? "-large " : "-small ")
            << std::chrono::nanoseconds(taken).count() << '\n';
  std::cerr << status.message();
  return x.back() == 2 ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace

// Each argument says where the variant of one launch comes from: embedded,
// compiled or cached. The launches run in the order of the arguments.
int main(int count, char** words) {
  void* held = mmap(nullptr, kBytes, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (held == MAP_FAILED) return EXIT_FAILURE;
  // Small pages are the worst case for any call that copies the page tables.
  madvise(held, kBytes, MADV_NOHUGEPAGE);
  std::memset(held, 1, kBytes);

  for (int turn = 0; turn < 2 * kTurns; ++turn) {
    setenv("INFINI_JIT_CACHE_DIR", ("large" + std::to_string(turn)).c_str(), 1);
    for (int word = 1; word < count; ++word) {
      if (fork() == 0) {
        if (turn % 2 == 0) munmap(held, kBytes);
        return TimeFirstLaunch(words[word]);
      }
      int status = -1;
      wait(&status);
      if (status != 0) return EXIT_FAILURE;
    }
  }
}
