"""The accelerators that can be chosen."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

from infini_build.toolkits import cuda, dtk, hygon, vendors
from infini_build.toolkits.host import Host
from infini_build.toolkits.layout import Layout
from infini_build.toolkits.model import CompilerSettings, Search, Toolkit
from infini_build.worker.targets import VENDOR_TARGETS

CPU = "cpu"


class Finder(Protocol):
    """A module, or a `Layout`."""

    def find_toolkit(self, host: Host, earlier: Path | None, /) -> Search[Toolkit]: ...

    def find_cards(self, host: Host, toolkit: Toolkit | None, /) -> list[str]:
        """An entry for each card: its architecture, if that is known."""

    def read_architecture(self, text: str, /) -> str | None: ...

    def describe(self, host: Host, toolkit: Toolkit | None, /) -> dict[str, str]:
        """More facts, for doctor."""


class Launcher(NamedTuple):
    triton_backend: str
    example_architecture: str
    source: str  # Its back end, in native/src.


@dataclass(frozen=True)
class Platform:
    name: str
    toolkit_name: str
    card_name: str
    root_variable: str
    finder: Finder
    # The first that is set lists the cards that a program may use.
    card_variables: tuple[str, ...]
    launcher: Launcher | None
    compiler_settings: Callable[[list[str]], CompilerSettings] | None = None  # For .cu sources.
    # One of `card_variables`. It numbers its cards afresh, and the first chooses among those.
    renumbering_variable: str = ""
    # Detection takes it only if no other platform has both its card and its toolkit.
    secondary: bool = False


def _described(
    name: str, toolkit_name: str, card_name: str, layout: Layout, *card_variables: str
) -> Platform:
    backend = layout.triton_backend
    launcher = (
        Launcher(backend, VENDOR_TARGETS[backend][0].name, "vendor_backend.cc") if backend else None
    )
    return Platform(
        name,
        toolkit_name,
        card_name,
        layout.root_variable,
        layout,
        card_variables,
        launcher,
        secondary=True,
    )


_CUDA_CARDS = "CUDA_VISIBLE_DEVICES"
NVIDIA = Platform(
    name="nvidia",
    toolkit_name="CUDA toolkit",
    card_name="NVIDIA GPU",
    root_variable=cuda.ROOT_VARIABLE,
    finder=cuda,
    card_variables=(_CUDA_CARDS,),
    launcher=Launcher("cuda", "sm_90", "nvidia_backend.cc"),
    compiler_settings=cuda.compiler_settings,
)
HYGON = Platform(
    name="hygon",
    toolkit_name="DTK",
    card_name="DCU",
    root_variable=dtk.ROOT_VARIABLE,
    finder=hygon,
    card_variables=("HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", _CUDA_CARDS),
    renumbering_variable="ROCR_VISIBLE_DEVICES",
    launcher=Launcher("hip", "gfx936", "hygon_backend.cc"),
    compiler_settings=hygon.compiler_settings,
)
_ALL = (
    NVIDIA,
    HYGON,
    _described("iluvatar", "CoreX toolkit", "Iluvatar GPU", vendors.ILUVATAR, _CUDA_CARDS),
    _described(
        "metax", "MACA toolkit", "MetaX GPU", vendors.METAX, "MACA_VISIBLE_DEVICES", _CUDA_CARDS
    ),
    _described("moore", "MUSA toolkit", "Moore Threads GPU", vendors.MOORE, "MUSA_VISIBLE_DEVICES"),
    _described(
        "cambricon", "Neuware toolkit", "Cambricon MLU", vendors.CAMBRICON, "MLU_VISIBLE_DEVICES"
    ),
    _described("ascend", "CANN toolkit", "Ascend NPU", vendors.ASCEND, "ASCEND_RT_VISIBLE_DEVICES"),
    _described("thead", "PPU SDK", "T-Head PPU", vendors.THEAD, _CUDA_CARDS),
    _described("mars", "HPCC toolkit", "Mars GPU", vendors.MARS, "HPCC_VISIBLE_DEVICES"),
)
PLATFORMS = {platform.name: platform for platform in _ALL}
DEVICES = (CPU, *PLATFORMS)
# Each variable that can name a `Layout`'s toolkit, and whose it is.
LAYOUT_VARIABLES = {
    variable.partition("/")[0]: platform.name
    for platform in _ALL
    if isinstance(platform.finder, Layout)
    for variable in platform.finder.variables
}
