"""Finds a vendor's toolkit and cards from a description of the toolkit's directory layout."""

import re
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from infini_build.files import read_text
from infini_build.model.card import Facts
from infini_build.platforms import Platform
from infini_build.platforms.common.layout import ToolkitLayout
from infini_build.toolkits.host import Host
from infini_build.toolkits.search import (
    USUAL_PLACE,
    Candidate,
    Compiler,
    Search,
    Toolkit,
    candidates_in_order,
    find_library,
    first_usable,
    numbers,
)

UNIDENTIFIED = "unidentified"  # A card whose architecture is not known, or not needed.
_SYSTEM_LIBRARIES = ("usr/lib/*-linux-gnu", "usr/lib64", "usr/lib")
# A query runs in a child process, because a vendor's library may crash or hang.
_LOAD = """
import ctypes, sys
prefix, libraries = sys.argv[1], [ctypes.CDLL(path) for path in sys.argv[2:]]
"""
# The attributes 75 and 76 are the major and minor compute capability.
_ASK_CAPABILITY = """
count, major, minor = ctypes.c_int(), ctypes.c_int(), ctypes.c_int()
ask = libraries[0][prefix + "DeviceGetAttribute"]
if libraries[0][prefix + "GetDeviceCount"](ctypes.byref(count)) == 0:
    for card in range(count.value):
        if ask(ctypes.byref(major), 75, card) == ask(ctypes.byref(minor), 76, card) == 0:
            print("capability", major.value, minor.value)
"""


class LayoutFinder:
    COMPILERS: Mapping[str, Callable[[Toolkit, list[str]], Compiler | str]] = {}

    def __init__(self, platform: Platform, layout: ToolkitLayout) -> None:
        self._platform, self._layout = platform, layout
        (self._api,) = platform.apis

    def _guesses(self, host: Host) -> Iterator[Candidate]:
        yield Candidate(host.path(self._layout.places[0]), USUAL_PLACE)
        for pattern in self._layout.places[1:]:
            found = sorted(host.root.glob(pattern), key=lambda p: numbers(p.name), reverse=True)
            yield from (Candidate(path, USUAL_PLACE) for path in found)

    def _version(self, root: Path) -> str:
        stated = read_text(root / self._layout.version_file) if self._layout.version_file else ""
        match = re.search(r"\d+(\.\d+)+", f"{stated} {root.resolve().name}")
        return match[0] if match else ""

    def _inspect(self, root: Path, host: Host) -> Toolkit | str:
        if not (root / "include" / self._layout.header).is_file():
            return f"it has no include/{self._layout.header}"
        own = [root / name for name in ("lib64", "lib", *self._layout.more_directories)]
        own = [path for path in own if path.is_dir()]
        drivers = list(map(host.path, self._layout.driver_directories))
        system = [path for pattern in _SYSTEM_LIBRARIES for path in host.root.glob(pattern)]
        # These are never on the run path, where a stub would hide the real driver.
        stubs = [*(path / "stubs" for path in own), *sorted(root.glob("devlib/**/"))]
        libraries: list[Path] = []
        for name in self._layout.libraries:
            # The runtime library must be in the toolkit. The others may come with the driver.
            library = find_library(name, [*own, *system, *stubs] if libraries else own)
            if library is None:
                return f"it has no lib{name}.so"
            libraries.append(library)
        driver = self._layout.driver_library and find_library(
            self._layout.driver_library, [*drivers, *stubs]
        )
        programs = (root / name for name in self._layout.program_directories)
        environment = {name: root for name in self._layout.variables if "/" not in name}
        return Toolkit(
            root=root,
            version=self._version(root),
            api=self._api,
            include_directories=[root / "include"],
            libraries=libraries,
            optional_libraries=[driver] if driver else [],
            run_path=[*own, *drivers],
            strong_run_path=True,
            environment=environment,
            program_path=[path for path in programs if path.is_dir()],
            triton_environment=environment,
            triton_library_path=own,
        )

    def find_toolkit(self, host: Host, earlier: Path | None = None) -> Search[Toolkit]:
        candidates = candidates_in_order(host, self._layout.variables, earlier, self._guesses(host))
        return first_usable(candidates, lambda root: self._inspect(root, host))

    def _nodes(self, host: Host) -> list[Path]:
        return sorted(host.path("/dev").glob(self._layout.card_nodes))

    def find_cards(self, host: Host, toolkit: Toolkit | None) -> list[str]:
        if toolkit and self._platform.triton_backend:
            own = self._layout.card_query
            ask = [sys.executable, "-I", "-c", _LOAD + (own or _ASK_CAPABILITY), self._api]
            libraries = toolkit.libraries if own else toolkit.libraries[:1]
            listing = host.run([*ask, *libraries], toolkit.run_path)
            if names := re.findall(r"^card (\S+)$", listing, re.MULTILINE):
                return names
            if cards := re.findall(r"^capability (\d+) (\d+)$", listing, re.MULTILINE):
                return [self._name(int(major), int(minor)) for major, minor in cards]
        nodes, vendor = self._nodes(host), self._layout.pci_vendor
        # MetaX and Mars use one device node for all cards, and share one PCI vendor id.
        on_pci = host.pci_devices(vendor) if nodes and vendor else []
        return [UNIDENTIFIED] * len(on_pci or nodes)

    def _name(self, major: int, minor: int) -> str:
        names = (
            t.name for t in self._platform.targets if t.major == major and t.minor in {minor, None}
        )
        return next(names, f"capability {major}.{minor}")

    def find_card_facts(self, *_: object) -> list[tuple[str, Facts]]:
        return []

    def describe(self, host: Host, _: Toolkit | None) -> dict[str, str]:
        facts = {"device nodes": ", ".join(path.name for path in self._nodes(host)) or "none"}
        if vendor := self._layout.pci_vendor:
            facts["cards on PCI"] = str(len(host.pci_devices(vendor)))
        return facts
