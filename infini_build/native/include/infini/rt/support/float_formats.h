// Conversions to and from the floating-point formats that C++17 does not have.
// CPU kernels also compile this file, so it includes almost no headers.
#ifndef INFINI_RT_SUPPORT_FLOAT_FORMATS_H_
#define INFINI_RT_SUPPORT_FLOAT_FORMATS_H_

#include <stdint.h>

namespace infini::rt::support {

template <typename To, typename From>
inline To BitCast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  __builtin_memcpy(static_cast<void*>(&to), &from, sizeof(To));
  return to;
}

// Converts a subnormal float by hand, because a program that is linked with
// -ffast-math treats it as zero.
__attribute__((always_inline)) inline double WidenFloat(float number) {
  const auto bits = BitCast<uint32_t>(number);
  const uint32_t magnitude = bits & 0x7FFFFFFF;
  if (__builtin_expect(magnitude - 1 >= (1U << 23) - 1, 1)) return number;
  const auto smallest = BitCast<double>(uint64_t{1023 - 149} << 52);
  return magnitude * (bits == magnitude ? smallest : -smallest);
}

// Says which bit patterns of a format are not finite numbers.
enum class Specials : uint8_t {
  kIeee,               // The top exponent: infinities and NaNs.
  kNanIsAllOnes,       // One NaN of each sign, and no infinity.
  kNanIsNegativeZero,  // One NaN, and no infinity.
  kNone,
};

enum class Rounding : uint8_t { kNearestEven, kTowardZero };

template <typename BitsType, int kExponent, int kMantissa, int kBias,
          Specials kSpecials>
struct FloatFormat {
  using Bits = BitsType;

  static constexpr uint32_t kSign = 1U << (kExponent + kMantissa);
  static constexpr uint32_t kInfinity = kSign - (1U << kMantissa);
  static constexpr uint32_t kLargest =
      kSpecials == Specials::kIeee           ? kInfinity - 1
      : kSpecials == Specials::kNanIsAllOnes ? kSign - 2
                                             : kSign - 1;
  static constexpr uint32_t kNan =
      kSpecials == Specials::kNanIsNegativeZero ? kSign : kSign - 1;

  static float Widen(Bits bits) {
    if constexpr (kExponent == 8) {
      return BitCast<float>(uint32_t{bits} << (23 - kMantissa));
    } else {
      constexpr float kSmallest = 1.0F / (1 << (kBias + kMantissa - 1));
      const uint32_t magnitude = bits & (kSign - 1);
      uint32_t wide = (magnitude << (23 - kMantissa)) + ((127 - kBias) << 23);
      if (magnitude < (1U << kMantissa)) {
        wide = BitCast<uint32_t>(
            static_cast<float>(static_cast<int32_t>(magnitude)) * kSmallest);
      }
      if (magnitude > kLargest ||
          (kSpecials == Specials::kNanIsNegativeZero && bits == kNan)) {
        wide = magnitude == kInfinity ? 0x7F800000U : 0x7FC00000U;
      }
      return BitCast<float>(wide | ((bits & kSign) != 0 ? 0x80000000U : 0U));
    }
  }

  // One-byte formats saturate at their largest value, as they do on GPUs. The
  // other formats overflow to infinity.
  static Bits Narrow(double value, Rounding rounding = Rounding::kNearestEven) {
    const auto wide = BitCast<uint64_t>(value);
    const uint64_t absolute = wide & ~(uint64_t{1} << 63);
    constexpr uint64_t kWideInfinity = uint64_t{0x7FF} << 52;
    if (absolute > kWideInfinity) return static_cast<Bits>(kNan);

    const int exponent = static_cast<int>(absolute >> 52) - 1023 + kBias;
    const int shift = 52 - kMantissa + (exponent < 1 ? 1 - exponent : 0);
    uint64_t magnitude = 0;
    if (shift < 64) {
      constexpr uint64_t kOne = uint64_t{1} << 52;
      uint64_t digits = (absolute & (kOne - 1)) | kOne;
      if (rounding == Rounding::kNearestEven) {
        digits += (uint64_t{1} << (shift - 1)) - 1 + ((digits >> shift) & 1);
      }
      // The leading digit, and any carry from rounding, add to the exponent.
      const auto base = static_cast<uint64_t>(exponent < 1 ? 0 : exponent - 1);
      magnitude = (base << kMantissa) + (digits >> shift);
    }
    if (magnitude > kLargest) {
      const bool overflows =
          sizeof(Bits) > 1 &&
          (rounding == Rounding::kNearestEven || absolute == kWideInfinity);
      magnitude = overflows ? kInfinity : kLargest;
    }
    if (kSpecials == Specials::kNanIsNegativeZero && magnitude == 0) return 0;
    return static_cast<Bits>(magnitude | (wide != absolute ? kSign : 0));
  }
};

using Float32Format = FloatFormat<uint32_t, 8, 23, 127, Specials::kIeee>;
using Float16Format = FloatFormat<uint16_t, 5, 10, 15, Specials::kIeee>;
using BFloat16Format = FloatFormat<uint16_t, 8, 7, 127, Specials::kIeee>;
using Float8E4M3Format = FloatFormat<uint8_t, 4, 3, 7, Specials::kNanIsAllOnes>;
using Float8E5M2Format = FloatFormat<uint8_t, 5, 2, 15, Specials::kIeee>;
using Float8E4M3FnuzFormat =
    FloatFormat<uint8_t, 4, 3, 8, Specials::kNanIsNegativeZero>;
using Float8E5M2FnuzFormat =
    FloatFormat<uint8_t, 5, 2, 16, Specials::kNanIsNegativeZero>;
using Float8E4B15Format = FloatFormat<uint8_t, 4, 3, 15, Specials::kNone>;

}  // namespace infini::rt::support

#endif  // INFINI_RT_SUPPORT_FLOAT_FORMATS_H_
