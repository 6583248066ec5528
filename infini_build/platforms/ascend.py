"""Ascend NPUs."""

from .common.api import UNMAPPED_CALLS, UNMAPPED_NAMES, Api, Mapping, unsigned_count
from .common.layout import ToolkitLayout
from .common.platform import Platform

_ACL = Api(
    runtime=Mapping(
        headers=("acl/acl.h", "infini/rt/ascend/graph_.h"),
        call_form="aclrt{}",
        name_form="aclrt{}",
        overrides=UNMAPPED_NAMES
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
            "GetDeviceCount": unsigned_count("aclrtGetDeviceCount"),
            "GetErrorString": "support::ascend::ErrorText(error)",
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
        lacks=UNMAPPED_CALLS,
        failure="ACL_ERROR_FEATURE_UNSUPPORTED",
    ),
    cuda_like=False,
)


class Ascend(Platform):
    name = "ascend"
    number = 3
    vendor = "Ascend"
    toolkit_name = "CANN toolkit"
    card_name = "Ascend NPU"
    card_variables = ("ASCEND_RT_VISIBLE_DEVICES",)
    toolkit = ToolkitLayout(
        variables=("ASCEND_HOME", "ASCEND_HOME_PATH"),
        places=("usr/local/Ascend/ascend-toolkit/latest", "usr/local/Ascend/cann"),
        header="acl/acl.h",
        libraries=("ascendcl",),
        card_nodes="davinci[0-9]*",
        driver_directories=tuple(
            f"/usr/local/Ascend/driver/lib64{inside}" for inside in ("", "/common", "/driver")
        ),
        driver_library="ascend_hal",
    )
    apis = {"acl": _ACL}


PLATFORM = Ascend()
