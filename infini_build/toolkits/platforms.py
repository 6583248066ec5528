"""The accelerators that can be chosen."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Protocol

from infini_build.model.card import Facts
from infini_build.model.platforms import ACCELERATORS, Accelerator
from infini_build.model.targets import VENDOR_TARGETS
from infini_build.toolkits import cuda, dtk, dtk_compilers, hygon, vendors
from infini_build.toolkits.host import Host
from infini_build.toolkits.layout import ToolkitLayout
from infini_build.toolkits.search import Compiler, Search, Toolkit


class Finder(Protocol):
    """A module, or a `ToolkitLayout`."""

    def find_toolkit(self, host: Host, earlier: Path | None, /) -> Search[Toolkit]: ...

    def find_cards(self, host: Host, toolkit: Toolkit | None, /) -> list[str]:
        """Return an entry for each card. The entry is the card's architecture, if that is known."""

    def read_architecture(self, text: str, /) -> str | None: ...

    def describe(self, host: Host, toolkit: Toolkit | None, /) -> dict[str, str]:
        """Return more facts, for the report of `doctor`."""


class Launcher(NamedTuple):
    triton_backend: str
    example_architecture: str
    header: str  # The header of its Backend, in native/src/backends.


@dataclass(frozen=True)
class Platform:
    name: str
    toolkit_name: str
    card_name: str
    card_variables: tuple[str, ...]
    root_variable: str
    finder: Finder
    launcher: Launcher | None
    # A function for each CMake language. It returns a compiler for the architectures, or an error
    # message.
    compilers: dict[str, Callable[[Toolkit, list[str]], Compiler | str]] = field(
        default_factory=dict
    )
    # One of `card_variables`. It renumbers the cards that it selects, and the first variable in
    # `card_variables` then uses the new numbers.
    renumbering_variable: str = ""
    # Detection chooses this platform only if no other platform has both a card and a toolkit.
    secondary: bool = False
    # Returns each card's architecture and facts, on platforms where we can query them.
    find_card_facts: Callable[[Host, Toolkit], list[tuple[str, Facts]]] = lambda *_: []


def _platform(name: str, facts: Accelerator) -> Platform:
    named = functools.partial(
        Platform, name, facts.toolkit_name, facts.card_name, facts.card_variables
    )
    backend = facts.triton_backend
    if name == "nvidia":
        launcher = Launcher(backend, "sm_90", "nvidia_backend.h")
        return named(
            cuda.ROOT_VARIABLE,
            cuda,
            launcher,
            {"CUDA": cuda.compiler},
            find_card_facts=cuda.find_card_facts,
        )
    if name == "hygon":
        launcher = Launcher(backend, "gfx936", "hygon_backend.h")
        renumbering = "ROCR_VISIBLE_DEVICES"
        return named(
            dtk.ROOT_VARIABLE,
            hygon,
            launcher,
            {"CUDA": dtk_compilers.cuda_compiler, "HIP": dtk_compilers.hip_compiler},
            renumbering,
            find_card_facts=hygon.find_card_facts,
        )
    layout = replace(vendors.LAYOUTS[name], triton_backend=backend)
    shared = (
        Launcher(backend, VENDOR_TARGETS[backend][0].name, "vendor_backend.h") if backend else None
    )
    return named(layout.root_variable, layout, shared, secondary=True)


PLATFORMS = {name: _platform(name, facts) for name, facts in ACCELERATORS.items()}
HYGON = PLATFORMS["hygon"]
# Each variable that can name a `ToolkitLayout`'s toolkit, with the name of its platform.
LAYOUT_VARIABLES = {
    variable.partition("/")[0]: platform.name
    for platform in PLATFORMS.values()
    if isinstance(platform.finder, ToolkitLayout)
    for variable in platform.finder.variables
}
