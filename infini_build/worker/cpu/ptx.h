// The helpers that translated inline assembly uses. A register is an unsigned
// integer.
#ifndef INFINI_WORKER_CPU_PTX_H_
#define INFINI_WORKER_CPU_PTX_H_

#include "prelude.h"

namespace ptx {

using F6E2M3 = Narrow<FloatFormat<uint8_t, 2, 3, 1, Specials::kNone>>;
using F6E3M2 = Narrow<FloatFormat<uint8_t, 3, 2, 3, Specials::kNone>>;

// The low bits of a register.
template <typename T, typename Register>
T As(Register bits) {
  return BitCast<T>(static_cast<Word<T>>(bits));
}

// Integers.

// prmt: each nibble of `choices` picks one of eight bytes, or that byte's sign.
inline uint32_t Permute(uint32_t low, uint32_t high, uint32_t choices) {
  const uint64_t bytes = (uint64_t{high} << 32) | low;
  uint32_t result = 0;
#pragma GCC unroll 4
  for (int i = 0; i < 4; ++i) {
    const uint32_t choice = choices >> (4 * i);
    uint32_t byte = (bytes >> (8 * (choice & 7))) & 0xFF;
    if ((choice & 8) != 0) byte = byte < 0x80 ? 0 : 0xFF;
    result |= byte << (8 * i);
  }
  return result;
}

// lop3: bit 4a + 2b + c of `table` is the result for those three bits.
inline uint32_t LookUp(uint32_t a, uint32_t b, uint32_t c, uint32_t table) {
  uint32_t result = 0;
#pragma GCC unroll 8
  for (int i = 0; i < 8; ++i) {
    if (((table >> i) & 1) == 0) continue;
    result |= ((i & 4) != 0 ? a : ~a) & ((i & 2) != 0 ? b : ~b) &
              ((i & 1) != 0 ? c : ~c);
  }
  return result;
}

template <typename T>
Word<T> LowOnes(uint32_t count) {
  return ~ShiftLeft(~Word<T>{}, count);
}

template <typename T>
T ExtractField(T value, uint8_t start, uint8_t length) {
  if (length == 0) return 0;
  const Word<T> mask = LowOnes<T>(length);
  const bool negative =
      kIsSigned<T> && (ShiftRight(value, start + length - 1U) & 1) != 0;
  return (ShiftRight(value, start) & mask) | (negative ? ~mask : 0);
}

template <typename T>
T InsertField(T field, T value, uint8_t start, uint8_t length) {
  const T mask = ShiftLeft(LowOnes<T>(length), start);
  return (value & ~mask) | (ShiftLeft(field, start) & mask);
}

template <typename T>
T HighProduct(T a, T b) {
  // A negative factor is sign-extended, so this works for signed and unsigned
  // T.
  using Wide = unsigned __int128;
  return (static_cast<Wide>(a) * static_cast<Wide>(b)) >> (8 * sizeof(T));
}

template <typename T>
T Clamp(__int128 value) {
  const __int128 most = LowOnes<uint64_t>((8 * sizeof(T)) - kIsSigned<T>);
  const __int128 least = kIsSigned<T> ? -most - 1 : 0;
  if (value < least) return least;
  return value > most ? most : value;
}

// Floating point.

using Exact = long double;  // NOLINT(google-runtime-float): checked below.
static_assert(__LDBL_MANT_DIG__ >= 64, "It must hold every 64-bit integer.");

// Narrow formats are computed as double, in which their products are exact.
template <typename T>
auto Wide(T value) {
  if constexpr (sizeof(T) >= sizeof(float)) {
    return value;
  } else {
    return static_cast<double>(Real(value));
  }
}

// A card produces only one bit pattern for a float NaN, and the assembly may
// use those bits.
template <typename T, typename From>
T Nearest(From value) {
  if constexpr (sizeof(T) == sizeof(float)) {
    if (value != value) return BitCast<T>(0x7FFFFFFF);
  }
  return Round<T>(value);
}

// Rounds in one of fenv.h's directions.
template <typename T>
T Toward(int direction, Exact exact) {
  const T nearest = Nearest<T>(exact);
  const Exact found = Real(nearest);
  if (found == exact || exact != exact) return nearest;
  const int outward = exact < 0 ? FE_DOWNWARD : FE_UPWARD;
  const int is_outside = __builtin_fabsl(found) > __builtin_fabsl(exact);
  return As<T>(BitsOf(nearest) + (direction == outward) - is_outside);
}

// Rounds away from zero if adding `random` to the discarded bits causes a
// carry.
template <typename T, int kRandomBits>
T Stochastic(float value, uint32_t random) {
  const T inner = Truncate<T>(value);
  const double step =
      Wide(As<T>(inner.bits | 1)) - Wide(As<T>(inner.bits & ~1));
  const double cut = (value - Wide(inner)) / step * (1 << kRandomBits);
  const uint32_t needed = (1 << kRandomBits) - (random % (1 << kRandomBits));
  return As<T>(inner.bits + (cut >= needed));
}

inline uint32_t ToTf32(float value) {
  constexpr uint32_t kCut = (1 << 13) - 1;
  if (value != value) return 0x7FFFFFFF & ~kCut;
  return (BitCast<uint32_t>(value) + (kCut / 2) + 1) & ~kCut;
}

template <typename T>
T Finite(T value) {
  return As<T>(value.bits - (__builtin_isinf(Real(value)) != 0));
}

// .ftz: a subnormal number becomes a zero of its sign.
template <typename T>
T Flush(T value) {
  constexpr auto kSign = Word<T>{1} << ((8 * sizeof(T)) - 1);
  const auto bits = BitCast<Word<T>>(value);
  const auto exponent = BitCast<Word<T>>(Round<T>(__builtin_inff()));
  return (bits & exponent) == 0 ? As<T>(bits & kSign) : value;
}

template <typename T>
T Relu(T value) {
  return value <= 0 ? 0 : value;
}

template <typename T>
T UnitInterval(T value) {
  return value > 0 ? Minimum<T>(value, 1) : 0;
}

// For narrow formats. An inexact sum is rounded to an odd value, so that
// rounding it again gives the same result as rounding the exact sum.
inline double NarrowFma(double a, double b, double c) {
  const double product = a * b;
  const double sum = product + c;
  const double part = sum - product;
  const double lost = (product - (sum - part)) + (c - part);
  if (lost == 0 || lost != lost || (BitsOf(sum) & 1) != 0) return sum;
  return __builtin_nextafter(sum, lost * __builtin_inf());
}

// Unlike Triton's own minimum and maximum, these put -0 below +0.
template <bool kMaximum, bool kPassNan, typename T>
T Extreme(T a, T b) {
  if (a == b) return (__builtin_signbit(a) != 0) == kMaximum ? b : a;
  if (kPassNan) return kMaximum ? Maximum(a, b) : Minimum(a, b);
  return kMaximum ? MaxNumber(a, b) : MinNumber(a, b);
}

template <bool kMaximum, bool kPassNan, typename T>
T ExtremeMagnitude(T a, T b) {
  const T found =
      Extreme<kMaximum, kPassNan, T>(__builtin_fabs(a), __builtin_fabs(b));
  const bool alike = (__builtin_signbit(a) != 0) == (__builtin_signbit(b) != 0);
  return alike ? found : -found;
}

// div.approx multiplies by a reciprocal, which is 0 for the largest divisors.
inline float ApproximateQuotient(float a, float b) {
  return __builtin_fabsf(b) > 0x1p126F ? a * __builtin_copysignf(0, b) : a / b;
}

}  // namespace ptx

#endif  // INFINI_WORKER_CPU_PTX_H_
