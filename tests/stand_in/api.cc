// The stand-in's entry points. It is compiled three times, with STAND_IN_HIP,
// STAND_IN_CUDART or STAND_IN_CUDA, since the APIs differ mostly in name.
#include <chrono>
#include <cstdio>
#include <cstring>

#include "device.h"

#if defined(STAND_IN_HIP)
#include <hip/hip_runtime_api.h>
#define RT(name) hip##name
#define DRIVER(name) hip##name
using Result = hipError_t;
using Module = hipModule_t;
using Function = hipFunction_t;
using DriverStream = hipStream_t;
constexpr bool kNeedsContext = false;
#elif defined(STAND_IN_CUDART)
#include <cuda_runtime_api.h>
#define RT(name) cuda##name
using Result = cudaError_t;
#else
#include <cuda.h>
#define DRIVER(name) cu##name
using Result = CUresult;
using Module = CUmodule;
using Function = CUfunction;
using DriverStream = CUstream;
constexpr bool kNeedsContext = true;
#endif

namespace {

using stand_in::Queue;

Result As(int number) { return static_cast<Result>(number); }

template <typename T>
void** Slot(T** handle) {
  return reinterpret_cast<void**>(handle);
}

template <typename T, typename Value>
Result Give(T* out, Value value) {
  *out = static_cast<T>(value);
  return As(stand_in::kOk);
}

}  // namespace

#if defined(RT)
namespace {

using Stream = RT(Stream_t);
using Event = RT(Event_t);
using Graph = RT(Graph_t);
using GraphExec = RT(GraphExec_t);
using Time = std::chrono::steady_clock::time_point;

constexpr Result kSuccess = RT(Success);

template <typename T, typename Handle>
T& Object(Handle handle) {
  return *reinterpret_cast<T*>(handle);
}

template <typename T, typename Handle>
Result Create(Handle* handle, const T& object = {}) {
  return Give(handle, reinterpret_cast<Handle>(new T(object)));
}

template <typename T, typename Handle>
Result Destroy(Handle handle) {
  delete &Object<T>(handle);
  return kSuccess;
}

}  // namespace

// clang-format off
const char* RT(GetErrorString)(Result) { return "refused by the stand-in"; }
Result RT(SetDevice)(int device) { return As(stand_in::SetDevice(device)); }
Result RT(GetDevice)(int* device) { return As(stand_in::GetDevice(device)); }
Result RT(GetDeviceCount)(int* count) { return Give(count, stand_in::ReadCards().size()); }
Result RT(DeviceSynchronize)() { return kSuccess; }
Result RT(Malloc)(void** p, size_t n) { return As(stand_in::Allocate(p, n)); }
Result RT(MallocAsync)(void** p, size_t n, Stream) { return RT(Malloc)(p, n); }
Result RT(FreeAsync)(void* p, Stream s) { return As(stand_in::Release(p, s)); }
Result RT(Free)(void* p) { return RT(FreeAsync)(p, nullptr); }
Result RT(MemGetInfo)(size_t* free, size_t* total) { return Give(free, *total = size_t{1} << 34); }
Result RT(MemcpyAsync)(void* to, const void* from, size_t n, RT(MemcpyKind), Stream s) {
  return As(stand_in::Submit(s, [=] { std::memcpy(to, from, n); }));
}
Result RT(Memcpy)(void* to, const void* from, size_t n, RT(MemcpyKind) kind) {
  return RT(MemcpyAsync)(to, from, n, kind, nullptr);
}
Result RT(MemsetAsync)(void* p, int value, size_t n, Stream s) {
  return As(stand_in::Submit(s, [=] { std::memset(p, value, n); }));
}
Result RT(Memset)(void* p, int value, size_t n) { return RT(MemsetAsync)(p, value, n, nullptr); }
Result RT(StreamCreate)(Stream* s) { return Create<Queue>(s); }
Result RT(StreamDestroy)(Stream s) { return Destroy<Queue>(s); }
Result RT(StreamSynchronize)(Stream) { return kSuccess; }
Result RT(StreamWaitEvent)(Stream, Event, unsigned) { return kSuccess; }
Result RT(EventCreate)(Event* e) { return Create<Time>(e); }
Result RT(EventCreateWithFlags)(Event* e, unsigned) { return Create<Time>(e); }
Result RT(EventRecord)(Event e, Stream) { return Give(&Object<Time>(e), Time::clock::now()); }
Result RT(EventQuery)(Event) { return kSuccess; }
Result RT(EventSynchronize)(Event) { return kSuccess; }
Result RT(EventDestroy)(Event e) { return Destroy<Time>(e); }
Result RT(EventElapsedTime)(float* ms, Event start, Event end) {
  return Give(ms, std::chrono::duration<float, std::milli>(Object<Time>(end) - Object<Time>(start)).count());
}
Result RT(ThreadExchangeStreamCaptureMode)(RT(StreamCaptureMode)*) { return kSuccess; }
Result RT(GetLastError)() { return kSuccess; }
Result RT(StreamIsCapturing)(Stream s, RT(StreamCaptureStatus)* status) { return Give(status, s != nullptr && Object<Queue>(s).capturing); }
Result RT(StreamBeginCapture)(Stream s, RT(StreamCaptureMode)) { return Give(&Object<Queue>(s).capturing, true); }
Result RT(StreamEndCapture)(Stream s, Graph* g) {
  static_cast<void>(Create(g, Object<Queue>(s)));
  return Give(&Object<Queue>(s), Queue());
}
Result RT(GraphLaunch)(GraphExec exec, Stream s) {
  for (const auto& work : Object<Queue>(exec).work) stand_in::Submit(s, work);
  return kSuccess;
}
Result RT(GraphExecDestroy)(GraphExec exec) { return Destroy<Queue>(exec); }
Result RT(GraphDestroy)(Graph g) { return Destroy<Queue>(g); }
// clang-format on
#endif

#if defined(DRIVER)
Result DRIVER(ModuleLoadData)(Module* module, const void* image) {
  return As(stand_in::LoadModule(Slot(module), image, kNeedsContext));
}

Result DRIVER(ModuleGetFunction)(Function* function, Module module,
                                 const char* name) {
  return As(stand_in::GetFunction(Slot(function), module, name));
}

Result DRIVER(ModuleUnload)(Module module) {
  return As(stand_in::UnloadModule(module));
}

#if defined(STAND_IN_HIP)
#define LAUNCH hipModuleLaunchKernel
#else
#define LAUNCH cuLaunchKernel
#endif
Result LAUNCH(Function function, unsigned gx, unsigned gy, unsigned gz,
              unsigned bx, unsigned by, unsigned bz, unsigned shared,
              DriverStream stream, void** arguments, void** /*extra*/) {
  return As(stand_in::LaunchKernel({function,
                                    {gx, gy, gz},
                                    {bx, by, bz},
                                    shared,
                                    stream,
                                    arguments,
                                    kNeedsContext}));
}
#endif

// clang-format off
#if defined(STAND_IN_HIP)
Result hipHostMalloc(void** p, size_t n, unsigned) { return hipMalloc(p, n); }
Result hipHostFree(void* p) { return hipFree(p); }
Result hipGraphInstantiate(GraphExec* exec, Graph g, hipGraphNode_t*, char*, size_t) { return Create(exec, Object<Queue>(g)); }
Result hipFuncGetAttribute(int* value, hipFunction_attribute, Function f) { return As(stand_in::FixedSharedBytes(value, f)); }
Result hipDeviceGetAttribute(int* value, hipDeviceAttribute_t which, int) {
  return Give(value, which == hipDeviceAttributeWarpSize ? 64
                     : which == hipDeviceAttributeMaxSharedMemoryPerBlock ? stand_in::kSharedLimit
                     : which == hipDeviceAttributeComputeCapabilityMajor ? 9 : 0);
}
// DTK has this name, where ROCm has hipGetDevicePropertiesR0600.
extern "C" Result hipGetDeviceProperties_v2(hipDeviceProp_t* properties, int device) {
  *properties = {};
  std::snprintf(properties->name, sizeof(properties->name), "Stand-in");
  std::snprintf(properties->gcnArchName, sizeof(properties->gcnArchName), "%s:sramecc+:xnack-",
                stand_in::ReadCards().at(device).c_str());
  return kSuccess;
}
#elif defined(STAND_IN_CUDART)
Result cudaMallocHost(void** p, size_t n) { return cudaMalloc(p, n); }
Result cudaFreeHost(void* p) { return cudaFree(p); }
Result cudaGraphInstantiate(GraphExec* exec, Graph g, unsigned long long) { return Create(exec, Object<Queue>(g)); }  // NOLINT
Result cudaDeviceGetAttribute(int* value, cudaDeviceAttr which, int) {
  return Give(value, which == cudaDevAttrWarpSize ? 64
                     : which == cudaDevAttrMaxSharedMemoryPerBlockOptin ? stand_in::kSharedLimit
                     : which == cudaDevAttrComputeCapabilityMajor ? 7 : 5);
}
#else
Result cuGetErrorString(Result, const char** text) { return Give(text, "refused by the stand-in"); }
Result cuFuncGetAttribute(int* value, CUfunction_attribute, Function f) { return As(stand_in::FixedSharedBytes(value, f)); }
Result cuFuncSetAttribute(Function f, CUfunction_attribute, int value) { return As(stand_in::OptIn(f, value)); }
Result cuFuncSetCacheConfig(Function, CUfunc_cache) { return CUDA_SUCCESS; }
#endif
// clang-format on
