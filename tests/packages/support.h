// Helpers that the test programs share. The programs print what happened, and
// the Python tests check that output.
#ifndef TESTS_PACKAGES_SUPPORT_H_
#define TESTS_PACKAGES_SUPPORT_H_

#include <glob.h>
#include <infini/jit.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <string>
#include <vector>

using Runtime = infini::rt::runtime::Runtime<infini::jit::kDevice>;

// Exits if `call` returns a value other than 0. Use it for calls that are not
// under test.
#define MUST(call)                                                         \
  if (const auto error = static_cast<int>(call)) {                         \
    std::fprintf(stderr, "line %d: %s gave %d\n", __LINE__, #call, error); \
    std::exit(3);                                                          \
  }

template <typename T>
class Buffer {
 public:
  explicit Buffer(const std::vector<T>& values) : size_(values.size()) {
    MUST(Runtime::Malloc(&data_, size_ * sizeof(T)));
    MUST(Runtime::Memcpy(data_, values.data(), size_ * sizeof(T),
                         Runtime::kMemcpyHostToDevice));
  }
  Buffer(size_t size, T value) : Buffer(std::vector<T>(size, value)) {}
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { static_cast<void>(Runtime::Free(data_)); }

  T* get() const { return data_; }

  std::vector<T> Read() const {
    std::vector<T> values(size_);
    MUST(Runtime::DeviceSynchronize());
    MUST(Runtime::Memcpy(values.data(), data_, size_ * sizeof(T),
                         Runtime::kMemcpyDeviceToHost));
    return values;
  }

 private:
  size_t size_;
  T* data_ = nullptr;
};

inline std::vector<float> Counting(size_t size) {
  std::vector<float> values(size);
  for (size_t i = 0; i < size; ++i) values[i] = static_cast<float>(i);
  return values;
}

// Prints the error of a failed Status, and prints nothing on success.
inline void Show(const infini::jit::Status& status) {
  if (status.ok()) return;
  std::printf("error %d: %s\n", static_cast<int>(status.code()),
              status.message().c_str());
}

template <typename... Numbers>
void Print(Numbers... numbers) {
  const char* separator = "";
  ((std::printf("%s%.17g", separator, static_cast<double>(numbers)),
    separator = " "),
   ...);
  std::printf("\n");
}

inline std::vector<std::string> Matches(const char* pattern) {
  glob_t found{};
  glob(pattern, 0, nullptr, &found);
  std::vector<std::string> paths(found.gl_pathv,
                                 found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

// Unlike glibc's allocator, the address sanitizer's allocator hangs in the
// child if another thread was inside the allocator at the time of the fork. So
// with that sanitizer, this function first waits until the other threads sleep.
inline pid_t Fork() {
#ifdef __SANITIZE_ADDRESS__
  for (int awake = 2; awake > 1; usleep(1000)) {
    awake = 0;
    for (const std::string& task : Matches("/proc/self/task/*/syscall")) {
      std::int64_t call = -1;
      std::ifstream(task) >> call;
      awake += call != SYS_futex;
    }
  }
#endif
  return fork();
}

inline void WaitForSuccess(pid_t child) {
  int status = -1;
  waitpid(child, &status, 0);
  MUST(status);
}

using Arguments = std::vector<std::string>;

inline auto& Scenarios() {
  static std::map<std::string, void (*)(const Arguments&)> scenarios;
  return scenarios;
}

#define SCENARIO(name)                                                     \
  static void Run_##name(const Arguments&);                                \
  static const bool kHas_##name = (Scenarios()[#name] = Run_##name, true); \
  static void Run_##name([[maybe_unused]] const Arguments& arguments)

// Runs the scenario that the first argument names.
inline int RunScenario(int count, char** words) {
  Scenarios().at(words[1])(Arguments(words + 2, words + count));
  return 0;
}

#endif  // TESTS_PACKAGES_SUPPORT_H_
