#pragma once

#include <cstdint>
#include <type_traits>

namespace infini::rt {

// clang-format off
struct Device {
  enum class Type { kCpu, kNvidia, kCambricon, kAscend, kMetax, kMoore, kIluvatar, kHygon, kCount };
  Type type() const { return kind; }
  int index() const { return 0; }
  Type kind;
};
enum class DataType : std::int8_t {
  kInt8, kInt16, kInt32, kInt64, kUInt8, kUInt16, kUInt32, kUInt64,
  kFloat16, kBFloat16, kFloat32, kFloat64,
};
struct Float16 { std::uint16_t bits; };
struct BFloat16 { std::uint16_t bits; };
template <Device::Type> struct DeviceEnabled : std::false_type {};
template <Device::Type, DataType> struct TypeMap;
template <Device::Type kDev, DataType kType> using TypeMapType = typename TypeMap<kDev, kType>::type;
namespace runtime { template <Device::Type> struct Runtime; }
// clang-format on

}  // namespace infini::rt
