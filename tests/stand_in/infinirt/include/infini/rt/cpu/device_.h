#pragma once

#include <infini/rt/detail/types.h>

template <>
struct infini::rt::DeviceEnabled<infini::rt::Device::Type::kCpu>
    : std::true_type {};
