"""T-Head PPUs."""

from dataclasses import replace

from .common.api import CUDA
from .common.layout import ToolkitLayout
from .common.platform import Platform

_PPU = replace(
    CUDA,
    runtime=replace(
        CUDA.runtime,
        overrides=CUDA.runtime.overrides
        | {
            # This runtime may report more free memory than total memory.
            "MemGetInfo": "const Error error = cudaMemGetInfo(free, total);\n"
            "if (error == kSuccess && *free > *total) *free = *total;\nerror"
        },
    ),
    driver=None,
)


class THead(Platform):
    name = "thead"
    number = 8
    vendor = "T-Head"
    toolkit_name = "PPU SDK"
    card_name = "T-Head PPU"
    toolkit = ToolkitLayout(
        variables=("THEAD_CUDA_ROOT", "PPU_CUDA_ROOT", "PPU_SDK_ROOT/CUDA_SDK"),
        places=("usr/local/PPU_SDK/CUDA_SDK",),
        header="cuda_runtime.h",
        libraries=("cudart",),
        card_nodes="alixpu_ppu[0-9]*",
        more_directories=("../lib",),
    )
    apis = {"cuda": _PPU}


PLATFORM = THead()
