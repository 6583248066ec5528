"""Mars GPUs."""

from .common.api import Api, hip_like_runtime
from .common.layout import ToolkitLayout
from .common.platform import Platform
from .metax import MACA_HALVES

_HPCC = Api(runtime=hip_like_runtime("hc", "hcr/hc_runtime.h"), halves=MACA_HALVES)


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
