// Shows how a library specialises its own templates for each device. The device
// and data types come from infini::rt.
#ifndef OPERATORS_SRC_CASTER_H_
#define OPERATORS_SRC_CASTER_H_

#include <operators/operators.h>

#include <type_traits>

namespace operators {

// Converts a float to one of a device's floating-point types.
template <Device::Type kDev>
struct Caster {
  template <typename T>
  static T Cast(float value) {
    return T(value);
  }
};

template <>
struct Caster<Device::Type::kCpu> {
  template <typename T>
  static T Cast(float value) {
    if constexpr (std::is_same_v<T, float>) {
      return value;
    } else {
      return T::FromFloat(value);
    }
  }
};

// DTK is the toolkit for Hygon's DCUs. If the installed DTK does not have a
// 16-bit float type, T is the CPU's type, which needs the CPU's conversion.
template <>
struct Caster<Device::Type::kHygon> {
  template <typename T>
  static T Cast(float value) {
    if constexpr (std::is_constructible_v<T, float>) {
      return T(value);
    } else {
      return Caster<Device::Type::kCpu>::Cast<T>(value);
    }
  }
};

}  // namespace operators

#endif  // OPERATORS_SRC_CASTER_H_
