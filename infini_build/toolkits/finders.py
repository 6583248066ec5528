"""Gives each accelerator the code that finds its toolkit and its cards."""

import importlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Protocol

from infini_build.model.card import Facts
from infini_build.platforms import ACCELERATORS, Platform
from infini_build.platforms.common.layout import ToolkitLayout
from infini_build.toolkits.host import Host
from infini_build.toolkits.layout import LayoutFinder
from infini_build.toolkits.search import Compiler, Search, Toolkit


class Finder(Protocol):
    """A module of this package, or a `LayoutFinder`."""

    # A function for each CMake language. It returns a compiler for the architectures, or an error
    # message.
    COMPILERS: Mapping[str, Callable[[Toolkit, list[str]], Compiler | str]]

    def find_toolkit(self, host: Host, earlier: Path | None, /) -> Search[Toolkit]: ...

    def find_cards(self, host: Host, toolkit: Toolkit | None, /) -> list[str]:
        """Return an entry for each card. The entry is the card's architecture, if that is known."""

    def find_card_facts(self, host: Host, toolkit: Toolkit, /) -> list[tuple[str, Facts]]:
        """Return each card's architecture and facts, if we can query them."""

    def describe(self, host: Host, toolkit: Toolkit | None, /) -> dict[str, str]:
        """Return more facts, for the report of `doctor`."""


def finder(platform: Platform) -> Finder:
    if isinstance(platform.toolkit, ToolkitLayout):
        return LayoutFinder(platform, platform.toolkit)
    return importlib.import_module(f".{platform.toolkit}", __package__)


# Each variable that can name a `ToolkitLayout`'s toolkit, with the name of its platform.
LAYOUT_VARIABLES = {
    variable.partition("/")[0]: platform.name
    for platform in ACCELERATORS.values()
    if isinstance(platform.toolkit, ToolkitLayout)
    for variable in platform.toolkit.variables
}
