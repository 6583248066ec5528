// Host programs that keep track of their files, child processes and memory.
#include <dlfcn.h>
#include <fcntl.h>
#include <malloc.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <fstream>
#include <thread>

#include "host.h"

constexpr int kFiles = 16;

// Closes every file descriptor, as a daemon does, and opens its own files.
// After the second launch, writes one byte to each new descriptor.
SCENARIO(daemon) {
  Double("first");
  std::fflush(stdout);
  if (arguments[0] == "child") {
    if (const pid_t child = Fork()) return WaitForSuccess(child);
  }
  for (int file = 3; file < 64; ++file) close(file);
  int own[kFiles];
  for (int& file : own) file = open("own", O_WRONLY | O_CREAT | O_APPEND, 0600);
  Double("second");
  for (const int file : own) MUST(write(file, "x", 1) != 1);
}

// After the launch, the next three files that the program opens must still get
// the descriptors 0, 1 and 2.
SCENARIO(closed_streams) {
  std::FILE* out = fdopen(fcntl(1, F_DUPFD_CLOEXEC, 100), "w");
  for (int file = 0; file < 3; ++file) close(file);
  alignas(16) float x[16] = {1};
  const bool ok = kernels::scale({1}, nullptr, &x[0], 16, 2.0F, "first").ok();
  std::fprintf(out, "%d %g", ok, static_cast<double>(x[0]));
  for (int i = 0; i < 3; ++i) std::fprintf(out, " %d", open("/", O_RDONLY));
  std::fclose(out);
}

// The worker must not hold the pipe open, and the program's children must not
// inherit the runtime's files. Prints the result of read(), and the number of
// new descriptors that a child would inherit.
SCENARIO(inheritance) {
  const auto inherited = [] {
    int count = 0;
    for (int file = 3; file < 256; ++file) count += fcntl(file, F_GETFD) == 0;
    return count;
  };
  int ends[2];
  MUST(pipe2(ends, O_NONBLOCK));
  const int before = inherited();
  Double("first");
  const int more = inherited() - before;
  close(ends[1]);
  char byte = 0;
  Print(read(ends[0], &byte, 1), more);
}

// Prints how many times the program received SIGCHLD, and whether the program
// has a child process.
SCENARIO(children) {
  static std::atomic<int> heard{0};
  std::signal(SIGCHLD, [](int) { ++heard; });
  Double("first");
  Print(heard.load(), waitpid(-1, nullptr, WNOHANG | __WALL) != -1);
}

// A subreaper adopts orphaned processes, as the first process of a container
// does. Setting an environment variable makes a new worker replace the first
// worker.
SCENARIO(subreaper) {
  MUST(prctl(PR_SET_CHILD_SUBREAPER, 1));
  Double("first");
  setenv("ANOTHER", "1", 1);
  Double("second");
  Print(waitpid(-1, nullptr, WNOHANG));
}

static std::array<std::int64_t, 4> Holdings() {
  std::ifstream maps("/proc/self/maps");
  std::int64_t mapped = 0;
  for (std::string line; std::getline(maps, line);) {
    mapped += line.find("infini-rt") != std::string::npos ||
              line.find("libplugin") != std::string::npos;
  }
  return {static_cast<std::int64_t>(Matches("/proc/self/fd/*").size()),
          static_cast<std::int64_t>(Threads()), mapped,
#if __GLIBC_PREREQ(2, 33)
          static_cast<std::int64_t>(mallinfo2().uordblks)};
#else
          mallinfo().uordblks};
#endif
}

// Prints how much the numbers of files, threads and mappings have grown since
// the start. Then prints how much the allocated bytes have grown since turn
// 100, because the C library keeps some memory during the first turns.
SCENARIO(unload) {
  const auto use = [&](int turns, const char* note) {
    for (int turn = 0; turn < turns; ++turn) {
      void* plugin = dlopen(arguments[0].c_str(), RTLD_NOW);
      const auto call = reinterpret_cast<bool (*)(float*, const char*)>(
          dlsym(plugin, "Double"));
      alignas(16) float x[32] = {1};
      MUST(!call(x, note) || !call(x, "embedded") || x[0] != 4);
      MUST(dlclose(plugin));
    }
    // /proc still lists a thread for a short time after the thread is joined.
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    return Holdings();
  };
  // A sanitizer starts its own thread when the program first starts a thread.
  std::thread([] {}).join();
  const auto start = use(0, "");
  const auto warm = use(100, "a note that is too long for a short string");
  const auto end = use(std::stoi(arguments[1]),
                       "a note that is too long for a short string");
  Print(end[0] - start[0], end[1] - start[1], end[2] - start[2],
        end[3] - warm[3]);
}

SCENARIO(moving) {
  for (const char* note : {"first", "second"}) {
    MUST(chdir("below"));
    Double(note);
  }
}

int main(int count, char** words) { return RunScenario(count, words); }
