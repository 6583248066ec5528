"""MetaX GPUs."""

from .common.api import Api, Half, hip_like_driver, hip_like_runtime
from .common.layout import ToolkitLayout
from .common.platform import CUDA_CARDS, Platform, Target

_MACA = Api(
    runtime=hip_like_runtime("mc", "mcr/mc_runtime.h"),
    driver=hip_like_driver("mc", "mcr/mc_runtime.h"),
    halves=(
        Half("common/maca_fp16.h", "__half", compiler="__MACACC__"),
        Half(
            "common/maca_bfloat16.h",
            "__maca_bfloat16",
            pair="__maca_bfloat162",
            compiler="__MACACC__",
        ),
    ),
)


class MetaX(Platform):
    name = "metax"
    number = 4
    vendor = "MetaX"
    toolkit_name = "MACA toolkit"
    card_name = "MetaX GPU"
    card_variables = ("MACA_VISIBLE_DEVICES", CUDA_CARDS)
    toolkit = ToolkitLayout(
        variables=("MACA_PATH",),
        places=("opt/maca", "opt/maca-*"),
        header="mcr/mc_runtime.h",
        libraries=("mcruntime",),
        card_nodes="mxcd",
        version_file="Version.txt",
        more_directories=("mxgpu_llvm/lib",),
        program_directories=("bin", "mxgpu_llvm/bin"),
        driver_directories=("/opt/mxdriver/lib",),
        pci_vendor=0x9999,
    )
    apis = {"mc": _MACA}

    # MetaX's Triton uses the capability that MetaX's CUDA compatibility layer reports.
    targets = (
        Target("xcore1000", 10, None, 80, 64, ("xcore1002",)),
        Target("xcore1500", 15, None, 86, 64),
        Target("xcore1600", 16, None, 89, 64),
    )
    triton_backend = "maca"
    listing_programs = ("mx-smi",)


PLATFORM = MetaX()
