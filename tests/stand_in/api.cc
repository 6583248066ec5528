// The entry points of every stand-in that has CUDA's API, with CUDA's names or
// with a vendor's names. This file is compiled once for each library, with one
// of the macros below.
#include <cstdio>
#include <cstdlib>

#if defined(STAND_IN_HIP)
#include <hip/hip_runtime_api.h>
#define RT(name) hip##name
#define MODULES_IN_RUNTIME
#elif defined(STAND_IN_MACA)
#include <mcr/mc_runtime.h>
#define RT(name) mc##name
#define MODULES_IN_RUNTIME
#elif defined(STAND_IN_HPCC)
#include <hcr/hc_runtime.h>
#define RT(name) hc##name
#elif defined(STAND_IN_MUSART)
#include <musa_runtime.h>
#define RT(name) musa##name
#elif defined(STAND_IN_CUDART)
#include <cuda_runtime_api.h>
#define RT(name) cuda##name
#elif defined(STAND_IN_MUSA)
#include <musa.h>
#define DRIVER(name) mu##name
#define DRIVER_TYPE(name) MU##name
#else
#include <cuda.h>
#define DRIVER(name) cu##name
#define DRIVER_TYPE(name) CU##name
#endif

#if defined(RT)
using Result = RT(Error_t);
#else
using Result = DRIVER_TYPE(result);
using Module = DRIVER_TYPE(module);
using Function = DRIVER_TYPE(function);
using DriverStream = DRIVER_TYPE(stream);
using FunctionAttribute = DRIVER_TYPE(function_attribute);
constexpr bool kNeedsContext = true;
#define LAUNCH DRIVER(LaunchKernel)
#endif

#if defined(MODULES_IN_RUNTIME)
#define DRIVER(name) RT(name)
using Module = RT(Module_t);
using Function = RT(Function_t);
using DriverStream = RT(Stream_t);
using FunctionAttribute = RT(Function_attribute);
constexpr bool kNeedsContext = false;
#define LAUNCH RT(ModuleLaunchKernel)
#endif

#include "handles.h"

// The values that the card reports. DTK's CUDA layer reports compute capability
// 7.5 for every card.
#if !defined(CAPABILITY)
#define CAPABILITY 705
#endif
#if !defined(MOST_THREADS)
#define MOST_THREADS 1024
#endif
#if !defined(WARP)
#define WARP 64
#endif
#if !defined(EXCESS_FREE_BYTES)
#define EXCESS_FREE_BYTES 0
#endif

#if defined(RT)
namespace {

using Stream = RT(Stream_t);
using Event = RT(Event_t);
using Graph = RT(Graph_t);
using GraphExec = RT(GraphExec_t);

constexpr Result kSuccess = RT(Success);

}  // namespace

// clang-format off
const char* RT(GetErrorString)(Result) { return "refused by the stand-in"; }
Result RT(SetDevice)(int device) { return As(stand_in::SetDevice(device)); }
Result RT(GetDevice)(int* device) { return As(stand_in::GetDevice(device)); }
Result RT(GetDeviceCount)(int* count) { return Give(count, stand_in::ReadCards().size()); }
Result RT(DeviceSynchronize)() { return kSuccess; }
Result RT(Malloc)(void** p, size_t n) { return As(stand_in::Allocate(p, n)); }
Result RT(Free)(void* p) { return As(stand_in::Release(p, nullptr)); }
Result RT(MemGetInfo)(size_t* free, size_t* total) { return Give(free, (*total = size_t{1} << 34) + EXCESS_FREE_BYTES); }
Result RT(MemcpyAsync)(void* to, const void* from, size_t n, RT(MemcpyKind) kind, Stream s) {
  return As(stand_in::Copy(to, from, n, s, stand_in::NumberedAsCuda(kind)));
}
Result RT(Memcpy)(void* to, const void* from, size_t n, RT(MemcpyKind) kind) {
  return RT(MemcpyAsync)(to, from, n, kind, nullptr);
}
Result RT(MemsetAsync)(void* p, int value, size_t n, Stream s) { return As(stand_in::Fill(p, value, n, s)); }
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
Result RT(EventElapsedTime)(float* ms, Event start, Event end) { return Elapsed(ms, start, end); }
Result RT(ThreadExchangeStreamCaptureMode)(RT(StreamCaptureMode)*) { return kSuccess; }
Result RT(GetLastError)() { return kSuccess; }
Result RT(StreamIsCapturing)(Stream s, RT(StreamCaptureStatus)* status) { return Give(status, s != nullptr && Object<Queue>(s).capturing); }
Result RT(StreamBeginCapture)(Stream s, RT(StreamCaptureMode)) { return BeginCapture(s); }
Result RT(StreamEndCapture)(Stream s, Graph* g) { return EndCapture(s, g); }
Result RT(GraphLaunch)(GraphExec exec, Stream s) { return stand_in::IsChain(exec) ? As(stand_in::LaunchChain(exec, s)) : Replay(exec, s); }
Result RT(GraphExecDestroy)(GraphExec exec) { return stand_in::IsChain(exec) ? As(stand_in::DestroyChain(exec)) : Destroy<Queue>(exec); }
Result RT(GraphDestroy)(Graph g) { return stand_in::IsChain(g) ? As(stand_in::DestroyChain(g)) : Destroy<Queue>(g); }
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
  return As(stand_in::UnloadModule(module, kNeedsContext));
}

Result DRIVER(DeviceGetName)(char* name, int length, int /*device*/) {
  std::snprintf(name, length, "Stand-in");
  return As(stand_in::kOk);
}

Result DRIVER(FuncGetAttribute)(int* value, FunctionAttribute which,
                                Function function) {
  constexpr int kMostThreads = 0;
  if (static_cast<int>(which) == kMostThreads) return Give(value, MOST_THREADS);
  return As(stand_in::FixedSharedBytes(value, function));
}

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
#if defined(RT) && !defined(STAND_IN_MUSART)
Result RT(MallocAsync)(void** p, size_t n, Stream) { return RT(Malloc)(p, n); }
Result RT(FreeAsync)(void* p, Stream s) { return As(stand_in::Release(p, s)); }
#endif

#if defined(STAND_IN_CUDART) || defined(STAND_IN_MUSART)
using Attribute = RT(DeviceAttr);
Result RT(GraphInstantiate)(GraphExec* exec, Graph g, unsigned long long) { return Create(exec, Object<Queue>(g)); }  // NOLINT
#elif defined(RT)
using Attribute = RT(DeviceAttribute_t);
Result RT(GraphInstantiate)(GraphExec* exec, Graph g, RT(GraphNode_t)*, char*, size_t) { return Create(exec, Object<Queue>(g)); }
#endif

#if defined(STAND_IN_HIP)
Result hipHostMalloc(void** p, size_t n, unsigned) { return Give(p, std::malloc(n)); }
Result hipHostFree(void* p) { return std::free(p), kSuccess; }
Result hipDeviceGetAttribute(int* value, hipDeviceAttribute_t which, int) {
  if (which == hipDeviceAttributeMultiprocessorCount) return As(stand_in::CountProcessors(value));
  return Give(value, which == hipDeviceAttributeWarpSize ? 64
                     : which == hipDeviceAttributeMaxThreadsPerBlock ? MOST_THREADS
                     : which == hipDeviceAttributeMaxSharedMemoryPerBlock ? stand_in::kSharedLimit
                     : which == hipDeviceAttributeComputeCapabilityMajor ? 9 : 0);
}
extern "C" Result hipMemGetAddressRange(void** start, size_t* bytes, void* p) {
  return As(stand_in::FindAllocation(start, bytes, p));
}
extern "C" Result hipModuleLaunchCooperativeKernel(Function f, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,
                                                   unsigned bz, unsigned shared, Stream s, void** arguments) {
  stand_in::Launch launch{f, {gx, gy, gz}, {bx, by, bz}, shared, s, arguments, kNeedsContext};
  launch.cooperative = true;
  return As(stand_in::LaunchKernel(launch));
}
// DTK uses this name for the function that ROCm calls
// hipGetDevicePropertiesR0600.
extern "C" Result hipGetDeviceProperties_v2(hipDeviceProp_t* properties, int device) {
  *properties = {};
  std::snprintf(properties->name, sizeof(properties->name), "Stand-in");
  std::snprintf(properties->gcnArchName, sizeof(properties->gcnArchName), "%s:sramecc+:xnack-",
                stand_in::ReadCards().at(device).c_str());
  return kSuccess;
}
#elif defined(RT)
Result RT(MallocHost)(void** p, size_t n) { return Give(p, std::malloc(n)); }
Result RT(FreeHost)(void* p) { return std::free(p), kSuccess; }
Result RT(DeviceGetAttribute)(int* value, Attribute which, int) {
  const int capability = stand_in::Capability(CAPABILITY);
  switch (static_cast<int>(which)) {  // These are CUDA's attribute numbers.
    case 1: return Give(value, MOST_THREADS);
    case 10: return Give(value, WARP);
    case 16: return As(stand_in::CountProcessors(value));
    case 75: return Give(value, capability / 100);
    case 76: return Give(value, capability % 100);
    case 97: return Give(value, stand_in::kSharedLimit);
    default: return As(stand_in::kInvalidValue);
  }
}
#else
Result DRIVER(GetErrorString)(Result, const char** text) { return Give(text, "refused by the stand-in"); }
Result DRIVER(FuncSetAttribute)(Function f, FunctionAttribute, int value) { return As(stand_in::OptIn(f, value)); }
Result DRIVER(FuncSetCacheConfig)(Function, DRIVER_TYPE(func_cache)) { return As(stand_in::kOk); }
#endif

// Graph nodes are described by the structs from the real headers.
#if defined(STAND_IN_HIP)
using NodeFacts = hipKernelNodeParams;
using GraphNode = hipGraphNode_t;
static stand_in::Launch Described(const NodeFacts& n) {
  return {n.func, {n.gridDim.x, n.gridDim.y, n.gridDim.z}, {n.blockDim.x, n.blockDim.y, n.blockDim.z},
          n.sharedMemBytes, nullptr, n.kernelParams, kNeedsContext};
}
#elif defined(STAND_IN_CUDA)
#undef cuGraphAddKernelNode
#undef cuGraphExecKernelNodeSetParams
using NodeFacts = CUDA_KERNEL_NODE_PARAMS_v1;
using GraphNode = CUgraphNode;
using Graph = CUgraph;
using GraphExec = CUgraphExec;
static stand_in::Launch Described(const NodeFacts& n) {
  return {n.func, {n.gridDimX, n.gridDimY, n.gridDimZ}, {n.blockDimX, n.blockDimY, n.blockDimZ},
          n.sharedMemBytes, nullptr, n.kernelParams, kNeedsContext};
}
Result cuGraphLaunch(GraphExec exec, DriverStream s) { return As(stand_in::LaunchChain(exec, s)); }
Result cuGraphExecDestroy(GraphExec exec) { return As(stand_in::DestroyChain(exec)); }
Result cuGraphDestroy(Graph g) { return As(stand_in::DestroyChain(g)); }
#endif
#if defined(STAND_IN_HIP) || defined(STAND_IN_CUDA)
extern "C" {
Result DRIVER(GraphCreate)(Graph* g, unsigned) { return As(stand_in::NewChain(Slot(g))); }
Result DRIVER(GraphAddKernelNode)(GraphNode* node, Graph g, const GraphNode* after, size_t count, const NodeFacts* facts) {
  return As(stand_in::AddNode(Slot(node), g, count == 1 ? *after : nullptr, Described(*facts)));
}
Result DRIVER(GraphInstantiateWithFlags)(GraphExec* exec, Graph g, unsigned long long) { return As(stand_in::Instantiate(Slot(exec), g)); }  // NOLINT
Result DRIVER(GraphExecKernelNodeSetParams)(GraphExec exec, GraphNode node, const NodeFacts* facts) {
  return As(stand_in::PatchNode(exec, node, Described(*facts)));
}
}
#endif
// clang-format on
