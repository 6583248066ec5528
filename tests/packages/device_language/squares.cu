// Uses a CUDA kernel, Runtime and a launcher in one .cu file.
#include <kernels/put.h>

#include "../support.h"

__global__ void Square(float* values) {
  values[threadIdx.x] *= values[threadIdx.x];
}

int main() {
  float on_host = 0;
  Show(kernels::put({1}, nullptr, &on_host, 2.5));
  const Buffer<float> values(Counting(8));
  Square<<<1, 8>>>(values.get());
  Print(values.Read()[7], on_host);
}
