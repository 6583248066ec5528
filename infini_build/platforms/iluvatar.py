"""Iluvatar GPUs."""

from collections.abc import Collection

from .common.api import (
    CUDA,
)
from .common.layout import ToolkitLayout
from .common.platform import Platform, Target, TritonTarget


class Iluvatar(Platform):
    name = "iluvatar"
    number = 6
    vendor = "Iluvatar"
    toolkit_name = "CoreX toolkit"
    card_name = "Iluvatar GPU"
    toolkit = ToolkitLayout(
        variables=("COREX_ROOT", "COREX_HOME"),
        places=("usr/local/corex", "usr/local/corex-*"),
        header="cuda_runtime.h",
        libraries=("cudart", "cuda"),
        card_nodes="iluvatar[0-9]*",
        version_file="release-corex.txt",
    )
    apis = {"cuda": CUDA}

    targets = (
        Target("ivcore11", 7, 1, 71, 64),
        Target("ivcore10", 7, 0, 70, 64),
        Target("ivcore20", 8, 0, 80, 64),
    )
    triton_backend = "corex"
    # With SME, Iluvatar's JIT would compile each integer's value into the code of a tl.dot.
    triton_variables = {"TRITON_DISABLE_SME": "1"}
    listing_programs = ("ixsmi",)

    def triton_targets(self, architecture: str, backends: Collection[str]) -> list[TritonTarget]:
        (own,) = super().triton_targets(architecture, backends)
        # Older releases use the name "cuda". That name must not select NVIDIA's back end.
        return [own] if "nvidia" in backends else [own, own._replace(backend="cuda")]


PLATFORM = Iluvatar()
