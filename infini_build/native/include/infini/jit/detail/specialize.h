// Triton's specialisation rules, which say how a value affects the choice of
// variant.
#ifndef INFINI_JIT_DETAIL_SPECIALIZE_H_
#define INFINI_JIT_DETAIL_SPECIALIZE_H_

#include <infini/jit/detail/value.h>
#include <infini/rt/support/float_formats.h>

#include <cstdint>

namespace infini::jit::detail {
inline namespace INFINI_JIT_ABI {

enum RuleFlag : std::uint8_t {
  kAligns = 1,        // Multiples of 16 get a hint.
  kFoldsOne = 2,      // The integer 1 becomes a constant.
  kAlignsFalse = 4,   // False counts as a multiple of 16.
  kBoundsRange = 8,   // A buffer below 2 GB gets a hint.
  kPointerType = 16,  // The annotation is a pointer to `type`.
};

// How the build's Triton treats one parameter. The build gets the rule from
// Triton itself, so no table of Triton versions is needed here.
struct Rule {
  unsigned flags = 0;
  DType type = kNoDType;  // From the annotation.

  constexpr bool Has(RuleFlag flag) const { return (flags & flag) != 0; }
};

// An argument's byte in a launch key. It is either a DType combined with these
// bits, or one of the special values below the bits.
enum Code : std::uint8_t {
  kCodeTypeMask = 0x1F,
  kCodePointer = 0x20,
  kCodeAligned = 0x40,
  kCodeOneOrBounded = 0x80,  // An integer is 1; a pointer's buffer is < 2 GB.
  kCodeNone = kDTypeCount,
  kCodeDescriptor,
  kCodeTuple,
  // No variant has these codes. So an invalid call finds no variant, and the
  // slow path reports the error.
  kCodeUnset,
  kCodeWrongKind,
  kCodeOutOfRange,
};

// A constant's byte is its Kind. The runtime looks for these codes in every
// byte, so no Kind may be equal to one of them.
static_assert(static_cast<int>(Kind::kConstantItem) < kCodeDescriptor &&
              kCodeOutOfRange <= kCodeTypeMask);

struct Specialized {
  std::uint8_t code;
  std::uint64_t bits = 0;  // What the kernel receives, in the low bytes.
};

constexpr bool IsInteger(DType type) { return type <= DType::kUInt64; }

constexpr bool IsFloat(DType type) {
  return type >= DType::kFloat16 && type <= DType::kFloat64;
}

constexpr bool Accepts(Rule rule, Kind kind) {
  if (kind == Kind::kRefused) return false;
  if (rule.type == kNoDType) return true;
  if (kind == Kind::kDescriptor || kind == Kind::kArgumentTuple) return false;
  const bool address = kind == Kind::kPointer || kind == Kind::kNone;
  if (address || rule.Has(kPointerType)) {
    return address && rule.Has(kPointerType);
  }
  return kind != Kind::kFloat || IsFloat(rule.type);
}

constexpr std::uint8_t MakeCode(DType type, bool aligned = false,
                                bool one_or_bounded = false,
                                bool pointer = false) {
  return static_cast<std::uint8_t>(
      static_cast<int>(type) | (aligned ? kCodeAligned : 0) |
      (one_or_bounded ? kCodeOneOrBounded : 0) | (pointer ? kCodePointer : 0));
}

INFINI_JIT_INLINE bool Fits(const Value& value, DType type) {
  if (type == DType::kBool) return value.bits <= 1;
  if (value.kind == Kind::kHugeInt) return type == DType::kUInt64;
  const int width = 8 * SizeOf(type);
  const auto number = static_cast<std::int64_t>(value.bits);
  if (type >= DType::kUInt8) {
    return number >= 0 && (width == 64 || (number >> width) == 0);
  }
  const std::int64_t excess = number >> (width - 1);
  return excess == 0 || excess == -1;
}

// Tests bits instead of comparing floats, because the caller may be compiled or
// linked with -ffast-math.
INFINI_JIT_INLINE Specialized SpecializeFloat(double number, DType type) {
  using rt::support::BitCast;
  const auto wide = BitCast<std::uint64_t>(number);
  if (type == DType::kFloat64) return {MakeCode(type), wide};
  const std::uint64_t exponent = (wide << 1) >> 53;
  if (type == DType::kFloat16) {
    using Format = rt::support::Float16Format;
    const std::uint16_t half = Format::Narrow(number);
    const bool overflows =
        (half & ~Format::kSign) == Format::kInfinity && exponent != 0x7FF;
    return {overflows ? std::uint8_t{kCodeOutOfRange} : MakeCode(type), half};
  }
  // These exponents give a subnormal float.
  const bool tiny = exponent - (1023 - 150) < 24;
  const auto single = __builtin_expect(tiny, 0)
                          ? rt::support::Float32Format::Narrow(number)
                          : BitCast<std::uint32_t>(static_cast<float>(number));
  // Triton's launcher truncates to bfloat16; it does not round.
  return {MakeCode(type), type == DType::kBFloat16 ? single >> 16 : single};
}

INFINI_JIT_INLINE Specialized SpecializeInteger(const Value& value, Rule rule) {
  DType type = rule.type;
  if (type == kNoDType) {
    type = value.kind == Kind::kBool      ? DType::kBool
           : value.kind == Kind::kHugeInt ? DType::kUInt64
           : value.kind == Kind::kInt && Fits(value, DType::kInt32)
               ? DType::kInt32
               : DType::kInt64;
  } else if (!Fits(value, type)) {
    return {kCodeOutOfRange};
  }
  const bool boolean = value.kind == Kind::kBool || type == DType::kBool;
  const bool aligns = rule.Has(boolean ? kAlignsFalse : kAligns);
  const bool folds =
      rule.Has(kFoldsOne) && !boolean && value.kind == Kind::kInt;
  // Written as arithmetic, because plain comparisons compile to two branches
  // for each argument.
  const std::uint64_t aligned = aligns ? ((value.bits % 16) - 1) >> 63 : 0;
  const std::uint64_t one = folds && value.bits == 1 ? 1 : 0;
  return {static_cast<std::uint8_t>(MakeCode(type) + (aligned * kCodeAligned) +
                                    (one * kCodeOneOrBounded)),
          value.bits};
}

INFINI_JIT_INLINE Specialized Specialize(const Value& value, Rule rule) {
  if (value.kind == Kind::kUnset) return {kCodeUnset};
  if (!Accepts(rule, value.kind)) return {kCodeWrongKind};
  if (value.kind == Kind::kDescriptor) return {kCodeDescriptor, value.bits};
  if (value.kind == Kind::kArgumentTuple) return {kCodeTuple, value.bits};
  const bool annotated = rule.type != kNoDType;
  if (value.kind == Kind::kNone) {
    return {annotated ? MakeCode(rule.type, false, false, true)
                      : std::uint8_t{kCodeNone}};
  }
  if (value.kind == Kind::kPointer) {
    const bool aligned = rule.Has(kAligns) && value.bits % 16 == 0;
    // The hint is computed even if the rule ignores it, because a recording may
    // be used for another device.
    const bool bounded = (value.bytes & kSpanMask) - 1 < INT32_MAX;
    return {
        MakeCode(annotated ? rule.type : value.element, aligned, bounded, true),
        value.bits};
  }
  if (value.kind == Kind::kFloat) {
    return SpecializeFloat(rt::support::BitCast<double>(value.bits),
                           annotated ? rule.type : DType::kFloat32);
  }
  if (IsFloat(rule.type)) {
    return SpecializeFloat(
        value.kind == Kind::kHugeInt
            ? static_cast<double>(value.bits)
            : static_cast<double>(static_cast<std::int64_t>(value.bits)),
        rule.type);
  }
  return SpecializeInteger(value, rule);
}

// A heuristic can return any kind of value.
INFINI_JIT_INLINE Specialized SpecializeComputed(const Value& value,
                                                 Rule rule) {
  if (value.kind > Kind::kBool) return {kCodeWrongKind};
  return Specialize(value, rule);
}

}  // namespace INFINI_JIT_ABI
}  // namespace infini::jit::detail

#endif  // INFINI_JIT_DETAIL_SPECIALIZE_H_
