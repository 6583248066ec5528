// The fields of a launcher's _args and _meta structs.
#ifndef INFINI_JIT_ARGUMENT_H_
#define INFINI_JIT_ARGUMENT_H_

#include <infini/jit/detail/convert.h>

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace infini::jit::detail {
inline namespace INFINI_JIT_ABI {

// Set when a Constant is read as something that it is not. A launch then does
// not trust the result of its grid callable.
INFINI_JIT_HIDDEN inline thread_local bool constant_misread = false;

}  // namespace INFINI_JIT_ABI
}  // namespace infini::jit::detail

namespace infini::jit {
inline namespace INFINI_JIT_ABI {

// The value of an ordinary kernel parameter.
class Argument {
 public:
  Argument() = default;
  explicit constexpr Argument(detail::Value value) : value_(value) {}

  template <typename T>
  INFINI_JIT_INLINE Argument(const T& value)
      : value_(detail::ToValue<false>(value)) {
    static_assert(
        detail::KindOf<T, false>() != detail::Kind::kRefused,
        "this argument must be a number, a bool, a pointer to numbers or null, "
        "or a tuple of these. Wrap a void* in infini::jit::Pointer. For your "
        "own tensor type, specialise infini::jit::TensorTraits.");
  }

  // An Argument stores only the address of a descriptor or a tuple. So the
  // descriptor or the tuple must be a variable that outlives the launch.
  template <typename T,
            typename = std::enable_if_t<detail::KindOf<T, false>() ==
                                        detail::Kind::kArgumentTuple>>
  Argument(const T&& temporary) = delete;
  Argument(const TensorDescriptor&& temporary) = delete;
  Argument(const std::optional<TensorDescriptor>&& temporary) = delete;

 private:
  friend constexpr const detail::Value& Unwrap(const Argument& argument) {
    return argument.value_;
  }

  detail::Value value_;
};

// The value of a tl.constexpr parameter or of an option. A Constant copies a
// string, so the string does not need to outlive the Constant.
class Constant {
 public:
  Constant() = default;
  explicit constexpr Constant(detail::Value value) : value_(value) {}

  template <typename T>
  INFINI_JIT_INLINE Constant(const T& value)
      : value_(detail::ToValue<true>(value)) {
    static_assert(detail::KindOf<T, true>() != detail::Kind::kRefused,
                  "this argument is a tl.constexpr or an option, so it must be "
                  "a number, a bool, a string, an infini::jit::DType or "
                  "nullptr, or a tuple of these.");
  }

  // Lets a grid callable compute with meta.BLOCK.
  operator std::int64_t() const {
    if (is_integer()) return static_cast<std::int64_t>(value_.bits);
    if (value_.kind == detail::Kind::kFloat) {
      const auto number = rt::support::BitCast<double>(value_.bits);
      const auto whole = static_cast<std::int64_t>(
          -0x1p62 < number && number < 0x1p62 ? number : 0);
      if (static_cast<double>(whole) == number) return whole;
    }
    detail::constant_misread = true;
    return 1;  // The caller may divide by it.
  }

  // The truth value in Python.
  explicit operator bool() const {
    using detail::Kind;
    if (value_.kind == Kind::kNone) return false;
    if (value_.kind == Kind::kString) return !as_string().empty();
    if (detail::IsTuple(value_.kind)) return size() != 0;
    return value_.kind == Kind::kDType || as_double() != 0;
  }

  // As in Python, a bool is an integer.
  bool is_integer() const {
    using detail::Kind;
    return value_.kind == Kind::kInt || value_.kind == Kind::kBool ||
           value_.kind == Kind::kHugeInt;
  }

  // Returns true if the constant has this kind and this value.
  bool is(const Constant& other) const {
    return value_.kind == other.value_.kind && value_.bits == other.value_.bits;
  }

  double as_double() const {
    return value_.kind == detail::Kind::kFloat
               ? rt::support::BitCast<double>(value_.bits)
               : static_cast<double>(static_cast<std::int64_t>(*this));
  }

  // Returns an empty string if the constant is not a string.
  INFINI_JIT_INLINE std::string_view as_string() const {
    if (value_.kind != detail::Kind::kString) return {};
    return detail::TextOf(value_.bits);
  }

  // Returns the number of items in a tuple.
  std::size_t size() const {
    if (detail::IsTuple(value_.kind)) return detail::TupleSize(value_);
    detail::constant_misread = true;
    return 0;
  }

  // Returns an item of a tuple.
  Constant operator[](std::size_t index) const {
    if (index < size()) return Constant(detail::PlainItem(value_, index));
    detail::constant_misread = true;
    return {};
  }

 private:
  friend constexpr const detail::Value& Unwrap(const Constant& constant) {
    return constant.value_;
  }

  detail::Value value_;
};

}  // namespace INFINI_JIT_ABI
}  // namespace infini::jit

#endif  // INFINI_JIT_ARGUMENT_H_
