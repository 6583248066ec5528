#pragma once

#include <infini/rt/detail/types.h>

template <>
struct infini::rt::DeviceEnabled<infini::rt::Device::Type::kHygon>
    : std::true_type {};
