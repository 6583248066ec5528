#pragma once

#include <cuda_runtime.h>
#include <infini/rt/hygon/device_.h>

// This Runtime has no DeviceGetAttribute, and no attribute constants.
template <>
struct infini::rt::runtime::Runtime<infini::rt::Device::Type::kHygon> {
  static cudaError_t Malloc(float** pointer, size_t bytes) {
    return cudaMalloc(pointer, bytes);
  }
};
