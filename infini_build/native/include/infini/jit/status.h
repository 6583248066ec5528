#ifndef INFINI_JIT_STATUS_H_
#define INFINI_JIT_STATUS_H_

#include <cstdint>
#include <string>
#include <utility>

namespace infini::jit {

enum class StatusCode : std::uint8_t {
  kOk = 0,
  kInvalidArgument = 1,  // An argument or the grid cannot be used.
  kNoVariant = 2,        // No variant fits, and none can be compiled.
  kCompileFailed = 3,    // The compiler ran, and gave no variant.
  kOutOfResources = 4,   // Too many threads, or too little memory of some kind.
  kDeviceError = 5,      // There is no device, or its driver refused a call.
  kUnsupported = 6,      // This device cannot launch the kernel that way.
  kBadEnvironment = 7,   // An INFINI_JIT_ variable or the cache is unusable.
  kUntuned = 8,          // A config must be chosen, and cannot be here.
};

class [[nodiscard]] Status {
 public:
  Status() = default;
  Status(StatusCode code, std::string message)
      : code_(code), message_(std::move(message)) {}

  bool ok() const { return code_ == StatusCode::kOk; }
  StatusCode code() const { return code_; }
  // Empty when ok().
  const std::string& message() const { return message_; }

 private:
  StatusCode code_ = StatusCode::kOk;
  std::string message_;
};

}  // namespace infini::jit

#endif  // INFINI_JIT_STATUS_H_
