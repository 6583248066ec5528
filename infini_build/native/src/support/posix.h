// Small helpers for system calls.
#ifndef INFINI_JIT_SRC_SUPPORT_POSIX_H_
#define INFINI_JIT_SRC_SUPPORT_POSIX_H_

#include <fcntl.h>
#include <infini/jit/detail/attributes.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <string>
#include <string_view>
#include <system_error>
#include <thread>
#include <utility>

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

class File {
 public:
  explicit File(int descriptor = -1) : descriptor_(descriptor) {}
  File(File&& other) noexcept
      : descriptor_(std::exchange(other.descriptor_, -1)) {}
  File& operator=(File&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~File() {
    if (valid()) close(descriptor_);
  }

  // Moves a descriptor above the standard streams. If the program has closed
  // those streams, its output would otherwise go into our file.
  static File MovedUp(int descriptor, int lowest = STDERR_FILENO + 1) {
    File original(descriptor);
    if (descriptor < 0 || descriptor >= lowest) return original;
    return File(fcntl(descriptor, F_DUPFD_CLOEXEC, lowest));
  }

  // Does not block, even if the path is a named pipe.
  static File Open(const std::string& path, int flags, mode_t mode = 0) {
    return MovedUp(open(path.c_str(), flags | O_CLOEXEC | O_NONBLOCK, mode));
  }

  // Gives up ownership of the descriptor, and leaves it open.
  void Release() { descriptor_ = -1; }

  bool valid() const { return descriptor_ >= 0; }
  int get() const { return descriptor_; }

  // Returns the file's content from `offset`, or as much of it as could be
  // read.
  std::string ReadAll(off_t offset = 0) const {
    std::string data;
    char buffer[16384];
    for (;;) {
      const ssize_t count = pread(descriptor_, buffer, sizeof(buffer),
                                  offset + static_cast<off_t>(data.size()));
      if (count < 0 && errno == EINTR) continue;
      if (count <= 0) return data;
      data.append(buffer, static_cast<std::size_t>(count));
    }
  }

  // WriteAll and Close return an errno value.
  int WriteAll(std::string_view data) const {
    while (!data.empty()) {
      const ssize_t written = write(descriptor_, data.data(), data.size());
      if (written < 0 && errno != EINTR) return errno;
      if (written > 0) data.remove_prefix(static_cast<std::size_t>(written));
    }
    return 0;
  }
  int Close() { return close(std::exchange(descriptor_, -1)) == 0 ? 0 : errno; }

  // Uses a POSIX lock, which ends with its process, is not inherited by a
  // child, and works on NFS. Returns false if another process still holds the
  // lock after the time `patience`.
  bool Lock(std::chrono::seconds patience) const {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    struct flock whole{};
    whole.l_type = F_WRLCK;
    while (fcntl(descriptor_, F_SETLK, &whole) != 0) {
      if (errno != EAGAIN && errno != EACCES && errno != EINTR) break;
      if (std::chrono::steady_clock::now() > deadline) return false;
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return true;
  }

 private:
  int descriptor_;
};

// Returns true if an errno value means that the system is temporarily short of
// a resource.
inline bool IsShortage(int number) {
  return number == EMFILE || number == ENFILE || number == ENOMEM ||
         number == EAGAIN || number == ENOSPC;
}

// While this guard exists, no signal handler runs on this thread.
class NoSignals {
 public:
  NoSignals() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous_);
  }
  NoSignals(const NoSignals&) = delete;
  NoSignals& operator=(const NoSignals&) = delete;
  ~NoSignals() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

 private:
  sigset_t previous_{};
};

inline std::string ErrorText(int number) {
  return std::generic_category().message(number);
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_SUPPORT_POSIX_H_
