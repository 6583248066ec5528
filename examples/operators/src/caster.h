// The library's own specialisations. The types that they use are the runtime's.
#ifndef OPERATORS_SRC_CASTER_H_
#define OPERATORS_SRC_CASTER_H_

#include <operators/operators.h>

#include <type_traits>

namespace operators {

// Makes one of a device's floating-point types from a float.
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

// Where a DTK lacks a half type, the CPU's stands for it.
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
