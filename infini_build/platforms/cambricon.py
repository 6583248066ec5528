"""Cambricon MLUs."""

import dataclasses
import re
from collections.abc import Collection

from ..model.cache_file import Binary
from .common import binaries
from .common.api import UNMAPPED_CALLS, UNMAPPED_NAMES, Api, Half, Mapping, unsigned_count
from .common.layout import ToolkitLayout
from .common.platform import OR_ANOTHER_PYTHON, Compiled, Platform, TritonTarget, UnusableTriton

_CNRT = Api(
    runtime=Mapping(
        headers=("cnrt.h",),
        call_form="cnrt{}",
        name_form="cnrt{}",
        overrides=UNMAPPED_NAMES
        | {
            "Error": "cnrtRet_t",
            "Stream": "cnrtQueue_t",
            "Event": "cnrtNotifier_t",
            "StreamCaptureStatus": "cnrtQueueCaptureStatus_t",
            "kNotSupported": "cnrtErrorNotSupport",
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
            "StreamWaitEvent": "cnrtQueueWaitNotifier(event, stream, flags)",
            "MallocHost": "cnrtHostMalloc(pointer, bytes)",
            "EventCreate": "cnrtNotifierCreate(event)",
            "EventCreateWithFlags": "cnrtNotifierCreateWithFlags(event, flags)",
            "EventRecord": "cnrtPlaceNotifier(event, stream)",
            "EventQuery": "cnrtQueryNotifier(event)",
            "EventSynchronize": "cnrtWaitNotifier(event)",
            "EventDestroy": "cnrtNotifierDestroy(event)",
            "EventElapsedTime": "cnrtNotifierElapsedTime(start, end, milliseconds)",
            "StreamIsCapturing": "cnrtQueueIsCapturing(stream, status)",
            "ThreadExchangeStreamCaptureMode": "cnrtThreadExchangeQueueCaptureMode(mode)",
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
    is_complete=True,
)
# The attribute 0x20a is the version of the instruction set.
_CARD_QUERY = """
count, device, version, driver = ctypes.c_int(), ctypes.c_uint64(), ctypes.c_int(), libraries[1]
if driver.cnInit(0) == driver.cnDeviceGetCount(ctypes.byref(count)) == 0:
    for card in range(count.value):
        driver.cnDeviceGet(ctypes.byref(device), card)
        if driver.cnDeviceGetAttribute(ctypes.byref(version), 0x20A, device) == 0:
            print("card", f"mtp_{version.value}")
"""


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
        libraries=("cnrt", "cndrv"),
        card_nodes="cambricon_dev[0-9]*",
        version_file="version.txt",
        card_query=_CARD_QUERY,
    )
    apis = {"cnrt": _CNRT}

    example_architectures = ["mtp_592"]
    triton_backend = torch_device = "mlu"
    backend_header = "cambricon_backend.h"
    compiler_programs = ("cnas", "cnlink")
    fixed_options = {"is_linear": False, "restrict_ptr_hint": False, "can_promote_shared": False}
    options = {"force_use_shared_memory": False, "opt_level": "O3", "precision_mode": "precision"}
    driver_properties = {"cluster_num": "processors"}
    listing_programs = ("cnmon",)

    def read_architecture(self, text: str) -> str | None:
        return text.lower() if re.fullmatch(r"mtp_[1-9]\d\d", text.lower()) else None

    def card_facts(self, architecture: str) -> dict[str, int]:
        return {"major": int(architecture[4]), "minor": 0, "warp_size": 0}

    def triton_targets(self, architecture: str, backends: Collection[str]) -> list[TritonTarget]:
        return [TritonTarget(self.triton_backend, int(architecture[4:]), 0)]

    def architecture_of(self, triton_arch: int | str) -> str:
        return f"mtp_{triton_arch}"

    def advice(self, triton: UnusableTriton) -> str:
        return f"It needs cnas and cnlink from Neuware 4.1 or later.\n  {OR_ANOTHER_PYTHON}"

    def for_launch(self, compiled: Compiled, sizes: list[int], scalars: list[str]) -> Binary:
        # The vendor's launcher passes these as fp32, and no source says what the kernel reads.
        if narrow := {"fp16", "bf16"}.intersection(scalars):
            raise ValueError(
                f"has a scalar parameter of type {min(narrow)}, which is not supported on "
                "Cambricon.\n  Make that parameter fp32, and convert it in the kernel."
            )
        facts, binary = compiled.metadata, compiled.binary
        warps = facts["num_warps"]
        if warps not in {1, 4} or "promote_shared" not in facts:
            raise ValueError(
                "has metadata that this infini-build does not know how to launch.\n"
                "  Use num_warps=1 or num_warps=4, and the Triton of FlagTree for Cambricon."
            )
        binaries.check_mlir_parameters(compiled.stages["ttir"], binary.symbol, sizes)
        vendor = (int(bool(facts["promote_shared"])),)
        return dataclasses.replace(binary, threads=int(str(warps)), scratch=(), vendor=vendor)


PLATFORM = Cambricon()
