"""The InfiniRT that a project found before infini-build."""

from dataclasses import dataclass
from pathlib import Path

from infini_build.errors import BuildError
from infini_build.platforms import DEVICES
from infini_build.toolkits.host import Host


@dataclass(frozen=True)
class InfiniRt:
    include_directories: list[Path]
    devices: list[str]


def find_infinirt(host: Host) -> InfiniRt | None:
    given = host.variables.get("_INFINI_BUILD_INFINIRT")
    if given is None:
        return None
    directories = [Path(directory) for directory in given.split(";") if directory]

    def has(header: str) -> bool:
        return any((directory / header).is_file() for directory in directories)

    # Only InfiniRT's package config file lists the enabled devices. The headers are less reliable,
    # because a prefix may still have the headers of an earlier installation.
    listed = host.variables.get("InfiniRT_ENABLED_BACKENDS", "").lower().split(";")
    devices = [name for name in DEVICES if has(f"infini/rt/{name}/device_.h")]
    devices = [name for name in devices if name in listed] or devices
    if not devices or not has("infini/rt.h"):
        raise BuildError(
            f"The include directories of InfiniRT's target ({given}) do not contain infini/rt.h, "
            "or do not contain the headers of any device.\n"
            "  Install InfiniRT, and find the installed copy with find_package(InfiniRT)."
        )
    return InfiniRt(directories, devices)
