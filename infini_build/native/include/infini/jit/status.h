#ifndef INFINI_JIT_STATUS_H_
#define INFINI_JIT_STATUS_H_

#include <infini/jit/detail/attributes.h>

#include <cstdint>
#include <string>
#include <utility>

namespace infini::jit {
inline namespace INFINI_JIT_ABI {

enum class StatusCode : std::uint8_t {
  kOk = 0,
  // An argument or the grid is not valid.
  kInvalidArgument = 1,
  // No variant fits the call, and a new variant cannot be compiled.
  kNoVariant = 2,
  // The compiler ran, but it did not produce a variant.
  kCompileFailed = 3,
  // The launch exceeds a limit, such as the number of threads or the memory.
  kOutOfResources = 4,
  // There is no device, or a call to its driver failed.
  kDeviceError = 5,
  // The launch needs a feature that this device does not support.
  kUnsupported = 6,
  // An INFINI_JIT_ environment variable or the kernel cache cannot be used.
  kBadEnvironment = 7,
  // The call needs autotuning to choose a config, but tuning cannot run here.
  kUntuned = 8,
};

// The result of a launch. The layout of a Status depends on the ABI of
// std::string, which compiler flags can change. So a Status is never passed to
// or from the compiled runtime. Its functions are always inlined, so that the
// linker cannot use a copy from a file that has other flags.
class [[nodiscard]] Status {
 public:
  INFINI_JIT_INLINE Status() = default;
  INFINI_JIT_INLINE Status(StatusCode code, std::string message)
      : code_(code), message_(std::move(message)) {}
  INFINI_JIT_INLINE Status(const Status&) = default;
  INFINI_JIT_INLINE Status(Status&&) = default;
  INFINI_JIT_INLINE Status& operator=(const Status&) = default;
  INFINI_JIT_INLINE Status& operator=(Status&&) = default;
  INFINI_JIT_INLINE ~Status() = default;

  INFINI_JIT_INLINE bool ok() const { return code_ == StatusCode::kOk; }
  INFINI_JIT_INLINE StatusCode code() const { return code_; }
  // The message is empty when ok() is true.
  INFINI_JIT_INLINE const std::string& message() const { return message_; }

 private:
  StatusCode code_ = StatusCode::kOk;
  std::string message_;
};

}  // namespace INFINI_JIT_ABI
}  // namespace infini::jit

#endif  // INFINI_JIT_STATUS_H_
