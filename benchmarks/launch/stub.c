// Times CALL, a macro that launches a kernel through the C function that
// triton.tools.compile generates. launches.py writes the macro into call.h.
#include <time.h>

#include "call.h"

int main(void) {
  CUcontext context;
  CUstream stream;
  CUdeviceptr data;
  if (cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) ||
      cuCtxSetCurrent(context) || cuStreamCreate(&stream, 0) ||
      cuMemAlloc(&data, 256)) {
    return 1;
  }
  for (int round = 0; round < 1001; ++round) {
    struct timespec a, b;
    clock_gettime(CLOCK_MONOTONIC, &a);
    for (int i = 0; i < 200; ++i) {
      if (CALL) return 1;
    }
    clock_gettime(CLOCK_MONOTONIC, &b);
    printf("stub %f\n",
           ((b.tv_sec - a.tv_sec) * 1e9 + (b.tv_nsec - a.tv_nsec)) / 200);
    if (cuStreamSynchronize(stream)) return 1;
  }
}
