#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <infini/rt/hygon/device_.h>

namespace infini::rt {

template <>
struct TypeMap<Device::Type::kHygon, DataType::kFloat16> {
  using type = half;
};

template <>
struct TypeMap<Device::Type::kHygon, DataType::kBFloat16> {
  using type = __nv_bfloat16;
};

}  // namespace infini::rt
