// Guards that prevent a thread's own settings from affecting our work.
#ifndef INFINI_RT_SUPPORT_THREAD_STATE_H_
#define INFINI_RT_SUPPORT_THREAD_STATE_H_

#include <infini/rt/support/version.h>
#include <pthread.h>

#include <cfenv>
#include <cstdint>

#pragma GCC visibility push(hidden)
namespace infini::rt::support {
inline namespace INFINI_RT_SUPPORT_VERSION {

// Thread cancellation unwinds the stack, which aborts the program in a noexcept
// function. While this guard exists, a cancellation request is delayed.
class NoCancellation {
 public:
  NoCancellation() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state_); }
  NoCancellation(const NoCancellation&) = delete;
  NoCancellation& operator=(const NoCancellation&) = delete;
  ~NoCancellation() { pthread_setcancelstate(state_, &state_); }

 private:
  int state_ = 0;
};

// While this guard exists, arithmetic rounds to nearest, keeps subnormal
// numbers and does not trap. Linking with -ffast-math changes the mode for a
// whole program.
class DefaultFloatMode {
 public:
  DefaultFloatMode() : mode_(Read()) {
    if (mode_ == kDefault) return;
    // On x86, the C library reads the rounding mode from a different register.
    rounding_ = std::fegetround();
    std::fesetround(FE_TONEAREST);
    Write(kDefault);
  }
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;
  ~DefaultFloatMode() {
    if (mode_ == kDefault) return;
    std::fesetround(rounding_);
    Write(mode_);
  }

 private:
#if defined(__x86_64__)
  static constexpr std::uint32_t kDefault = 0x1F80;
  static std::uint32_t Read() {
    std::uint32_t mode = 0;
    __asm__ volatile("stmxcsr %0" : "=m"(mode));
    return mode & 0xFFC0;
  }
  static void Write(std::uint32_t mode) {
    __asm__ volatile("ldmxcsr %0" : : "m"(mode) : "memory");
  }
#elif defined(__aarch64__)
  static constexpr std::uint32_t kDefault = 0;
  static std::uint32_t Read() {
    std::uint64_t mode = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return static_cast<std::uint32_t>(mode);
  }
  static void Write(std::uint64_t mode) {
    __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory");
  }
#else
  static constexpr std::uint32_t kDefault = FE_TONEAREST;
  static std::uint32_t Read() { return std::fegetround(); }
  static void Write(std::uint32_t /*mode*/) {}
#endif

  std::uint32_t mode_;
  int rounding_ = FE_TONEAREST;
};

}  // namespace INFINI_RT_SUPPORT_VERSION
}  // namespace infini::rt::support
#pragma GCC visibility pop

#endif  // INFINI_RT_SUPPORT_THREAD_STATE_H_
