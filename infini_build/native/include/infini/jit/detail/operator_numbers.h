// Python's arithmetic, for an operator's generated source. An operation throws
// if Python would raise an exception, or would need more than 64 bits.
#ifndef INFINI_JIT_DETAIL_OPERATOR_NUMBERS_H_
#define INFINI_JIT_DETAIL_OPERATOR_NUMBERS_H_

#include <infini/jit/status.h>
#include <infini/rt/support/float_formats.h>

#include <cmath>
#include <cstdint>

namespace infini::jit::detail::INFINI_JIT_RUNTIME::operators {

// Ends the call with an error.
[[noreturn]] INFINI_JIT_HIDDEN void Stop(StatusCode code,
                                         const std::string& message);
[[noreturn]] INFINI_JIT_HIDDEN void Overflow();

struct Int {
  constexpr Int(std::int64_t number) : value(number) {}

  std::int64_t value;
};

inline Int operator+(Int a, Int b) {
  if (__builtin_add_overflow(a.value, b.value, &a.value)) Overflow();
  return a;
}
inline Int operator-(Int a, Int b) {
  if (__builtin_sub_overflow(a.value, b.value, &a.value)) Overflow();
  return a;
}
inline Int operator*(Int a, Int b) {
  if (__builtin_mul_overflow(a.value, b.value, &a.value)) Overflow();
  return a;
}
inline Int operator&(Int a, Int b) { return a.value & b.value; }
inline Int operator|(Int a, Int b) { return a.value | b.value; }
inline Int operator^(Int a, Int b) { return a.value ^ b.value; }
inline bool operator==(Int a, Int b) { return a.value == b.value; }
inline bool operator!=(Int a, Int b) { return a.value != b.value; }
inline bool operator<=(Int a, Int b) { return a.value <= b.value; }
inline bool operator>(Int a, Int b) { return a.value > b.value; }

inline Int FloorDiv(Int a, Int b) {
  if (b == 0) Overflow();
  if (b == -1) return 0 - a;
  const std::int64_t rest = a.value % b.value;
  return (a.value / b.value) - (rest != 0 && (rest ^ b.value) < 0 ? 1 : 0);
}
inline Int Mod(Int a, Int b) {
  if (b == 0) Overflow();
  const std::int64_t rest = b == -1 ? 0 : a.value % b.value;
  return rest != 0 && (rest ^ b.value) < 0 ? rest + b.value : rest;
}
// The generated code has checked that no shift or exponent is negative.
inline Int ShiftRight(Int a, Int b) {
  return a.value >> (b <= 63 ? b.value : 63);
}
inline Int Power(Int base, Int exponent) {
  Int result = 1;
  for (std::int64_t rest = exponent.value; rest != 0; rest /= 2) {
    if (rest % 2 == 1) result = result * base;
    if (rest > 1) base = base * base;
  }
  return result;
}
inline Int Min(Int a, Int b) { return a <= b ? a : b; }
inline Int Max(Int a, Int b) { return a <= b ? b : a; }
inline Int BitLength(Int a) {
  const std::uint64_t size =
      a > 0 ? a.value : -static_cast<std::uint64_t>(a.value);
  return size == 0 ? 0 : 64 - __builtin_clzll(size);
}
// As Triton's function, it returns 0 for a number that is not positive.
inline Int NextPowerOf2(Int a) {
  return a <= 0 ? 0 : ShiftRight(INT64_MAX, 63 - BitLength(a - 1)) + 1;
}

inline double Float(Int a) { return static_cast<double>(a.value); }
inline Int Truncate(double a) {
  if (!(a >= -0x1p63 && a < 0x1p63)) Overflow();
  return static_cast<std::int64_t>(a);
}
inline Int Bits(double a) { return rt::support::BitCast<std::int64_t>(a); }
// For the result of a function that raises an exception in Python instead of
// returning an infinity or a NaN.
inline double Finite(double a) {
  if (!std::isfinite(a)) Overflow();
  return a;
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME::operators

#endif  // INFINI_JIT_DETAIL_OPERATOR_NUMBERS_H_
