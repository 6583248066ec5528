// Small helpers over the system's calls.
#ifndef INFINI_JIT_SRC_POSIX_H_
#define INFINI_JIT_SRC_POSIX_H_

#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>
#include <utility>

namespace infini::jit::detail {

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

  bool valid() const { return descriptor_ >= 0; }
  int get() const { return descriptor_; }

  // All of it, or as much as could be read.
  std::string ReadAll() const {
    std::string data;
    char buffer[16384];
    for (;;) {
      const ssize_t count = pread(descriptor_, buffer, sizeof(buffer),
                                  static_cast<off_t>(data.size()));
      if (count < 0 && errno == EINTR) continue;
      if (count <= 0) return data;
      data.append(buffer, static_cast<std::size_t>(count));
    }
  }

 private:
  int descriptor_;
};

inline std::string ErrorText(int number) {
  return std::generic_category().message(number);
}

}  // namespace infini::jit::detail

#endif  // INFINI_JIT_SRC_POSIX_H_
