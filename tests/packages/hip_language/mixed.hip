// Includes our headers and HIP's headers in one source file.
#include <hip/hip_runtime.h>
#include <infini/jit.h>

using Runtime = infini::rt::runtime::Runtime<infini::jit::kDevice>;

__global__ void Clear(float* values) { values[threadIdx.x] = 0; }

hipError_t ClearAndWait(float* values, Runtime::Stream stream) {
  Clear<<<1, 64, 0, stream>>>(values);
  return Runtime::StreamSynchronize(stream);
}
