"""Finds a vendor's toolkit and cards from a description of the toolkit's directory layout."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from infini_build.files import read_text
from infini_build.model import targets
from infini_build.toolkits.host import Host
from infini_build.toolkits.search import (
    USUAL_PLACE,
    Candidate,
    Search,
    Toolkit,
    candidates_in_order,
    find_library,
    first_usable,
    numbers,
)

UNIDENTIFIED = "unidentified"  # A card whose architecture is not known, or not needed.
_SYSTEM_LIBRARIES = ("usr/lib/*-linux-gnu", "usr/lib64", "usr/lib")
# This script runs in a child process, because a vendor's library may crash or hang. The attributes
# 75 and 76 are the major and minor compute capability.
_ASK_RUNTIME = """
import ctypes, sys
library, prefix = ctypes.CDLL(sys.argv[1]), sys.argv[2]
count, major, minor = ctypes.c_int(), ctypes.c_int(), ctypes.c_int()
ask = library[prefix + "DeviceGetAttribute"]
if library[prefix + "GetDeviceCount"](ctypes.byref(count)) == 0:
    for card in range(count.value):
        if ask(ctypes.byref(major), 75, card) == ask(ctypes.byref(minor), 76, card) == 0:
            print("capability", major.value, minor.value)
"""


@dataclass(frozen=True)
class ToolkitLayout:
    variables: tuple[str, ...]  # In the format that `candidates_in_order` accepts.
    places: tuple[str, ...]  # Glob patterns, which are tried if none of `variables` is set.
    api: str
    header: str
    libraries: tuple[str, ...]  # The runtime library is first.
    card_nodes: str  # A pattern under /dev.
    version_file: str = ""
    more_directories: tuple[str, ...] = ()  # Library directories other than lib64 and lib.
    program_directories: tuple[str, ...] = ("bin",)
    # These are always on the run path. Compute nodes may have them when the login node does not.
    driver_directories: tuple[str, ...] = ()
    # The runtime library needs this library. The toolkit's stub is enough for linking.
    driver_library: str = ""
    pci_vendor: int | None = None
    triton_backend: str = ""  # Filled in from the list of platforms.

    @property
    def root_variable(self) -> str:
        return self.variables[0]

    def _guesses(self, host: Host) -> Iterator[Candidate]:
        yield Candidate(host.path(self.places[0]), USUAL_PLACE)
        for pattern in self.places[1:]:
            found = sorted(host.root.glob(pattern), key=lambda p: numbers(p.name), reverse=True)
            yield from (Candidate(path, USUAL_PLACE) for path in found)

    def _version(self, root: Path) -> str:
        stated = read_text(root / self.version_file) if self.version_file else ""
        match = re.search(r"\d+(\.\d+)+", f"{stated} {root.resolve().name}")
        return match[0] if match else ""

    def _inspect(self, root: Path, host: Host) -> Toolkit | str:
        if not (root / "include" / self.header).is_file():
            return f"it has no include/{self.header}"
        own = [root / name for name in ("lib64", "lib", *self.more_directories)]
        own = [path for path in own if path.is_dir()]
        drivers = list(map(host.path, self.driver_directories))
        system = [path for pattern in _SYSTEM_LIBRARIES for path in host.root.glob(pattern)]
        # These are never on the run path, where a stub would hide the real driver.
        stubs = [*(path / "stubs" for path in own), *sorted(root.glob("devlib/**/"))]
        libraries: list[Path] = []
        for name in self.libraries:
            # The runtime library must be in the toolkit. The others may come with the driver.
            library = find_library(name, [*own, *system, *stubs] if libraries else own)
            if library is None:
                return f"it has no lib{name}.so"
            libraries.append(library)
        driver = self.driver_library and find_library(self.driver_library, [*drivers, *stubs])
        programs = (root / name for name in self.program_directories)
        environment = {name: root for name in self.variables if "/" not in name}
        return Toolkit(
            root=root,
            version=self._version(root),
            api=self.api,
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
        candidates = candidates_in_order(host, self.variables, earlier, self._guesses(host))
        return first_usable(candidates, lambda root: self._inspect(root, host))

    def _on_pci(self, host: Host) -> int:
        vendors = host.path("/sys/bus/pci/devices").glob("*/vendor")
        wanted = f"{self.pci_vendor or 0:#06x}"
        return sum(read_text(path).strip().lower() == wanted for path in vendors)

    def _nodes(self, host: Host) -> list[Path]:
        return sorted(host.path("/dev").glob(self.card_nodes))

    def find_cards(self, host: Host, toolkit: Toolkit | None) -> list[str]:
        if toolkit and self.triton_backend:
            ask: list[str | Path] = [sys.executable, "-I", "-c", _ASK_RUNTIME, toolkit.libraries[0]]
            listing = host.run([*ask, self.api], toolkit.run_path)
            if cards := re.findall(r"^capability (\d+) (\d+)$", listing, re.MULTILINE):
                return [self._name(int(major), int(minor)) for major, minor in cards]
        nodes = len(self._nodes(host))
        # MetaX and Mars use one device node for all cards, and share one PCI vendor id.
        on_pci = self._on_pci(host) if nodes and self.pci_vendor else 0
        return [UNIDENTIFIED] * (on_pci or nodes)

    def _name(self, major: int, minor: int) -> str:
        target = targets.with_capability(self.triton_backend, major, minor)
        return target.name if target else f"capability {major}.{minor}"

    def read_architecture(self, text: str) -> str | None:
        target = targets.named(self.triton_backend, text.lower())
        return target.name if target else None

    def describe(self, host: Host, _: Toolkit | None) -> dict[str, str]:
        facts = {"device nodes": ", ".join(path.name for path in self._nodes(host)) or "none"}
        return facts | ({"cards on PCI": str(self._on_pci(host))} if self.pci_vendor else {})
