"""Describes a vendor's toolkit as data, so that `toolkits/layout.py` can find it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ToolkitLayout:
    variables: tuple[str, ...]  # "NAME/inside" means a directory under the value of NAME.
    places: tuple[str, ...]  # Glob patterns, which are tried if none of `variables` is set.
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
    # Python code that prints "card ARCHITECTURE" for each card. `libraries` has the loaded
    # libraries. With no code, the runtime is asked for CUDA's compute capability.
    card_query: str = ""
