"""How each platform spells the interface."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple


@dataclass(frozen=True)
class Mapping:
    """One struct's worth of a vendor's API."""

    headers: tuple[str, ...]
    call_form: str  # Makes a callee of a name.
    name_form: str = "{}"  # Makes a type or a constant of CUDA's spelling.
    # Types, constants and whole calls that those forms get wrong.
    overrides: dict[str, str] = field(default_factory=dict)


class Half(NamedTuple):
    """A toolkit's half type. Where `condition` is false, the CPU's stands for it."""

    header: str
    name: str
    condition: str = ""
    pair: str = ""


@dataclass(frozen=True)
class Api:
    runtime: Mapping
    driver: Mapping
    float16: Half
    bfloat16: Half
    # Macros that its headers need.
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
    float16=Half("cuda_fp16.h", "half"),
    bfloat16=Half("cuda_bf16.h", "__nv_bfloat16", "!defined(CUDA_NO_BFLOAT16)", "__nv_bfloat162"),
)

_HIP_HEADERS = ("hip/hip_runtime_api.h",)
_HIP = Api(
    runtime=Mapping(
        headers=_HIP_HEADERS,
        call_form="hip{}",
        name_form="hip{}",
        overrides={
            "DeviceAttribute": "hipDeviceAttribute_t",
            "kDevAttrComputeCapabilityMajor": "hipDeviceAttributeComputeCapabilityMajor",
            "kDevAttrComputeCapabilityMinor": "hipDeviceAttributeComputeCapabilityMinor",
            "kDevAttrWarpSize": "hipDeviceAttributeWarpSize",
            # There is no opt-in: a block may always have it all.
            "kDevAttrMaxSharedMemoryPerBlockOptin": "hipDeviceAttributeMaxSharedMemoryPerBlock",
            "MallocHost": "hipHostMalloc(pointer, bytes, 0)",
            "FreeHost": "hipHostFree(pointer)",
            "GraphInstantiate": "hipGraphInstantiate(exec, graph, nullptr, nullptr, 0)",
        },
    ),
    driver=Mapping(
        headers=_HIP_HEADERS,
        call_form="hip{}",
        overrides={
            "Result": "hipError_t",
            "Module": "hipModule_t",
            "Function": "hipFunction_t",
            "Stream": "hipStream_t",
            "FuncAttribute": "hipFunction_attribute",
            "FuncCache": "hipFuncCache_t",
            "kSuccess": "hipSuccess",
            "kFuncAttributeSharedSizeBytes": "HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES",
            "kFuncAttributeMaxDynamicSharedSizeBytes": (
                "HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES"
            ),
            "kFuncCachePreferShared": "hipFuncCachePreferShared",
            # HIP's calls of these names take a host stub, not a module's function; and there
            # is nothing to set. So they only check their arguments.
            "FuncSetAttribute": (
                "function && attribute == kFuncAttributeMaxDynamicSharedSizeBytes && value >= 0 "
                "? hipSuccess : hipErrorInvalidValue"
            ),
            "FuncSetCacheConfig": (
                "function && config <= hipFuncCachePreferEqual ? hipSuccess : hipErrorInvalidValue"
            ),
            "LaunchKernel": "hipModuleLaunchKernel({arguments})",
            "GetErrorString": "(*text = hipGetErrorString(result), hipSuccess)",
        },
    ),
    float16=Half("hip/hip_fp16.h", "__half", "__has_include(<hip/hip_fp16.h>)"),
    bfloat16=Half("hip/hip_bfloat16.h", "hip_bfloat16", "__has_include(<hip/hip_bfloat16.h>)"),
    definitions=("__HIP_PLATFORM_AMD__",),
)

# By device, then by the API that its toolkit offers. The first is the default.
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
    "hygon": {"cuda": _CUDA, "hip": _HIP},
}
