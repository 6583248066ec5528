"""Huawei's Ascend NPUs."""

import dataclasses
import os
import re
from collections.abc import Collection

from ..model.cache_file import Binary
from .common import binaries
from .common.api import UNMAPPED_CALLS, UNMAPPED_NAMES, Api, Mapping, unsigned_count
from .common.layout import ToolkitLayout
from .common.platform import OR_ANOTHER_PYTHON, Compiled, Platform, TritonTarget, UnusableTriton

_ACL = Api(
    runtime=Mapping(
        headers=("acl/acl.h", "infini/rt/ascend/support_.h"),
        call_form="aclrt{}",
        name_form="aclrt{}",
        overrides=UNMAPPED_NAMES
        | {
            "Error": "aclError",
            "Stream": "aclrtStream",
            "Event": "aclrtEvent",
            "StreamCaptureStatus": "aclmdlRICaptureStatus",
            "kNotSupported": "ACL_ERROR_FEATURE_UNSUPPORTED",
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
            "StreamWaitEvent": "aclrtStreamWaitEvent(stream, event)",
            "MemGetInfo": "aclrtGetMemInfo(ACL_HBM_MEM, free, total)",
            "EventCreate": "aclrtCreateEvent(event)",
            # The flags have other meanings than in CUDA.
            "EventCreateWithFlags": "flags == 0 ? aclrtCreateEvent(event) : "
            "aclrtCreateEventWithFlag(event, flags)",
            "EventRecord": "aclrtRecordEvent(event, stream)",
            "EventQuery": "support::ascend::Query(event)",
            "EventSynchronize": "aclrtSynchronizeEvent(event)",
            "EventDestroy": "aclrtDestroyEvent(event)",
            "GetLastError": "aclrtGetLastError(ACL_RT_THREAD_LEVEL)",
            "StreamIsCapturing": "aclmdlRI model = nullptr;\n"
            "aclmdlRICaptureGetInfo(stream, status, &model)",
            "ThreadExchangeStreamCaptureMode": "aclmdlRICaptureThreadExchangeMode("
            "reinterpret_cast<aclmdlRICaptureMode*>(mode))",
            "StreamBeginCapture": "support::ascend::BeginCapture(stream, mode)",
            "StreamEndCapture": "support::ascend::EndCapture(stream, graph)",
            "GraphInstantiate": "support::ascend::Share(exec, graph)",
            "GraphLaunch": "support::ascend::Launch(exec, stream)",
            "GraphExecDestroy": "support::ascend::Release(exec)",
            "GraphDestroy": "support::ascend::Release(graph)",
        },
        lacks=UNMAPPED_CALLS,
        failure="ACL_ERROR_FEATURE_UNSUPPORTED",
        needs_device="support::ascend::UseDefaultDevice();",
    ),
    cuda_like=False,
    is_complete=True,
)
_CARD_QUERY = """
count, runtime = ctypes.c_uint(), libraries[0]
runtime.aclrtGetSocName.restype = ctypes.c_char_p
if runtime.aclrtGetDeviceCount(ctypes.byref(count)) == 0:
    for _ in range(count.value):
        print("card", runtime.aclrtGetSocName().decode())
"""
# Later releases pass other hidden arguments, and the binary does not show them.
_RELEASE = "triton_ascend 3.2.0"
_KNOWN_METADATA = {
    "hash", "target", "shared", "name", "kernel_name", "mix_mode", "parallel_mode", "tensor_kinds",
    "required_ub_bits", "bs_task_type", "workspace_size", "lock_num", "lock_init_val",
}  # fmt: skip


def _obstacle(compiled: Compiled) -> str:
    facts = compiled.metadata
    # Triton also lists the environment variables that it has read.
    unknown = facts.keys() - _KNOWN_METADATA - compiled.options.keys() - os.environ.keys()
    if unknown:
        return f"has the metadata {min(unknown)}, which this infini-build does not know"
    if "simt" in str(facts["parallel_mode"]) or facts["compile_on_910_95"]:
        return "is compiled for SIMT or for the 910_95, whose launch is not supported"
    if re.search(r"@triton_(print|assert)", compiled.stages["ttadapter"]):
        return "prints or asserts on the card, which needs a buffer that a launcher does not pass"
    return ""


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
        program_directories=(
            *("bin", "tools/bishengir/bin"),
            *("compiler/bishengir/bin", "compiler/ccec_compiler/bin"),
        ),
        card_query=_CARD_QUERY,
        driver_directories=tuple(
            f"/usr/local/Ascend/driver/lib64{inside}" for inside in ("", "/common", "/driver")
        ),
        driver_library="ascend_hal",
    )
    apis = {"acl": _ACL}

    example_architectures = ["Ascend910B4"]
    triton_backend = torch_device = "npu"
    backend_header = "ascend_backend.h"
    compiler_programs = ("bishengir-compile", "hivmc")
    options = {"multibuffer": True}
    driver_properties = {"num_aicore": "processors", "num_vectorcore": "vector_processors"}
    listing_programs = ("npu-smi",)

    def read_architecture(self, text: str) -> str | None:
        """An architecture is the exact name of a chip in the series 910B or 910_93."""
        match = re.fullmatch(r"ASCEND(910B[1-4]\w?(?:-\d)?|910_93\d\d)", text.upper())
        return f"Ascend{match[1]}" if match else None

    def card_facts(self, architecture: str) -> dict[str, int]:
        return {"major": 0, "minor": 0, "warp_size": 0, "shared_memory": 1}

    def triton_targets(self, architecture: str, backends: Collection[str]) -> list[TritonTarget]:
        return [TritonTarget(self.triton_backend, architecture, 0)]

    def refusal_of(self, triton: str) -> str:
        if triton == _RELEASE:
            return ""
        return (
            "infini-build does not know how this release passes a kernel's arguments.\n"
            "  Install triton-ascend==3.2.0."
        )

    def advice(self, triton: UnusableTriton) -> str:
        return (
            "It needs bishengir-compile and hivmc from CANN 8.5, in the toolkit or on PATH.\n"
            f"  {OR_ANOTHER_PYTHON}"
        )

    def for_launch(self, compiled: Compiled, sizes: list[int], scalars: list[str]) -> Binary:
        if obstacle := _obstacle(compiled):
            raise ValueError(f"{obstacle}.\n  Remove the statement or the option that causes this.")
        facts = compiled.metadata
        symbol = str(facts["kernel_name"])
        # The locks and the workspace come first. The grid and the place in the grid come last.
        expected = [8, 8, *sizes, *[4] * 6]
        binaries.check_mlir_parameters(compiled.stages["ttadapter"], symbol, expected)
        workspace, locks, lock_value = (
            int(str(facts.get(name, 0))) for name in ("workspace_size", "lock_num", "lock_init_val")
        )
        if not 0 <= lock_value < 2**32 or workspace >= 2**32:
            raise ValueError("needs a workspace or locks that are too large for a launcher.")
        loops = os.environ.get("TRITON_ALL_BLOCKS_PARALLEL", "").lower() in {"true", "1"}
        return dataclasses.replace(
            compiled.binary,
            symbol=symbol,
            threads=1,
            shared_bytes=0,
            scratch=((max(workspace, 0), 1),),
            vendor=(int(facts["mix_mode"] == "aiv"), int(loops), max(locks, 0), lock_value, *sizes),
        )


PLATFORM = Ascend()
