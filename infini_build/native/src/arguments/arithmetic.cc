#include <infini/jit/detail/arithmetic.h>
#include <infini/jit/detail/tuple.h>
#include <infini/rt/support/float_formats.h>
#include <infini/rt/support/thread_state.h>

#include <algorithm>
#include <cmath>
#include <string_view>

namespace infini::jit::detail::INFINI_JIT_RUNTIME {
namespace {

using rt::support::BitCast;

__extension__ using Wide = __int128;
__extension__ using Magnitude = unsigned __int128;

constexpr double kWideLimit = 0x1p127;

Value TooWide() { return Fail("a number needs more than 128 bits"); }
Value ByZero() { return Fail("ZeroDivisionError: division by zero"); }
Value OutOfDomain() { return Fail("ValueError: math domain error"); }
Value WrongType() {
  return Fail(
      "TypeError: an operation does not support the type of its operand (None, "
      "a string, a dtype, a tuple or a tensor)");
}

bool IsWhole(const Value& value) {
  return value.kind == Kind::kInt || value.kind == Kind::kHugeInt ||
         value.kind == Kind::kWideInt || value.kind == Kind::kBool;
}

bool IsNumber(const Value& value) {
  return IsWhole(value) || value.kind == Kind::kFloat;
}

Wide WholeOf(const Value& value) {
  if (value.kind == Kind::kInt) return static_cast<std::int64_t>(value.bits);
  const Magnitude high = value.kind == Kind::kWideInt ? value.bytes : 0;
  return static_cast<Wide>((high << 64) | value.bits);
}

double RealOf(const Value& value) {
  return value.kind == Kind::kFloat ? BitCast<double>(value.bits)
                                    : static_cast<double>(WholeOf(value));
}

Value Whole(Wide number) {
  const auto low = static_cast<std::uint64_t>(number);
  if (number == static_cast<std::int64_t>(low)) return {Kind::kInt, low};
  if (number == low) return {Kind::kHugeInt, low};
  return {Kind::kWideInt, low, kNoDType,
          static_cast<std::size_t>(number >> 64)};
}

Value Real(double number) {
  return {Kind::kFloat, BitCast<std::uint64_t>(number)};
}

Value Truncated(double number) {
  if (!std::isfinite(number)) {
    return Fail("an infinity or a NaN cannot be converted to an integer");
  }
  return number >= -kWideLimit && number < kWideLimit
             ? Whole(static_cast<Wide>(number))
             : TooWide();
}

Magnitude MagnitudeOf(Wide number) {
  const auto bits = static_cast<Magnitude>(number);
  return number < 0 ? 0 - bits : bits;
}

// Checks for overflow by hand, because Clang's builtin needs a library that GCC
// does not link.
Value Product(Wide x, Wide y) {
  const bool negative = (x < 0) != (y < 0);
  const Magnitude most = (Magnitude{1} << 127) - (negative ? 0 : 1);
  if (y != 0 && MagnitudeOf(x) > most / MagnitudeOf(y)) return TooWide();
  return Whole(x * y);
}

// Rounds once, as Python does. Converting each operand to double would round
// three times.
double Quotient(Wide x, Wide y) {
  const Magnitude divisor = MagnitudeOf(y);
  Magnitude digits = MagnitudeOf(x) / divisor;
  Magnitude rest = MagnitudeOf(x) % divisor;
  int exponent = 0;
  for (; rest != 0 && (digits >> 60) == 0; --exponent) {
    rest *= 2;
    digits = (digits * 2) + (rest >= divisor ? 1 : 0);
    rest %= divisor;
  }
  const double size =
      std::ldexp(static_cast<double>(digits | (rest != 0 ? 1 : 0)), exponent);
  return (x < 0) != (y < 0) ? -size : size;
}

Value OnReals(Op op, double x, double y) {
  const bool divides = op >= Op::kDivide && op <= Op::kModulo;
  if (divides ? y == 0
              : op == Op::kPower && x == 0 && y < 0 && !std::isinf(y)) {
    return ByZero();
  }
  const double rest = std::fmod(x, y);
  const bool wraps = rest != 0 && (rest < 0) != (y < 0);
  switch (op) {
    case Op::kAdd:
      return Real(x + y);
    case Op::kSubtract:
      return Real(x - y);
    case Op::kMultiply:
      return Real(x * y);
    case Op::kDivide:
      return Real(x / y);
    case Op::kModulo:
      return Real(rest == 0 ? std::copysign(0.0, y) : rest + (wraps ? y : 0));
    case Op::kFloorDivide: {
      const double whole = ((x - rest) / y) - (wraps ? 1 : 0);
      const double below = std::floor(whole);
      if (whole == 0) return Real(std::copysign(0.0, x / y));
      return Real(whole - below > 0.5 ? below + 1 : below);
    }
    case Op::kPower: {
      const double power = std::pow(x, y);
      const bool lost =
          std::isfinite(x) && std::isfinite(y) && !std::isfinite(power);
      return lost ? Fail("a power is too large, or is not a real number")
                  : Real(power);
    }
    default:
      return Fail("TypeError: a float is used where an integer is needed");
  }
}

Value WholePower(Wide base, Wide exponent) {
  if (exponent < 0) {
    return OnReals(Op::kPower, static_cast<double>(base),
                   static_cast<double>(exponent));
  }
  // Only the bases 0, 1 and -1 have higher powers that fit, and their powers
  // repeat.
  Value power = Integer(1);
  for (Wide i = std::min<Wide>(exponent, 128 + (exponent & 1)); i > 0; --i) {
    power = Product(WholeOf(power), base);
    if (power.kind == Kind::kError) break;
  }
  return power;
}

Value OnWholes(Op op, Wide x, Wide y) {
  if (op >= Op::kDivide && op <= Op::kModulo && y == 0) return ByZero();
  if ((op == Op::kShiftLeft || op == Op::kShiftRight) && y < 0) {
    return Fail("ValueError: negative shift count");
  }
  const Wide rest = y == 0 || y == -1 ? 0 : x % y;
  const bool wraps = rest != 0 && (rest < 0) != (y < 0);
  Wide sum = 0;
  switch (op) {
    case Op::kAdd:
      return __builtin_add_overflow(x, y, &sum) ? TooWide() : Whole(sum);
    case Op::kSubtract:
      return __builtin_sub_overflow(x, y, &sum) ? TooWide() : Whole(sum);
    case Op::kMultiply:
      return Product(x, y);
    case Op::kDivide:
      return Real(Quotient(x, y));
    case Op::kFloorDivide:
      return y == -1 ? Product(x, y) : Whole((x / y) - (wraps ? 1 : 0));
    case Op::kModulo:
      return Whole(wraps ? rest + y : rest);
    case Op::kPower:
      return WholePower(x, y);
    case Op::kShiftLeft:
      if (x == 0) return Integer(0);
      return y < 127 ? Product(x, Wide{1} << (y & 127)) : TooWide();
    case Op::kShiftRight:
      return Whole(x >> std::min<Wide>(y, 127));
    case Op::kAnd:
      return Whole(x & y);
    case Op::kOr:
      return Whole(x | y);
    default:
      return Whole(x ^ y);
  }
}

template <typename T>
Value Order(Op op, const T& x, const T& y) {
  return Boolean(op == Op::kLess          ? x < y
                 : op == Op::kLessOrEqual ? x <= y
                                          : x == y);
}

Value Compare(Op op, const Value& a, const Value& b) {
  if (op == Op::kEqual && IsTuple(a.kind) && IsTuple(b.kind)) {
    Value equal = Boolean(TupleSize(a) == TupleSize(b));
    for (std::size_t i = 0;
         i < TupleSize(a) && equal.kind == Kind::kBool && equal.bits != 0;
         ++i) {
      equal = Compare(op, PlainItem(a, i), PlainItem(b, i));
    }
    return equal;
  }
  if (IsNumber(a) && IsNumber(b)) {
    const double x = RealOf(a);
    const double y = RealOf(b);
    if (x != y || (!IsWhole(a) && !IsWhole(b))) return Order(op, x, y);
    // The numbers may differ, and still round to the same double.
    const Value i = IsWhole(a) ? a : Truncated(x);
    const Value j = IsWhole(b) ? b : Truncated(y);
    if (i.kind == Kind::kError || j.kind == Kind::kError) {
      return Order(op, IsWhole(a) ? 0 : 1, IsWhole(b) ? 0 : 1);
    }
    return Order(op, WholeOf(i), WholeOf(j));
  }
  if (a.kind == Kind::kString && b.kind == Kind::kString) {
    return Order(op, TextOf(a.bits), TextOf(b.bits));
  }
  const auto opaque = [](const Value& value) {
    return value.kind == Kind::kPointer || value.kind == Kind::kDescriptor ||
           value.kind == Kind::kDefault;
  };
  const bool none = a.kind == Kind::kNone || b.kind == Kind::kNone;
  if (op != Op::kEqual || ((opaque(a) || opaque(b)) && !none)) {
    return WrongType();
  }
  return Boolean(a.kind == b.kind && a.bits == b.bits);
}

Value Not(const Value& a) {
  if (IsNumber(a)) return Boolean(RealOf(a) == 0);
  if (IsTuple(a.kind)) return Boolean(TupleSize(a) == 0);
  if (a.kind == Kind::kString) {
    return Boolean(TextOf(a.bits).empty());
  }
  if (a.kind == Kind::kPointer || a.kind == Kind::kDefault) {
    return Fail("a tensor is used as a condition. Write `is not None` instead");
  }
  return Boolean(a.kind == Kind::kNone);
}

Value Contains(const Value& whole, const Value& part) {
  if (whole.kind == Kind::kString && part.kind == Kind::kString) {
    return Boolean(TextOf(whole.bits).find(TextOf(part.bits)) !=
                   std::string_view::npos);
  }
  if (!IsTuple(whole.kind)) return WrongType();
  for (std::size_t i = 0; i < TupleSize(whole); ++i) {
    const Value equal = Compare(Op::kEqual, PlainItem(whole, i), part);
    if (equal.kind == Kind::kError || equal.bits != 0) return equal;
  }
  return Boolean(false);
}

Value Item(const Value& tuple, const Value& index) {
  if (!IsTuple(tuple.kind) || !IsWhole(index)) return WrongType();
  const Wide size = TupleSize(tuple);
  const Wide place = WholeOf(index) + (WholeOf(index) < 0 ? size : 0);
  if (place < 0 || place >= size) {
    return Fail("IndexError: tuple index out of range");
  }
  return PlainItem(tuple, static_cast<std::size_t>(place));
}

Value TypeOf(const Value& value) {
  const auto number = [](PythonType type) {
    return Integer(static_cast<int>(type));
  };
  switch (value.kind) {
    case Kind::kNone:
      return number(PythonType::kNone);
    case Kind::kBool:
      return number(PythonType::kBool);
    case Kind::kFloat:
      return number(PythonType::kFloat);
    case Kind::kString:
      return number(PythonType::kStr);
    case Kind::kDType:
      return number(value.bits < kTorchDType ? PythonType::kDtype
                                             : PythonType::kTorchDtype);
    case Kind::kPointer:
      return number(PythonType::kTensor);
    case Kind::kDescriptor:
      return number(PythonType::kDescriptor);
    case Kind::kDefault:
      return Fail(
          "it reads the type of a default value that C++ cannot represent");
    default:
      return number(IsTuple(value.kind) ? PythonType::kTuple
                                        : PythonType::kInt);
  }
}

Value OnOneNumber(Op op, const Value& a) {
  const double real = RealOf(a);
  const bool whole = IsWhole(a);
  const Wide number = whole ? WholeOf(a) : 0;
  if (whole && (op == Op::kInt || (op >= Op::kRound && op <= Op::kFloor))) {
    return Whole(number);
  }
  switch (op) {
    case Op::kAbs:
      return whole ? Product(number, number < 0 ? -1 : 1)
                   : Real(std::fabs(real));
    case Op::kInt:
      return Truncated(real);
    case Op::kFloat:
      return Real(real);
    case Op::kRound:
      return Truncated(std::nearbyint(real));
    case Op::kCeil:
      return Truncated(std::ceil(real));
    case Op::kFloor:
      return Truncated(std::floor(real));
    case Op::kLog:
      return real <= 0 ? OutOfDomain() : Real(std::log(real));
    case Op::kLog2:
      return real <= 0 ? OutOfDomain() : Real(std::log2(real));
    case Op::kSqrt:
      return real < 0 ? OutOfDomain() : Real(std::sqrt(real));
    default:
      break;
  }
  if (!whole) return OnReals(op, real, real);
  if (op == Op::kBitLength) {
    int length = 0;
    for (Magnitude rest = MagnitudeOf(number); rest != 0; rest >>= 1) ++length;
    return Integer(length);
  }
  Wide below = 0;
  if (__builtin_sub_overflow(number, 1, &below)) return TooWide();
  for (int step = 1; step < 64; step *= 2) below |= below >> step;
  return OnWholes(Op::kAdd, below, 1);
}

// Not inlined, so that the compiler cannot move any arithmetic outside the
// DefaultFloatMode guard in Calculate.
__attribute__((noinline)) Value Evaluate(Op op, const Value& a,
                                         const Value& b) {
  if (a.kind == Kind::kError) return a;
  if (b.kind == Kind::kError) return b;
  switch (op) {
    case Op::kIs:
      return Boolean(a.kind == b.kind && a.bits == b.bits);
    case Op::kLess:
    case Op::kLessOrEqual:
    case Op::kEqual:
      return Compare(op, a, b);
    case Op::kNot:
      return Not(a);
    case Op::kDtype:
    case Op::kAddress:
      if (a.kind != Kind::kPointer) {
        return Fail("AttributeError: None or a number is used as a tensor");
      }
      if (op == Op::kAddress) return Whole(a.bits);
      return {Kind::kDType,
              static_cast<std::uint64_t>(a.element) + kTorchDType};
    case Op::kType:
      return TypeOf(a);
    case Op::kContains:
      return Contains(a, b);
    case Op::kItem:
      return Item(a, b);
    case Op::kLength:
      if (!IsTuple(a.kind)) {
        return Fail("len() is called on a value that is not a tuple");
      }
      return Integer(static_cast<std::int64_t>(TupleSize(a)));
    case Op::kItemSize:
      if (a.kind != Kind::kDType) return WrongType();
      return Integer(SizeOf(static_cast<DType>(a.bits % kTorchDType)));
    default:
      break;
  }
  if (!IsNumber(a) || !IsNumber(b)) return WrongType();
  if (op > Op::kNot) return OnOneNumber(op, a);
  if (!IsWhole(a) || !IsWhole(b)) return OnReals(op, RealOf(a), RealOf(b));
  const Value result = OnWholes(op, WholeOf(a), WholeOf(b));
  const bool logic =
      op >= Op::kAnd && a.kind == Kind::kBool && b.kind == a.kind;
  return logic ? Boolean(result.bits != 0) : result;
}

}  // namespace

INFINI_JIT_WEAK Value Calculate(Op op, Value a, Value b) noexcept {
  const rt::support::DefaultFloatMode as_in_python;
  return Evaluate(op, a, b);
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME
