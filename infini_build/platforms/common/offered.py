"""The types, constants and calls that Runtime and Driver have on every platform.

Each name is listed with its CUDA spelling, without the prefix. A platform's table lists only the
differences from CUDA.
"""

from typing import NamedTuple


class OfferedApi(NamedTuple):
    result: str  # The type that every call returns.
    types: dict[str, str]
    constants: dict[str, str]
    calls: dict[str, str]  # The parameters of each call. A call that uses T is a template.


_COPY = "void* to, const void* from, std::size_t bytes, MemcpyKind kind"
_FILL = "void* pointer, int value, std::size_t bytes"

RUNTIME = OfferedApi(
    result="Error",
    types={
        "Error": "Error_t",
        "Stream": "Stream_t",
        "Event": "Event_t",
        "Graph": "Graph_t",
        "GraphExec": "GraphExec_t",
        "StreamCaptureMode": "StreamCaptureMode",
        "MemcpyKind": "MemcpyKind",
        "DeviceAttribute": "DeviceAttr",
    },
    constants={
        f"k{name}": name
        for name in (
            "Success",
            "DevAttrComputeCapabilityMajor",
            "DevAttrComputeCapabilityMinor",
            "DevAttrWarpSize",
            "DevAttrMaxSharedMemoryPerBlockOptin",
            "MemcpyHostToHost",
            "MemcpyHostToDevice",
            "MemcpyDeviceToHost",
            "MemcpyDeviceToDevice",
            "StreamCaptureModeGlobal",
            "StreamCaptureModeThreadLocal",
            "StreamCaptureModeRelaxed",
        )
    },
    calls={
        "SetDevice": "int device",
        "GetDevice": "int* device",
        "GetDeviceCount": "int* count",
        "DeviceSynchronize": "",
        "DeviceGetAttribute": "int* value, DeviceAttribute attribute, int device",
        "Malloc": "T** pointer, std::size_t bytes",
        "MallocHost": "T** pointer, std::size_t bytes",
        "MallocAsync": "T** pointer, std::size_t bytes, Stream stream",
        "Free": "void* pointer",
        "FreeHost": "void* pointer",
        "FreeAsync": "void* pointer, Stream stream",
        "MemGetInfo": "std::size_t* free, std::size_t* total",
        "Memcpy": _COPY,
        "MemcpyAsync": f"{_COPY}, Stream stream = nullptr",
        "Memset": _FILL,
        "MemsetAsync": f"{_FILL}, Stream stream = nullptr",
        "StreamCreate": "Stream* stream",
        "StreamDestroy": "Stream stream",
        "StreamSynchronize": "Stream stream",
        "StreamWaitEvent": "Stream stream, Event event, unsigned flags = 0",
        "EventCreate": "Event* event",
        "EventCreateWithFlags": "Event* event, unsigned flags",
        "EventRecord": "Event event, Stream stream = nullptr",
        "EventQuery": "Event event",
        "EventSynchronize": "Event event",
        "EventDestroy": "Event event",
        "EventElapsedTime": "float* milliseconds, Event start, Event end",
        "StreamBeginCapture": "Stream stream, StreamCaptureMode mode",
        "StreamEndCapture": "Stream stream, Graph* graph",
        "GraphInstantiate": "GraphExec* exec, Graph graph",
        "GraphLaunch": "GraphExec exec, Stream stream",
        "GraphExecDestroy": "GraphExec exec",
        "GraphDestroy": "Graph graph",
    },
)

DRIVER = OfferedApi(
    result="Result",
    types={
        "Result": "CUresult",
        "Module": "CUmodule",
        "Function": "CUfunction",
        "Stream": "CUstream",
        "FuncAttribute": "CUfunction_attribute",
        "FuncCache": "CUfunc_cache",
    },
    constants={
        "kSuccess": "CUDA_SUCCESS",
        "kFuncAttributeSharedSizeBytes": "CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES",
        "kFuncAttributeMaxDynamicSharedSizeBytes": (
            "CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES"
        ),
        "kFuncCachePreferShared": "CU_FUNC_CACHE_PREFER_SHARED",
    },
    calls={
        "ModuleLoadData": "Module* module, const void* image",
        "ModuleGetFunction": "Function* function, Module module, const char* name",
        "ModuleUnload": "Module module",
        "FuncGetAttribute": "int* value, FuncAttribute attribute, Function function",
        "FuncSetAttribute": "Function function, FuncAttribute attribute, int value",
        "FuncSetCacheConfig": "Function function, FuncCache config",
        "LaunchKernel": (
            "Function function, unsigned grid_x, unsigned grid_y, unsigned grid_z, "
            "unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes, "
            "Stream stream, void** arguments, void** extra"
        ),
    },
)

# The launcher has its own, larger Runtime and Driver, because an installed InfiniRT may not have
# every call that the launcher needs.
LAUNCHER_RUNTIME = RUNTIME._replace(
    types=RUNTIME.types | {"StreamCaptureStatus": "StreamCaptureStatus"},
    constants=RUNTIME.constants
    | {
        "kDevAttrMultiProcessorCount": "DevAttrMultiProcessorCount",
        "kDevAttrMaxThreadsPerBlock": "DevAttrMaxThreadsPerBlock",
        "kNotSupported": "ErrorNotSupported",
    },
    calls=RUNTIME.calls
    | {
        "ThreadExchangeStreamCaptureMode": "StreamCaptureMode* mode",
        "StreamIsCapturing": "Stream stream, StreamCaptureStatus* status",
        "GetLastError": "",
    },
)
LAUNCHER_DRIVER = DRIVER._replace(
    constants=DRIVER.constants | {"kNotSupported": "CUDA_ERROR_NOT_SUPPORTED"},
    calls=DRIVER.calls
    | {
        "GetErrorString": "Result result, const char** text",
        "DeviceGetName": "char* name, int length, int device",
    },
)
# The calls that a simple launch needs. A launcher links even if a toolkit has no other call.
LAUNCHER_ESSENTIALS = frozenset({
    "SetDevice", "GetDevice", "DeviceGetAttribute", "Malloc", "Free", "StreamSynchronize",
    "ModuleLoadData", "ModuleGetFunction", "ModuleUnload", "LaunchKernel",
})  # fmt: skip
