#include <kernels/peek.h>

#include <cstdint>
#include <iostream>
#include <optional>

#include "dltensor.h"

namespace {

float out = 9;

void Show(const char* name, const infini::jit::Status& status) {
  std::cout << name << ' ';
  (status.ok() ? std::cout << out : std::cout << status.message()) << '\n';
  out = 9;
}

template <typename T>
void Peek(const char* name, const T& x, bool filled = true) {
  Show(name, tensors::peek({1}, nullptr, x, &out, filled));
}

DLTensor Tensor(void* data, DLDataType dtype, std::uint64_t offset = 0) {
  DLTensor tensor{};
  tensor.data = data;
  tensor.dtype = dtype;
  tensor.byte_offset = offset;
  return tensor;
}

}  // namespace

int main() {
  constexpr DLDataType kFloat{kDLFloat, 32, 1};
  float floats[] = {1.5, 2.5};
  std::int16_t small = -7;
  const DLTensor x = Tensor(floats, kFloat);
  Peek("value", x);
  Peek("pointer", &x);
  Peek("optional", std::optional(x));

  tensors::peek_args args;
  args.x = x;
  args.out = &out;
  args.filled = true;
  Show("named", tensors::peek({1}, nullptr, args));

  Peek("offset", Tensor(floats, kFloat, sizeof(float)));
  Peek("int16", Tensor(&small, {kDLInt, 16, 1}));
  Peek("empty", Tensor(nullptr, kFloat), false);
  Peek("null", static_cast<DLTensor*>(nullptr));
  Peek("nullopt", std::optional<DLTensor>());
  Peek("complex", Tensor(floats, {kDLComplex, 64, 1}));
  Peek("vector", Tensor(floats, {kDLFloat, 32, 2}));
}
