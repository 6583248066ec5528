// Turns any accepted C++ value into a Value.
#ifndef INFINI_JIT_DETAIL_CONVERT_H_
#define INFINI_JIT_DETAIL_CONVERT_H_

#include <infini/jit/detail/tuple.h>
#include <infini/jit/detail/value.h>
#include <infini/jit/device.h>
#include <infini/jit/tensor_descriptor.h>
#include <infini/jit/tensor_traits.h>
#include <infini/jit/types.h>
#include <infini/rt/support/float_formats.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

namespace infini::jit {
inline namespace INFINI_JIT_ABI {
class Argument;
class Constant;
}  // namespace INFINI_JIT_ABI
}  // namespace infini::jit

namespace infini::jit::detail {
inline namespace INFINI_JIT_ABI {

// NOLINTBEGIN(google-readability-casting): there is no cast.
template <typename T, rt::DataType kType>
constexpr bool kIsHalf =
    std::is_same_v<T, rt::TypeMapType<rt::Device::Type::kCpu, kType>> ||
    std::is_same_v<T, rt::TypeMapType<kDevice, kType>>;
// NOLINTEND(google-readability-casting)

template <typename Qualified>
constexpr DType ElementType() {
  using T = std::remove_cv_t<Qualified>;
  if constexpr (std::is_same_v<T, bool>) {
    return DType::kBool;
  } else if constexpr (std::is_integral_v<T>) {
    constexpr int kOrder = __builtin_ctz(sizeof(T));
    // Plain char is signed only on some hosts, but kernels always see it as i8.
    constexpr bool kSigned = std::is_signed_v<T> || std::is_same_v<T, char>;
    constexpr auto kFirst = kSigned ? DType::kInt8 : DType::kUInt8;
    return kOrder > 3 ? kNoDType
                      : static_cast<DType>(static_cast<int>(kFirst) + kOrder);
  } else {
    return std::is_same_v<T, float>              ? DType::kFloat32
           : std::is_same_v<T, double>           ? DType::kFloat64
           : kIsHalf<T, rt::DataType::kFloat16>  ? DType::kFloat16
           : kIsHalf<T, rt::DataType::kBFloat16> ? DType::kBFloat16
                                                 : kNoDType;
  }
}

template <typename T>
constexpr bool kIsOptional = false;
template <typename T>
constexpr bool kIsOptional<std::optional<T>> = true;

template <typename T, typename = void>
constexpr bool kHasTraits = false;
template <typename T>
constexpr bool kHasTraits<T, std::void_t<decltype(TensorTraits<T>::ToPointer(
                                 std::declval<const T&>()))>> = true;

// True for our TensorView, for InfiniRT's, and for any other type that converts
// to a TensorView.
template <typename T, typename = void>
constexpr bool kIsTensorView = false;
template <typename T>
constexpr bool
    kIsTensorView<T, std::void_t<decltype(static_cast<const void*>(
                                     std::declval<const T&>().data())),
                                 decltype(std::declval<const T&>().strides()),
                                 decltype(std::declval<const T&>().dtype())>> =
        std::is_same_v<std::decay_t<decltype(std::declval<const T&>().dtype())>,
                       rt::DataType>;

// Only a class can be a tensor, so that TensorTraits cannot change the meaning
// of a built-in type.
template <typename T>
constexpr bool IsTensor() {
  using Tensor = std::remove_cv_t<std::remove_pointer_t<T>>;
  if constexpr (std::is_class_v<Tensor>) {
    return kHasTraits<Tensor> || kIsTensorView<Tensor>;
  }
  return false;
}

// Returns the Kind of a T. `kConstant` is true for a tl.constexpr parameter.
template <typename T, bool kConstant>
constexpr Kind KindOf();

template <typename Qualified, bool kConstant>
constexpr bool IsItem() {
  using T = std::remove_cv_t<std::remove_reference_t<Qualified>>;
  return std::is_same_v<T, Constant> ||
         (std::is_same_v<T, Argument> && !kConstant) ||
         KindOf<T, kConstant>() != Kind::kRefused;
}

template <typename... Items>
struct TupleOf : std::true_type {
  template <bool kConstant>
  static constexpr bool kValid = (IsItem<Items, kConstant>() && ...);
};

template <typename T>
struct AsTuple : std::false_type {};
template <typename... Items>
struct AsTuple<std::tuple<Items...>> : TupleOf<Items...> {};
template <typename First, typename Second>
struct AsTuple<std::pair<First, Second>> : TupleOf<First, Second> {};
template <typename Item, std::size_t kSize>
struct AsTuple<std::array<Item, kSize>> : TupleOf<Item> {};

template <typename T, bool kConstant>
constexpr Kind KindOf() {
  using Decayed = std::decay_t<T>;
  if constexpr (kIsOptional<T>) {
    return KindOf<typename T::value_type, kConstant>();
  } else if constexpr (std::is_null_pointer_v<T> ||
                       std::is_same_v<T, std::nullopt_t>) {
    return Kind::kNone;
  } else if constexpr (std::is_same_v<T, bool>) {
    return Kind::kBool;
  } else if constexpr (std::is_same_v<T, DType> ||
                       std::is_same_v<T, rt::DataType>) {
    return kConstant ? Kind::kDType : Kind::kRefused;
  } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    return sizeof(T) <= 8 ? Kind::kInt : Kind::kRefused;
  } else if constexpr (std::is_same_v<T, Int64>) {
    return Kind::kInt64;
  } else if constexpr (std::is_floating_point_v<T>) {
    return Kind::kFloat;
  } else if constexpr (AsTuple<T>::value && (kConstant || !IsTensor<T>())) {
    if (!AsTuple<T>::template kValid<kConstant>) return Kind::kRefused;
    return kConstant ? Kind::kConstantTuple : Kind::kArgumentTuple;
  } else if constexpr (kConstant) {
    return std::is_convertible_v<const T&, std::string_view> ? Kind::kString
                                                             : Kind::kRefused;
  } else if constexpr (IsTensor<T>()) {
    return Kind::kPointer;
  } else if constexpr (std::is_pointer_v<Decayed>) {
    constexpr bool kLiteral =
        std::is_array_v<T> && std::is_same_v<std::remove_extent_t<T>, char>;
    constexpr auto kElement = ElementType<std::remove_pointer_t<Decayed>>();
    return !kLiteral && kElement != kNoDType ? Kind::kPointer : Kind::kRefused;
  } else if constexpr (std::is_same_v<T, TensorDescriptor>) {
    return Kind::kDescriptor;
  } else {
    return std::is_same_v<T, Pointer> ? Kind::kPointer : Kind::kRefused;
  }
}

// This function is hidden. Otherwise GCC would give its static variable a
// unique symbol, which prevents dlclose from unloading the library.
template <bool kConstant, typename T>
INFINI_JIT_HIDDEN Value TupleToValue(const T& tuple);

INFINI_JIT_INLINE Value PointerToValue(const Pointer& pointer) {
  if (pointer.is_none()) return {Kind::kNone};
  if (pointer.dtype() >= kNoDType) return {Kind::kRefused};
  const std::size_t span = pointer.bytes() <= kSpanMask ? pointer.bytes() : 0;
  return {Kind::kPointer, reinterpret_cast<std::uintptr_t>(pointer.address()),
          pointer.dtype(), span | (pointer.is_strided() ? kStrided : 0)};
}

template <typename View>
INFINI_JIT_INLINE Value ViewToValue(const View& view) {
  const auto dtype = static_cast<DType>(view.dtype());
  if (dtype >= kNoDType) return {Kind::kRefused};
  const auto& strides = view.strides();
  auto stride = std::begin(strides);
  std::size_t count = 1;
  std::size_t last = 0;
  bool forward = true;
  bool repeats = false;
  for (const auto size : view.shape()) {
    const auto step = static_cast<std::ptrdiff_t>(*stride++);
    count *= static_cast<std::size_t>(size);
    last += (static_cast<std::size_t>(size) - 1) * step;
    forward = forward && (step >= 0 || size == 1);
    repeats = repeats || (step == 0 && size != 1);
  }
  const void* data = view.data();
  Value value{Kind::kPointer, reinterpret_cast<std::uintptr_t>(data), dtype,
              kEmpty};
  if (count == 0) return value;

  const rt::Device device(view.device());
  const std::size_t place = device.type() == rt::Device::Type::kCpu ? kHost
                            : device.type() == kDevice
                                ? (kFirstCard + device.index()) & 0xFFF
                                : kOtherKindOfCard;
  value.bytes = (forward ? ((last + 1) * SizeOf(dtype)) & kSpanMask : 0) |
                (repeats || last + 1 != count ? kStrided : 0) |
                (place << kPlaceShift);
  return value;
}

template <bool kConstant, typename T>
INFINI_JIT_INLINE Value ToValue([[maybe_unused]] const T& value) {
  constexpr Kind kKind = KindOf<T, kConstant>();
  if constexpr (kKind == Kind::kNone || kKind == Kind::kRefused) {
    return {kKind};
  } else if constexpr (kIsOptional<T>) {
    return value ? ToValue<kConstant>(*value) : Value{Kind::kNone};
  } else if constexpr (!kConstant && IsTensor<T>()) {
    if constexpr (std::is_pointer_v<T>) {
      return value != nullptr ? ToValue<false>(*value) : Value{Kind::kNone};
    } else if constexpr (!kHasTraits<T>) {
      return ViewToValue(value);
    } else {
      static_assert(noexcept(TensorTraits<T>::ToPointer(value)),
                    "TensorTraits<T>::ToPointer must be noexcept, because a "
                    "launcher never throws. Add noexcept to its declaration.");
      return PointerToValue(TensorTraits<T>::ToPointer(value));
    }
  } else if constexpr (std::is_same_v<T, Pointer>) {
    return PointerToValue(value);
  } else if constexpr (kKind == Kind::kPointer) {
    const auto address = reinterpret_cast<std::uintptr_t>(value);
    return {address != 0 ? kKind : Kind::kNone, address,
            ElementType<std::remove_pointer_t<std::decay_t<T>>>()};
  } else if constexpr (kKind == Kind::kDescriptor) {
    return {kKind, reinterpret_cast<std::uintptr_t>(&value)};
  } else if constexpr (IsTuple(kKind)) {
    return TupleToValue<kConstant>(value);
  } else if constexpr (kKind == Kind::kString) {
    if constexpr (std::is_pointer_v<T>) {
      if (value == nullptr) return {Kind::kNone};
    }
    return Intern(value);
  } else if constexpr (kKind == Kind::kDType) {
    const auto number = static_cast<std::uint8_t>(value);
    return {number < kDTypeCount ? kKind : Kind::kRefused, number};
  } else if constexpr (std::is_enum_v<T>) {
    return ToValue<kConstant>(static_cast<std::underlying_type_t<T>>(value));
  } else if constexpr (kKind == Kind::kInt64) {
    return {kConstant ? Kind::kInt : kKind,
            static_cast<std::uint64_t>(value.value)};
  } else if constexpr (std::is_same_v<T, float>) {
    return ToValue<kConstant>(rt::support::WidenFloat(value));
  } else if constexpr (kKind == Kind::kFloat) {
    return {kKind,
            rt::support::BitCast<std::uint64_t>(static_cast<double>(value))};
  } else {
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): an int8_t is a number.
    const auto bits = static_cast<std::uint64_t>(value);
    return {std::is_unsigned_v<T> && bits > INT64_MAX ? Kind::kHugeInt : kKind,
            bits};
  }
}

template <bool kConstant, typename T>
Value ItemToValue(const T& item) {
  if constexpr (std::is_same_v<T, Constant> && !kConstant) {
    return {Kind::kConstantItem,
            reinterpret_cast<std::uintptr_t>(&Unwrap(item))};
  } else if constexpr (std::is_same_v<T, Constant> ||
                       std::is_same_v<T, Argument>) {
    return Unwrap(item);
  } else {
    return ToValue<kConstant>(item);
  }
}

template <typename T>
Value ArgumentItem(const void* tuple, std::size_t index) {
  Value found;
  std::apply(
      [&](const auto&... items) {
        static_cast<void>(
            ((index-- == 0 && (found = ItemToValue<false>(items), true)) ||
             ...));
      },
      *static_cast<const T*>(tuple));
  return found;
}

template <bool kConstant, typename T>
Value TupleToValue(const T& tuple) {
  if constexpr (kConstant) {
    return std::apply(
        [](const auto&... items) {
          return ConstantTuple(ItemToValue<true>(items)...);
        },
        tuple);
  } else {
    static constexpr TupleType kType{std::tuple_size_v<T>, ArgumentItem<T>};
    return {Kind::kArgumentTuple, reinterpret_cast<std::uintptr_t>(&tuple),
            kNoDType, reinterpret_cast<std::uintptr_t>(&kType)};
  }
}

}  // namespace INFINI_JIT_ABI
}  // namespace infini::jit::detail

#endif  // INFINI_JIT_DETAIL_CONVERT_H_
