#ifndef INFINI_RT_CPU_DRIVER_H_
#define INFINI_RT_CPU_DRIVER_H_

#include <infini/rt/cpu/device_.h>
#include <infini/rt/support/cpu_driver.h>

namespace infini::rt::driver {

template <Device::Type kDev>
struct Driver;

template <>
struct Driver<Device::Type::kCpu> : support::CpuDriver {
  static constexpr Device::Type kDeviceType = Device::Type::kCpu;
  static constexpr bool Validate() { return DeviceEnabled<kDeviceType>::value; }
};

}  // namespace infini::rt::driver

#endif  // INFINI_RT_CPU_DRIVER_H_
