"""The names that each platform uses for the Runtime and Driver interface."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from infini_build.headers.offered import LAUNCHER_DRIVER, RUNTIME


@dataclass(frozen=True)
class Mapping:
    """The part of a vendor's API that one struct, Runtime or Driver, wraps."""

    headers: tuple[str, ...]
    call_form: str  # Turns the name of our call into the name of the vendor's function.
    name_form: str = "{}"  # Turns the CUDA name of a type or a constant into the vendor's name.
    # The types, constants and whole calls for which those two patterns are wrong. The last line of
    # a call is its return value.
    overrides: dict[str, str] = field(default_factory=dict)
    lacks: tuple[str, ...] = ()  # Unsupported calls, which return `failure`.
    failure: str = ""


class Half(NamedTuple):
    """A toolkit's 16-bit float type. If `condition` is false, the CPU's type is used instead."""

    header: str
    name: str
    condition: str = ""
    pair: str = ""


@dataclass(frozen=True)
class Api:
    runtime: Mapping
    driver: Mapping | None = None
    halves: tuple[Half, Half] | None = None  # float16, then bfloat16.
    cuda_like: bool = True  # Whether to define cuda_bfloat16 and cuda_bfloat162.
    # Macros that the vendor's headers need.
    definitions: tuple[str, ...] = ()


_CUDA = Api(
    runtime=Mapping(
        headers=("cuda_runtime.h",),
        call_form="cuda{}",
        name_form="cuda{}",
        # The form that CUDA 11 has, and that later headers keep as an overload.
        overrides={"GraphInstantiate": "cudaGraphInstantiate(exec, graph, nullptr, nullptr, 0)"},
    ),
    driver=Mapping(headers=("cuda.h",), call_form="cu{}"),
    halves=(
        Half("cuda_fp16.h", "half"),
        Half("cuda_bf16.h", "__nv_bfloat16", "!defined(CUDA_NO_BFLOAT16)", "__nv_bfloat162"),
    ),
)


# infini_enable_device_language defines the macro. Without this check, the compiler's errors would
# not show the cause of the conflict.
_NOT_IN_HIP_SOURCES = """\
#if defined(INFINI_HIP_SOURCE)
#error "This header uses DTK's CUDA layer, whose headers clash with HIP's. \\
Configure with -DINFINI_HYGON_API=hip, or include this header only from C++ sources."
#endif"""
_CUDA_LAYER = replace(
    _CUDA,
    runtime=replace(_CUDA.runtime, headers=(_NOT_IN_HIP_SOURCES, *_CUDA.runtime.headers)),
    driver=Mapping(headers=(_NOT_IN_HIP_SOURCES, "cuda.h"), call_form="cu{}"),
)


def _hip_like_runtime(prefix: str, header: str, **overrides: str) -> Mapping:
    """Return a mapping that names attributes as HIP does. MetaX's two toolkits do the same."""
    attributes = (
        "ComputeCapabilityMajor",
        "ComputeCapabilityMinor",
        "WarpSize",
        "MaxSharedMemoryPerBlockOptin",
        "MultiProcessorCount",
    )
    usual = {f"kDevAttr{name}": f"{prefix}DeviceAttribute{name}" for name in attributes} | {
        "DeviceAttribute": f"{prefix}DeviceAttribute_t",
        "GraphInstantiate": f"{prefix}GraphInstantiate(exec, graph, nullptr, nullptr, 0)",
    }
    return Mapping((header,), prefix + "{}", prefix + "{}", usual | overrides)


def _hip_like_driver(prefix: str, header: str) -> Mapping:
    """In an API like HIP, the module calls are part of the runtime library."""
    attribute = f"{prefix.upper()}_FUNC_ATTRIBUTE"
    verdict = f"? kSuccess : {prefix}ErrorInvalidValue"
    overrides = {
        "Result": f"{prefix}Error_t",
        "Module": f"{prefix}Module_t",
        "Function": f"{prefix}Function_t",
        "Stream": f"{prefix}Stream_t",
        "FuncAttribute": f"{prefix}Function_attribute",
        "FuncCache": f"{prefix}FuncCache_t",
        "kSuccess": f"{prefix}Success",
        "kNotSupported": f"{prefix}ErrorNotSupported",
        "kFuncAttributeSharedSizeBytes": f"{attribute}_SHARED_SIZE_BYTES",
        "kFuncAttributeMaxDynamicSharedSizeBytes": f"{attribute}_MAX_DYNAMIC_SHARED_SIZE_BYTES",
        "kFuncCachePreferShared": f"{prefix}FuncCachePreferShared",
        # The vendor's calls with these names expect a host stub, not a function of a module. There
        # is also nothing to set. So our two calls only check their arguments.
        "FuncSetAttribute": (
            "function && attribute == kFuncAttributeMaxDynamicSharedSizeBytes && "
            f"value >= 0 {verdict}"
        ),
        "FuncSetCacheConfig": f"function && static_cast<unsigned>(config) <= 3 {verdict}",
        "LaunchKernel": prefix + "ModuleLaunchKernel({arguments})",
        "GetErrorString": f"*text = {prefix}GetErrorString(result);\nkSuccess",
    }
    return Mapping((header,), prefix + "{}", overrides=overrides)


_HIP = Api(
    runtime=_hip_like_runtime(
        "hip",
        "hip/hip_runtime_api.h",
        # HIP has no opt-in, because a block can always use all of the shared memory.
        kDevAttrMaxSharedMemoryPerBlockOptin="hipDeviceAttributeMaxSharedMemoryPerBlock",
        kDevAttrMultiProcessorCount="hipDeviceAttributeMultiprocessorCount",
        MallocHost="hipHostMalloc(pointer, bytes, 0)",
        FreeHost="hipHostFree(pointer)",
    ),
    driver=_hip_like_driver("hip", "hip/hip_runtime_api.h"),
    halves=(
        Half("hip/hip_fp16.h", "__half", "__has_include(<hip/hip_fp16.h>)"),
        Half("hip/hip_bfloat16.h", "hip_bfloat16", "__has_include(<hip/hip_bfloat16.h>)"),
    ),
    definitions=("__HIP_PLATFORM_AMD__",),
)

_PPU = replace(
    _CUDA,
    runtime=replace(
        _CUDA.runtime,
        overrides=_CUDA.runtime.overrides
        | {
            # This runtime may report more free memory than total memory.
            "MemGetInfo": "const Error error = cudaMemGetInfo(free, total);\n"
            "if (error == kSuccess && *free > *total) *free = *total;\nerror"
        },
    ),
    driver=None,
)

_MACA_HALVES = (
    Half("common/maca_fp16.h", "__half"),
    Half("common/maca_bfloat16.h", "__maca_bfloat16", pair="__maca_bfloat162"),
)
_MACA = Api(
    runtime=_hip_like_runtime("mc", "mcr/mc_runtime.h"),
    driver=_hip_like_driver("mc", "mcr/mc_runtime.h"),
    halves=_MACA_HALVES,
)
_HPCC = Api(runtime=_hip_like_runtime("hc", "hcr/hc_runtime.h"), halves=_MACA_HALVES)

_MUSA = Api(
    runtime=Mapping(
        headers=("musa_runtime.h",),
        call_form="musa{}",
        name_form="musa{}",
        overrides={"GraphInstantiate": "musaGraphInstantiate(exec, graph, 0)"},
        lacks=("MallocAsync", "FreeAsync"),
        failure="musaErrorNotSupported",
    ),
    driver=Mapping(
        headers=("musa.h",),
        call_form="mu{}",
        overrides={
            name: usual.replace("CUDA", "MUSA").replace("CU", "MU")
            for name, usual in (LAUNCHER_DRIVER.types | LAUNCHER_DRIVER.constants).items()
        },
    ),
    halves=(
        Half("musa_fp16.h", "half"),
        Half("musa_bf16.h", "__mt_bfloat16", pair="__mt_bfloat162"),
    ),
)

# The calls that InfiniRT does not map on Cambricon and Ascend. They exist, but they always fail.
_UNMAPPED_CALLS = (
    *("DeviceGetAttribute", "MallocHost", "MallocAsync", "FreeHost", "FreeAsync", "MemGetInfo"),
    *(name for name in RUNTIME.calls if "Event" in name),
)
_UNMAPPED_NAMES = {"Event": "void*", "DeviceAttribute": "int"} | {
    name: str(number) for number, name in enumerate(RUNTIME.constants) if "DevAttr" in name
}


def _unsigned_count(call: str) -> str:
    return (
        f"unsigned cards = 0;\nconst Error error = {call}(&cards);\n"
        "*count = static_cast<int>(cards);\nerror"
    )


_CNRT = Api(
    runtime=Mapping(
        headers=("cnrt.h",),
        call_form="cnrt{}",
        name_form="cnrt{}",
        overrides=_UNMAPPED_NAMES
        | {
            "Error": "cnrtRet_t",
            "Stream": "cnrtQueue_t",
            "Graph": "cnrtTaskTopo_t",
            "GraphExec": "cnrtTaskTopoEntity_t",
            "StreamCaptureMode": "cnrtQueueCaptureMode_t",
            "MemcpyKind": "cnrtMemTransDir_t",
            "kSuccess": "static_cast<cnrtRet_t>(0)",  # Its name differs between releases.
            "kMemcpyHostToDevice": "cnrtMemcpyHostToDev",
            "kMemcpyDeviceToHost": "cnrtMemcpyDevToHost",
            "kMemcpyDeviceToDevice": "cnrtMemcpyDevToDev",
            "kStreamCaptureModeGlobal": "cnrtQueueCaptureModeGlobal",
            "kStreamCaptureModeThreadLocal": "cnrtQueueCaptureModeThreadLocal",
            "kStreamCaptureModeRelaxed": "cnrtQueueCaptureModeRelaxed",
            "GetDeviceCount": _unsigned_count("cnrtGetDeviceCount"),
            "DeviceSynchronize": "cnrtSyncDevice()",
            "Memcpy": "cnrtMemcpy(to, const_cast<void*>(from), bytes, kind)",
            "MemcpyAsync": "cnrtMemcpyAsync_V2(to, const_cast<void*>(from), bytes, stream, kind)",
            "StreamCreate": "cnrtQueueCreate(stream)",
            "StreamDestroy": "cnrtQueueDestroy(stream)",
            "StreamSynchronize": "cnrtQueueSync(stream)",
            "StreamBeginCapture": "cnrtQueueBeginCapture(stream, mode)",
            "StreamEndCapture": "cnrtQueueEndCapture(stream, graph)",
            "GraphInstantiate": "cnrtTaskTopoInstantiate(exec, graph, nullptr, nullptr, 0)",
            "GraphLaunch": "cnrtTaskTopoEntityInvoke(exec, stream)",
            "GraphExecDestroy": "cnrtTaskTopoEntityDestroy(exec)",
            "GraphDestroy": "cnrtTaskTopoDestroy(graph)",
        },
        lacks=_UNMAPPED_CALLS,
        failure="cnrtErrorNotSupport",
    ),
    # Only Cambricon's own compiler can compile these headers.
    halves=(
        Half("bang_fp16.h", "__half", "defined(__BANG__)"),
        Half("bang_bf16.h", "__bang_bfloat16", "defined(__BANG__)"),
    ),
    cuda_like=False,
)

_ACL = Api(
    runtime=Mapping(
        headers=("acl/acl.h", "infini/rt/ascend/graph_.h"),
        call_form="aclrt{}",
        name_form="aclrt{}",
        overrides=_UNMAPPED_NAMES
        | {
            "Error": "aclError",
            "Stream": "aclrtStream",
            "Graph": "support::ascend::Graph*",
            "GraphExec": "support::ascend::Graph*",
            "StreamCaptureMode": "int",
            "kSuccess": "ACL_SUCCESS",
            "kMemcpyHostToHost": "ACL_MEMCPY_HOST_TO_HOST",
            "kMemcpyHostToDevice": "ACL_MEMCPY_HOST_TO_DEVICE",
            "kMemcpyDeviceToHost": "ACL_MEMCPY_DEVICE_TO_HOST",
            "kMemcpyDeviceToDevice": "ACL_MEMCPY_DEVICE_TO_DEVICE",
            # The values of aclmdlRICaptureMode, which older headers do not define.
            "kStreamCaptureModeGlobal": "0",
            "kStreamCaptureModeThreadLocal": "1",
            "kStreamCaptureModeRelaxed": "2",
            "GetDeviceCount": _unsigned_count("aclrtGetDeviceCount"),
            "DeviceSynchronize": "aclrtSynchronizeDevice()",
            "Malloc": "aclrtMalloc(pointer, bytes, ACL_MEM_MALLOC_HUGE_FIRST)",
            "Memcpy": "aclrtMemcpy(to, bytes, from, bytes, kind)",
            "MemcpyAsync": "aclrtMemcpyAsync(to, bytes, from, bytes, kind, stream)",
            "Memset": "aclrtMemset(pointer, bytes, value, bytes)",
            "MemsetAsync": "aclrtMemsetAsync(pointer, bytes, value, bytes, stream)",
            "StreamCreate": "aclrtCreateStream(stream)",
            "StreamDestroy": "aclrtDestroyStream(stream)",
            "StreamSynchronize": "aclrtSynchronizeStream(stream)",
            "StreamBeginCapture": "support::ascend::BeginCapture(stream, mode)",
            "StreamEndCapture": "support::ascend::EndCapture(stream, graph)",
            "GraphInstantiate": "support::ascend::Share(exec, graph)",
            "GraphLaunch": "support::ascend::Launch(exec, stream)",
            "GraphExecDestroy": "support::ascend::Release(exec)",
            "GraphDestroy": "support::ascend::Release(graph)",
        },
        lacks=_UNMAPPED_CALLS,
        failure="ACL_ERROR_FEATURE_UNSUPPORTED",
    ),
    cuda_like=False,
)

# The tables by device, and then by the name of the API. A device's first API is its default.
APIS = {
    "nvidia": {
        "cuda": replace(
            _CUDA,
            driver=Mapping(
                headers=("cuda.h", "infini/rt/support/lazy_driver.h"),
                call_form="INFINI_RT_LAZY_DRIVER(cu{})",
            ),
        ),
    },
    "hygon": {"cuda": _CUDA_LAYER, "hip": _HIP},
    "iluvatar": {"cuda": _CUDA},
    "metax": {"mc": _MACA},
    "moore": {"musa": _MUSA},
    "cambricon": {"cnrt": _CNRT},
    "ascend": {"acl": _ACL},
    "thead": {"cuda": _PPU},
    "mars": {"hc": _HPCC},
}
