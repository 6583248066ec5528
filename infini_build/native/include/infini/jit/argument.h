// The fields of a launcher's _args and _meta structs.
#ifndef INFINI_JIT_ARGUMENT_H_
#define INFINI_JIT_ARGUMENT_H_

#include <infini/jit/detail/convert.h>

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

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

  // Lets a grid callable compute with meta.BLOCK. Returns 0 if the constant is
  // not a number.
  operator std::int64_t() const {
    using detail::Kind;
    if (value_.kind == Kind::kFloat) {
      return static_cast<std::int64_t>(as_double());
    }
    return is_integer() ? static_cast<std::int64_t>(value_.bits) : 0;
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

  // Returns the number of items in a tuple, or 0 if the constant is not a
  // tuple.
  std::size_t size() const {
    return detail::IsTuple(value_.kind) ? detail::TupleSize(value_) : 0;
  }

  // Returns an item of a tuple. If there is no such item, the result is a
  // Constant that is not set.
  Constant operator[](std::size_t index) const {
    return index < size() ? Constant(detail::PlainItem(value_, index))
                          : Constant();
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
