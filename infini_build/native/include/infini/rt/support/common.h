// The types that every device shares.
#ifndef INFINI_RT_SUPPORT_COMMON_H_
#define INFINI_RT_SUPPORT_COMMON_H_

#include <infini/rt/support/enumerators.h>
#include <infini/rt/support/float_formats.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

namespace infini::rt {

class Device {
 public:
  // NOLINTNEXTLINE(performance-enum-size): InfiniRT's is an int.
  enum class Type { INFINI_RT_DEVICE_TYPES, kCount };

  constexpr Device() = default;
  constexpr Device(Type type, int index = 0) : type_(type), index_(index) {}

  // Returns Type::kCount if no device has this name.
  static constexpr Type TypeFromString(std::string_view name) {
    std::size_t number = 0;
    while (number < kTypes && kNames[number] != name) ++number;
    return static_cast<Type>(number);
  }

  static constexpr std::string_view StringFromType(Type type) {
    const auto number = static_cast<std::size_t>(type);
    return number < kTypes ? kNames[number] : "unknown";
  }

  constexpr const Type& type() const { return type_; }
  constexpr const int& index() const { return index_; }

  std::string ToString() const {
    return std::string(StringFromType(type_)) + ':' + std::to_string(index_);
  }

  friend constexpr bool operator==(const Device& a, const Device& b) {
    return a.type_ == b.type_ && a.index_ == b.index_;
  }
  friend constexpr bool operator!=(const Device& a, const Device& b) {
    return !(a == b);
  }

 private:
  static constexpr auto kTypes = static_cast<std::size_t>(Type::kCount);
  static constexpr std::string_view kNames[kTypes] = {INFINI_RT_DEVICE_NAMES};

  Type type_ = Type::kCpu;
  int index_ = 0;
};

// True once <infini/rt/DEVICE/device_.h> is included.
template <Device::Type kDev>
struct DeviceEnabled : std::false_type {};

enum class DataType : std::int8_t { INFINI_RT_DATA_TYPES };

struct Float16 {
  std::uint16_t bits;

  static Float16 FromFloat(float value) {
    return {support::Float16Format::Narrow(value)};
  }
  float ToFloat() const { return support::Float16Format::Widen(bits); }
};

struct BFloat16 {
  std::uint16_t bits;

  static BFloat16 FromFloat(float value) {
    return {support::BFloat16Format::Narrow(support::WidenFloat(value))};
  }
  float ToFloat() const { return support::BFloat16Format::Widen(bits); }
};

// <infini/rt/DEVICE/data_type_.h> adds the device's two half types.
template <Device::Type kDev, DataType kType>
struct TypeMap;

template <Device::Type kDev, DataType kType>
using TypeMapType = typename TypeMap<kDev, kType>::type;

#define INFINI_RT_MAP_TYPE(name, cpp_type) \
  template <Device::Type kDev>             \
  struct TypeMap<kDev, DataType::name> {   \
    using type = cpp_type;                 \
  }
INFINI_RT_MAP_TYPE(kInt8, std::int8_t);
INFINI_RT_MAP_TYPE(kInt16, std::int16_t);
INFINI_RT_MAP_TYPE(kInt32, std::int32_t);
INFINI_RT_MAP_TYPE(kInt64, std::int64_t);
INFINI_RT_MAP_TYPE(kUInt8, std::uint8_t);
INFINI_RT_MAP_TYPE(kUInt16, std::uint16_t);
INFINI_RT_MAP_TYPE(kUInt32, std::uint32_t);
INFINI_RT_MAP_TYPE(kUInt64, std::uint64_t);
INFINI_RT_MAP_TYPE(kFloat32, float);
INFINI_RT_MAP_TYPE(kFloat64, double);
#undef INFINI_RT_MAP_TYPE

template <Device::Type kDev, typename T>
constexpr bool IsFP16 =
    std::is_same_v<T, TypeMapType<kDev, DataType::kFloat16>>;

template <Device::Type kDev, typename T>
constexpr bool IsBFloat16 =
    std::is_same_v<T, TypeMapType<kDev, DataType::kBFloat16>>;

namespace runtime {

template <Device::Type kDev>
struct Runtime;

}  // namespace runtime

namespace support {

// This constant is false when Runtime<kCpu> and its streams come from an
// installed InfiniRT.
constexpr bool kOwnsCpuStreams = true;

}  // namespace support
}  // namespace infini::rt

namespace std {

template <>
struct hash<infini::rt::Device> {
  size_t operator()(const infini::rt::Device& device) const noexcept {
    return (static_cast<size_t>(device.index()) << 8U) +
           static_cast<size_t>(device.type());
  }
};

}  // namespace std

#endif  // INFINI_RT_SUPPORT_COMMON_H_
