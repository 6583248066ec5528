// Replaces some functions of idle_driver.cc, to simulate NVIDIA's green
// contexts, per-thread streams and oversized shared memory. Prints what each
// launch uses.
#include <cuda.h>

#include <cstdio>

extern "C" {

// Every stream that is not null belongs to a green context.
int Green(void* stream, void** context) __asm__("cuStreamGetGreenCtx");
int Green(void* stream, void** context) { return *context = stream, 0; }

int cuLaunchKernel_ptsz() { return std::puts("kernel, per thread"), 0; }
int cuGraphLaunch_ptsz() { return std::puts("graph, per thread"), 0; }
int cudaStreamIsCapturing_ptsz(void*, int* status) { return *status = 0, 0; }

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice) {
  *value = static_cast<int>(which) == 150 ? 320 << 10 : 0;
  return CUDA_SUCCESS;
}

int cuLaunchKernelEx_ptsz(const CUlaunchConfig* config) {
  std::printf("%u KiB, attribute %d\n", config->sharedMemBytes >> 10,
              static_cast<int>(config->attrs[0].id));
  return 0;
}

}  // extern "C"
