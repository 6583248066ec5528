#pragma once

#include <infini/rt/cpu/device_.h>

template <>
struct infini::rt::runtime::Runtime<infini::rt::Device::Type::kCpu> {
  using Stream = void*;
};
