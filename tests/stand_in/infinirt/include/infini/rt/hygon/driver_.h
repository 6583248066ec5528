#pragma once

#include <infini/rt/hygon/device_.h>

namespace infini::rt::driver {

template <Device::Type>
struct Driver;

template <>
struct Driver<Device::Type::kHygon> {
  static constexpr int kSuccess =
      77;  // Tells this Driver from a generated one.
};

}  // namespace infini::rt::driver
