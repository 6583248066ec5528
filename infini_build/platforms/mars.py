"""Mars GPUs."""

from .common.api import Api, Half, hip_like_runtime
from .common.layout import ToolkitLayout
from .common.platform import Platform

_HPCC = Api(
    runtime=hip_like_runtime("hc", "hcr/hc_runtime.h"),
    halves=(
        Half("common/hpcc_fp16.h", "__half", compiler="__HPCC__"),
        Half(
            "common/hpcc_bfloat16.h",
            "__hpcc_bfloat16",
            pair="__hpcc_bfloat162",
            compiler="__HPCC__",
        ),
    ),
)


class Mars(Platform):
    name = "mars"
    number = 9
    vendor = "Mars"
    toolkit_name = "HPCC toolkit"
    card_name = "Mars GPU"
    card_variables = ("HPCC_VISIBLE_DEVICES",)
    toolkit = ToolkitLayout(
        variables=("HPCC_PATH",),
        places=("opt/hpcc", "opt/hpcc-*"),
        header="hcr/hc_runtime.h",
        libraries=("hcruntime",),
        card_nodes="htcd",
        version_file="Version.txt",
        pci_vendor=0x9999,
    )
    apis = {"hc": _HPCC}


PLATFORM = Mars()
