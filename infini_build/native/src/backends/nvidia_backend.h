// NVIDIA's cards.
#ifndef INFINI_JIT_SRC_BACKENDS_NVIDIA_BACKEND_H_
#define INFINI_JIT_SRC_BACKENDS_NVIDIA_BACKEND_H_

#include <infini/jit/detail/kernel.h>
#include <infini/rt/support/lazy_driver.h>

#include <cstring>

#include "backends/gpu_backend.h"
#include "backends/gpu_graphs.h"

namespace INFINI_JIT_ACCELERATOR {

// A context's id changes when the device is reset, but its handle does not.
// Every driver that can run Triton's code has these functions, but CUDA 11's
// headers do not declare them.
using ContextId = std::uint64_t;
inline rt::support::LazyDriverFunction<CUresult(CUcontext, ContextId*)>
    get_context_id("cuCtxGetId");
inline rt::support::LazyDriverFunction<
    CUresult(TensorMap*, unsigned, unsigned, const void*, const std::uint64_t*,
             const std::uint64_t*, const std::uint32_t*, const std::uint32_t*,
             int, unsigned, int, int)>
    encode_tensor_map("cuTensorMapEncodeTiled");
inline rt::support::LazyDriverFunction<CUresult(void*, void**)>
    get_green_context("cuStreamGetGreenCtx");

// A card of compute capability 10.7 has more shared memory than an opt-in can
// give. Most toolkits' headers do not have these names yet.
namespace oversized {
constexpr std::uint32_t kAbove = 228 * 1024;
constexpr int kDeviceLimit = 150;
constexpr int kFunctionMode = 17;
constexpr int kLaunchMode = 18;
constexpr int kAllow = 3;
inline rt::support::LazyDriverFunction<CUresult(int*, int, int)> ask_device(
    "cuDeviceGetAttribute");
inline rt::support::LazyDriverFunction<CUresult(CUfunction, int, int)>
    tell_function("cuFuncSetAttribute");
}  // namespace oversized

// A reset destroys a context, with its modules and its graphs.
inline bool StillExists(CUcontext context, ContextId id) {
  ContextId now = 0;
  return get_context_id(context, &now) == CUDA_SUCCESS && now == id;
}

// Remembers the context that is current when this object is made.
class NvidiaContext {
 public:
  NvidiaContext() {
    INFINI_RT_LAZY_DRIVER(cuCtxGetCurrent)(&handle_);
    get_context_id(handle_, &id_);
  }

  static constexpr std::size_t kMostPatches = SIZE_MAX;

  bool IsAlive() const { return StillExists(handle_, id_); }

 private:
  CUcontext handle_ = nullptr;
  ContextId id_ = 0;
};

class Nvidia final : public GpuBackend {
 public:
  bool CurrentContext(std::uint64_t* context) const override {
    ContextId id = 0;
    const bool found = get_context_id(nullptr, &id) == CUDA_SUCCESS;
    *context = id;
    return found;
  }

  Status BindContext(std::uint64_t* context) const override {
    int device = 0;
    if (Status status = MakeDeviceCurrent(&device); !status.ok()) return status;
    if (CurrentContext(context)) return {};
    // Before CUDA 12, only a call that needs the context creates it.
    if (const auto error = RuntimeApi::Free(nullptr)) {
      return RuntimeStatus("create the device's context", error);
    }
    if (CurrentContext(context)) return {};
    return {StatusCode::kDeviceError,
            "the NVIDIA driver is too old for Triton's code. Install driver "
            "version 525 or later."};
  }

  Status Target(std::string* target) const override {
    int major = 0;
    int minor = 0;
    if (Status status = Capability(&major, &minor); !status.ok()) return status;
    *target = "sm_" + std::to_string((major * 10) + minor);
    return {};
  }

  // Unlike cuMemGetAddressRange, this gives the whole reserved range of memory
  // that was mapped in pieces.
  std::uint64_t AllocationOf(std::uint64_t address) const override {
    CUdeviceptr start = 0;
    const CUresult result = INFINI_RT_LAZY_DRIVER(cuPointerGetAttribute)(
        &start, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, address);
    return result == CUDA_SUCCESS ? start : 0;
  }

  Status EncodeTensorMap(const TensorDescriptor& descriptor,
                         const TensorMapFormat& format,
                         TensorMap* map) const override {
    constexpr unsigned kTf32 = 11;
    constexpr int kNoInterleave = 0;
    constexpr int kPromote128Bytes = 2;
    constexpr std::uint32_t kSteps[Sizes::kMaxRank] = {1, 1, 1, 1, 1};
    // The driver counts axes from the innermost axis, and takes no stride for
    // the innermost axis.
    const std::size_t rank = descriptor.shape.rank();
    std::uint64_t sizes[Sizes::kMaxRank] = {};
    std::uint64_t strides[Sizes::kMaxRank + 1] = {};
    std::uint32_t block[Sizes::kMaxRank] = {};
    std::uint64_t last_byte = 0;
    for (std::size_t i = 0; i < rank && i < format.block.size(); ++i) {
      const std::size_t axis = rank - 1 - i;
      sizes[axis] =
          descriptor.shape[i] * (axis == 0 && format.fp4_padded ? 2 : 1);
      strides[axis] = static_cast<std::uint64_t>(descriptor.strides[i]) *
                      format.element_bytes;
      block[axis] = format.block[i];
      last_byte += (sizes[axis] - 1) * strides[axis];
    }
    const auto result = encode_tensor_map(
        map, descriptor.round_f32_to_tf32 ? kTf32 : format.element_type,
        static_cast<unsigned>(rank), descriptor.base.address(), sizes,
        strides + 1, block, kSteps, kNoInterleave, format.swizzle,
        kPromote128Bytes, descriptor.padding == Padding::kNan ? 1 : 0);
    if (result != CUDA_SUCCESS) {
      return DriverStatus("encode a tensor descriptor", result);
    }
    // Drivers up to CUDA 13.1 set a bit that is wrong for a tensor under 128
    // KiB. Triton 3.9 and CUTLASS clear it too.
    static const int kVersion = [] {
      int version = 0;
      INFINI_RT_LAZY_DRIVER(cuDriverGetVersion)(&version);
      return version;
    }();
    if (kVersion <= 13010 && last_byte + 1 < (std::uint64_t{128} << 10)) {
      map->words[1] &= ~(std::uint64_t{1} << 21);
    }
    return {};
  }

  Status Load(Loaded* loaded, const std::string& file) const override {
    CUcontext context = nullptr;
    INFINI_RT_LAZY_DRIVER(cuCtxGetCurrent)(&context);
    loaded->context_handle = context;
    Status status = GpuBackend::Load(loaded, file);
    if (IsOversized(*loaded->variant)) loaded->plain = false;
    return status;
  }

  GraphMaker Graphs() const override {
    static void* const kDriver = dlopen("libcuda.so.1", RTLD_NOW);
    return GpuGraphs<CudaNode, NvidiaContext>(kDriver);
  }

  bool GraphsAreFaster() const override { return true; }

  // A graph's nodes run in their functions' context, so they would not keep to
  // the processors of a green context.
  bool TakesGraphs(void* stream) const override {
    void* green = nullptr;
    return !Capturing(stream) &&
           (stream == nullptr ||
            get_green_context(stream, &green) != CUDA_SUCCESS ||
            green == nullptr);
  }

  void Unload(const Loaded& loaded) const override {
    auto* context = static_cast<CUcontext>(loaded.context_handle);
    if (HasContext(loaded) &&
        INFINI_RT_LAZY_DRIVER(cuCtxPushCurrent)(context) == CUDA_SUCCESS) {
      GpuBackend::Unload(loaded);
      INFINI_RT_LAZY_DRIVER(cuCtxPopCurrent)(&context);
    }
  }

 private:
  bool HasContext(const Loaded& loaded) const override {
    return StillExists(static_cast<CUcontext>(loaded.context_handle),
                       loaded.context);
  }

  static bool IsOversized(const Variant& variant) {
    return variant.shared_bytes > oversized::kAbove;
  }

  bool HasAttributes(const Variant& variant) const override {
    return GpuBackend::HasAttributes(variant) || IsOversized(variant);
  }

  Status ReserveResources(const Loaded& loaded) const override {
    Status status = ReserveSharedMemory(loaded);
    if (status.ok()) status = CheckRegisters(loaded);
    return status.ok() ? CheckTensorMemory(*loaded.variant) : status;
  }

  // The driver computes how many threads of this function have room for their
  // registers.
  static Status CheckRegisters(const Loaded& loaded) {
    int most = 0;
    const auto result = DriverApi::FuncGetAttribute(
        &most, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, FunctionOf(loaded));
    if (result != CUDA_SUCCESS) {
      return DriverStatus("read the kernel's limit on threads", result);
    }
    const std::int64_t threads = loaded.variant->threads;
    if (threads <= most) return {};
    return TooLarge(
        threads, most, "threads per block",
        "Each thread uses too many registers. Lower num_warps or maxnreg.");
  }

  // If a kernel needs too much tensor memory, Triton compiles it to a trap,
  // which would make the context unusable. The driver does not report the
  // limit, so these numbers come from Triton.
  static Status CheckTensorMemory(const Variant& variant) {
    if (variant.tensor_memory_columns == 0) return {};
    int major = 0;
    int minor = 0;
    if (Status status = Capability(&major, &minor); !status.ok()) return status;
    const std::uint32_t limit = major == 10 && minor == 7 ? 576 : 512;
    if (variant.tensor_memory_columns <= limit) return {};
    return TooLarge(variant.tensor_memory_columns, limit,
                    "columns of tensor memory",
                    "Use smaller blocks, or lower num_stages.");
  }

  Status ReserveSharedMemory(const Loaded& loaded) const {
    int limit = 0;
    int fixed = 0;
    if (const auto error = CurrentAttribute(
            &limit, RuntimeApi::kDevAttrMaxSharedMemoryPerBlockOptin)) {
      return RuntimeStatus("read the shared memory limit", error);
    }
    auto result = DriverApi::FuncGetAttribute(
        &fixed, DriverApi::kFuncAttributeSharedSizeBytes, FunctionOf(loaded));
    const std::int64_t needed =
        std::int64_t{loaded.variant->shared_bytes} + fixed;
    int most = 0;
    if (IsOversized(*loaded.variant) &&
        oversized::ask_device(&most, oversized::kDeviceLimit, Index()) ==
            CUDA_SUCCESS &&
        most > limit) {
      if (needed > most) return TooMuchSharedMemory(loaded, most - fixed);
      return DriverStatus(
          "reserve shared memory",
          oversized::tell_function(FunctionOf(loaded), oversized::kFunctionMode,
                                   oversized::kAllow));
    }
    if (needed > limit) return TooMuchSharedMemory(loaded, limit - fixed);
    if (result == CUDA_SUCCESS && needed > kDefaultSharedBytes) {
      result = DriverApi::FuncSetCacheConfig(FunctionOf(loaded),
                                             DriverApi::kFuncCachePreferShared);
      if (result == CUDA_SUCCESS) {
        result = DriverApi::FuncSetAttribute(
            FunctionOf(loaded),
            DriverApi::kFuncAttributeMaxDynamicSharedSizeBytes, limit - fixed);
      }
    }
    return DriverStatus("reserve shared memory", result);
  }

  Status LaunchWithAttributes(const Loaded& loaded, const Grid& grid,
                              CUstream stream,
                              void** parameters) const override {
    constexpr std::uint32_t kLargestPortableCluster = 8;
    const Variant& variant = *loaded.variant;
    const std::uint32_t* cluster = variant.cluster;
    const Grid blocks = BlocksOf(variant, grid);
    if (Status status = CheckAxes(blocks); !status.ok()) return status;

    CUlaunchAttribute attributes[5] = {};
    CUlaunchConfig config = {};
    config.gridDimX = static_cast<unsigned>(blocks.x);
    config.gridDimY = static_cast<unsigned>(blocks.y);
    config.gridDimZ = static_cast<unsigned>(blocks.z);
    config.blockDimX = variant.threads;
    config.blockDimY = 1;
    config.blockDimZ = 1;
    config.sharedMemBytes = variant.shared_bytes;
    config.hStream = stream;
    config.attrs = attributes;
    const auto add = [&](CUlaunchAttributeID id) -> CUlaunchAttributeValue& {
      attributes[config.numAttrs].id = id;
      return attributes[config.numAttrs++].value;
    };
    if (IsOversized(variant)) {
      CUlaunchAttribute& mode = attributes[config.numAttrs++];
      std::memcpy(&mode.id, &oversized::kLaunchMode, sizeof(int));
      std::memcpy(&mode.value, &oversized::kAllow, sizeof(int));
    }
    if (variant.cooperative) {
      add(CU_LAUNCH_ATTRIBUTE_COOPERATIVE).cooperative = 1;
    }
    if (variant.dependent_launch) {
      add(CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION)
          .programmaticStreamSerializationAllowed = 1;
    }
    const std::uint32_t cluster_size = cluster[0] * cluster[1] * cluster[2];
    if (cluster_size > 1) {
      add(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION).clusterDim = {
          cluster[0], cluster[1], cluster[2]};
      add(CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE)
          .clusterSchedulingPolicyPreference =
          CU_CLUSTER_SCHEDULING_POLICY_SPREAD;
    }
    auto result = CUDA_SUCCESS;
    if (cluster_size > kLargestPortableCluster) {
      result = DriverApi::FuncSetAttribute(
          FunctionOf(loaded),
          CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);
    }
    if (result == CUDA_SUCCESS) {
      result = INFINI_RT_LAZY_DRIVER(cuLaunchKernelEx)(
          &config, FunctionOf(loaded), parameters, nullptr);
    }
    return result == CUDA_SUCCESS ? Status() : LaunchFailure(blocks, result);
  }

  Status CheckAxes(const Grid& grid) const override {
    constexpr std::int64_t kShortAxis = 65535;
    if (grid.x <= INT32_MAX && grid.y <= kShortAxis && grid.z <= kShortAxis) {
      return {};
    }
    const char* axis = grid.x > INT32_MAX    ? "x"
                       : grid.y > kShortAxis ? "y"
                                             : "z";
    return {StatusCode::kInvalidArgument,
            std::string("the grid's ") + axis +
                " axis is too long. NVIDIA allows 2147483647 blocks along x, "
                "and 65535 along y and z."};
  }
};

using Accelerator = Nvidia;

}  // namespace INFINI_JIT_ACCELERATOR

#endif  // INFINI_JIT_SRC_BACKENDS_NVIDIA_BACKEND_H_
