#pragma once

#include <infini/rt/hygon/device_.h>

namespace infini::rt::driver {

template <Device::Type>
struct Driver;

template <>
struct Driver<Device::Type::kHygon> {
  // This value distinguishes this Driver from the Driver that we generate.
  static constexpr int kSuccess = 77;
};

}  // namespace infini::rt::driver
