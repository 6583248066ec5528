#pragma once

#include <infini/rt/cpu/runtime_.h>

#include <vector>
#if __has_include(<infini/rt/hygon/runtime_.h>)
#include <infini/rt/hygon/runtime_.h>
#endif

namespace infini::rt {

int OnlyInInfiniRT();

// This layout differs from the layout of the TensorView that we generate.
struct TensorView {
  const std::vector<long>& strides() const { return steps; }
  const DataType& dtype() const { return type; }
  const void* data() const { return address; }
  std::vector<std::size_t> shape() const { return {3}; }
  const Device& device() const { return place; }

  std::vector<long> steps;
  DataType type;
  void* address;
  Device place;
};

}  // namespace infini::rt
