// A stand-in for NVIDIA's driver and runtime that does nothing, so the time of
// a launch is only our own work. It reports one sm_90 card, and counts calls.
// It needs no CUDA header, because every handle is a pointer-sized integer and
// 0 means success.
#include <cstddef>
#include <cstdint>

extern "C" {

struct {
  std::int64_t contexts, launches, loads, others, graphs, patches, replays;
} idle_calls;

#ifndef ARCHITECTURE
#define ARCHITECTURE 90
#define SHARED_BYTES (1 << 30)
#endif

#ifdef COUNTING
#define COUNT(kind) (++idle_calls.kind, 0)
#else
#define COUNT(kind) 0
#endif

// Defines a function that returns one result through its first argument.
#define GIVES(name, Type, value, kind) \
  int name(Type* result) {             \
    *result = value;                   \
    return COUNT(kind);                \
  }
#define SUCCEEDS(name, kind) \
  int name() { return COUNT(kind); }

GIVES(cuModuleLoadData, std::uintptr_t, 1, loads)
GIVES(cuModuleGetFunction, std::uintptr_t, 1, others)
GIVES(cuCtxGetCurrent, std::uintptr_t, 1, contexts)
GIVES(cudaGetDevice, int, 0, others)
GIVES(cudaGetDeviceCount, int, 1, others)
SUCCEEDS(cuLaunchKernel, launches)
GIVES(cuGraphCreate, std::uintptr_t, 1, others)
GIVES(cuGraphAddKernelNode, std::uintptr_t, 1, others)
GIVES(cuGraphInstantiateWithFlags, std::uintptr_t, 1, graphs)
SUCCEEDS(cuGraphExecKernelNodeSetParams, patches)
SUCCEEDS(cuGraphLaunch, replays)
SUCCEEDS(cuGraphDestroy, others)
SUCCEEDS(cuInit, others)
SUCCEEDS(cuModuleUnload, others)
SUCCEEDS(cuFuncSetAttribute, others)
SUCCEEDS(cuFuncSetCacheConfig, others)
SUCCEEDS(cudaSetDevice, others)
SUCCEEDS(cudaFree, others)

int cuGraphExecDestroy() {
  --idle_calls.graphs;
  return 0;
}

int cudaStreamIsCapturing(void*, int* status) {
  *status = 0;
  return COUNT(others);
}

int cuCtxGetId(void*, std::uint64_t* id) {
  *id = 1;
  return COUNT(contexts);
}

int cuDeviceGetName(char* name) {
  name[0] = 0;
  return COUNT(others);
}

int cuFuncGetAttribute(int* value, int attribute) {
  constexpr int kMostThreads = 0;
  *value = attribute == kMostThreads ? 1024 : 0;
  return COUNT(others);
}

int cudaDeviceGetAttribute(int* value, int attribute) {
  constexpr int kMajor = 75;
  constexpr int kMinor = 76;
  *value = attribute == kMajor   ? ARCHITECTURE / 10
           : attribute == kMinor ? ARCHITECTURE % 10
                                 : SHARED_BYTES;
  return COUNT(others);
}

}  // extern "C"
