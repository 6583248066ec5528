"""The table with which a platform maps Runtime and Driver to its own API, and common parts."""

from dataclasses import dataclass, field
from typing import NamedTuple

from .offered import LAUNCHER_RUNTIME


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
    needs_device: str = ""  # A statement for the start of each call that uses the current device.


class Half(NamedTuple):
    """A toolkit's 16-bit float type. If `condition` is false, the CPU's type is used instead."""

    header: str
    name: str
    condition: str = ""
    pair: str = ""
    # If set, this macro means the vendor's compiler. Other compilers may reject the header.
    compiler: str = ""


@dataclass(frozen=True)
class Api:
    runtime: Mapping
    driver: Mapping | None = None
    halves: tuple[Half, Half] | None = None  # float16, then bfloat16.
    cuda_like: bool = True  # Whether to define cuda_bfloat16 and cuda_bfloat162.
    # Macros that the vendor's headers need.
    definitions: tuple[str, ...] = ()
    # False if some releases of the libraries lack some of the calls.
    is_complete: bool = False
    # The error for a project that uses an installed InfiniRT, if that has another API.
    infinirt_refusal: str = ""


CUDA = Api(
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


def hip_like_runtime(prefix: str, header: str, **overrides: str) -> Mapping:
    """Return a mapping that names attributes as HIP does. MetaX's two toolkits do the same."""
    attributes = (
        "ComputeCapabilityMajor",
        "ComputeCapabilityMinor",
        "WarpSize",
        "MaxSharedMemoryPerBlockOptin",
        "MultiProcessorCount",
        "MaxThreadsPerBlock",
    )
    usual = {f"kDevAttr{name}": f"{prefix}DeviceAttribute{name}" for name in attributes} | {
        "DeviceAttribute": f"{prefix}DeviceAttribute_t",
        "GraphInstantiate": f"{prefix}GraphInstantiate(exec, graph, nullptr, nullptr, 0)",
    }
    return Mapping((header,), prefix + "{}", prefix + "{}", usual | overrides)


def hip_like_driver(prefix: str, header: str) -> Mapping:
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


# For an API that has no attributes like CUDA's, and no allocation in stream order.
UNMAPPED_CALLS = ("DeviceGetAttribute", "MallocAsync", "FreeAsync")
UNMAPPED_NAMES = {"DeviceAttribute": "int"} | {
    name: str(number) for number, name in enumerate(LAUNCHER_RUNTIME.constants) if "DevAttr" in name
}


def unsigned_count(call: str) -> str:
    return (
        f"unsigned cards = 0;\nconst Error error = {call}(&cards);\n"
        "*count = static_cast<int>(cards);\nerror"
    )
