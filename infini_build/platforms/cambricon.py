"""Cambricon MLUs."""

from .common.api import UNMAPPED_CALLS, UNMAPPED_NAMES, Api, Half, Mapping, unsigned_count
from .common.layout import ToolkitLayout
from .common.platform import Platform

_CNRT = Api(
    runtime=Mapping(
        headers=("cnrt.h",),
        call_form="cnrt{}",
        name_form="cnrt{}",
        overrides=UNMAPPED_NAMES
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
            "GetDeviceCount": unsigned_count("cnrtGetDeviceCount"),
            "GetErrorString": "cnrtGetErrorStr(error)",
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
        lacks=UNMAPPED_CALLS,
        failure="cnrtErrorNotSupport",
    ),
    # Only Cambricon's own compiler can compile these headers.
    halves=(
        Half("bang_fp16.h", "__half", "defined(__BANG__)"),
        Half("bang_bf16.h", "__bang_bfloat16", "defined(__BANG__)"),
    ),
    cuda_like=False,
)


class Cambricon(Platform):
    name = "cambricon"
    number = 2
    vendor = "Cambricon"
    toolkit_name = "Neuware toolkit"
    card_name = "Cambricon MLU"
    card_variables = ("MLU_VISIBLE_DEVICES",)
    toolkit = ToolkitLayout(
        variables=("NEUWARE_HOME",),
        places=("usr/local/neuware",),
        header="cnrt.h",
        libraries=("cnrt",),
        card_nodes="cambricon_dev[0-9]*",
        version_file="version.txt",
    )
    apis = {"cnrt": _CNRT}


PLATFORM = Cambricon()
