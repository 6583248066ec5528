// Python's arithmetic, for heuristics that were translated to C++. The usual
// case, two small integers, is inline. A Python exception is a Value of kind
// kError, and every operation on such a value returns an error too.
#ifndef INFINI_JIT_DETAIL_ARITHMETIC_H_
#define INFINI_JIT_DETAIL_ARITHMETIC_H_

#include <infini/jit/detail/value.h>

#include <cstdint>

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

// Does any operation on any values. An operation with one operand ignores `b`.
INFINI_JIT_HIDDEN __attribute__((const)) Value Calculate(Op op, Value a,
                                                         Value b) noexcept;

INFINI_JIT_INLINE Value Fail(const char* reason) {
  return {Kind::kError, reinterpret_cast<std::uintptr_t>(reason)};
}

INFINI_JIT_INLINE Value Integer(std::int64_t number) {
  return {Kind::kInt, static_cast<std::uint64_t>(number)};
}

INFINI_JIT_INLINE Value Boolean(bool holds) {
  return {Kind::kBool, static_cast<std::uint64_t>(holds)};
}

// In Python, an integer has no fixed width.
INFINI_JIT_INLINE Value Read(Value input) {
  if (input.kind == Kind::kInt64) input.kind = Kind::kInt;
  return input;
}

template <Op kOp>
INFINI_JIT_INLINE bool ApplyToSmall(std::int64_t x, std::int64_t y,
                                    Value* result) {
  std::int64_t number = 0;
  if constexpr (kOp == Op::kAdd) {
    if (__builtin_add_overflow(x, y, &number)) return false;
  } else if constexpr (kOp == Op::kSubtract) {
    if (__builtin_sub_overflow(x, y, &number)) return false;
  } else if constexpr (kOp == Op::kMultiply) {
    if (__builtin_mul_overflow(x, y, &number)) return false;
  } else if constexpr (kOp == Op::kFloorDivide || kOp == Op::kModulo) {
    // 32-bit division is faster than 64-bit division.
    if (((x | y) >> 32) != 0 || y == 0) return false;
    const auto a = static_cast<std::uint32_t>(x);
    const auto b = static_cast<std::uint32_t>(y);
    number = kOp == Op::kModulo ? a % b : a / b;
  } else if constexpr (kOp == Op::kAnd || kOp == Op::kOr) {
    number = kOp == Op::kAnd ? x & y : x | y;
  } else if constexpr (kOp == Op::kNextPowerOf2) {
    if (x < 2 || (x >> 62) != 0) return false;
    number = std::int64_t{1} << (64 - __builtin_clzll(x - 1));
  } else if constexpr (kOp >= Op::kLess && kOp <= Op::kEqual) {
    *result = Boolean(kOp == Op::kEqual  ? x == y
                      : kOp == Op::kLess ? x < y
                                         : x <= y);
    return true;
  } else {
    return false;
  }
  *result = Integer(number);
  return true;
}

template <Op kOp>
INFINI_JIT_INLINE Value Apply(const Value& a, const Value& b = Integer(0)) {
  Value result;
  if (__builtin_expect(a.kind == Kind::kInt && b.kind == Kind::kInt, 1) &&
      ApplyToSmall<kOp>(static_cast<std::int64_t>(a.bits),
                        static_cast<std::int64_t>(b.bits), &result)) {
    return result;
  }
  if (kOp == Op::kIs && b.kind == Kind::kNone && a.kind != Kind::kError) {
    return Boolean(a.kind == Kind::kNone);
  }
  if (kOp == Op::kNot && a.kind == Kind::kBool) return Boolean(a.bits == 0);
  if (kOp == Op::kDtype && a.kind == Kind::kPointer) {
    return {Kind::kDType, static_cast<std::uint64_t>(a.element) + kTorchDType};
  }
  if (kOp == Op::kGiven) return Boolean(a.bytes != kOmitted);
  if (kOp == Op::kEqual && a.kind == b.kind &&
      (a.kind == Kind::kDType || a.kind == Kind::kString)) {
    return Boolean(a.bits == b.bits);
  }
  return Calculate(kOp, a, b);
}

INFINI_JIT_INLINE Value Select(const Value& condition, const Value& a,
                               const Value& b) {
  const Value fails = Apply<Op::kNot>(condition);
  if (fails.kind == Kind::kError) return fails;
  if (fails.bits == 0) return a;
  return b;
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_DETAIL_ARITHMETIC_H_
