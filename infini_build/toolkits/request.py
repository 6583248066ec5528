"""Reads what the user asked for: the device, and its architectures."""

import functools
import re
from collections.abc import Collection
from dataclasses import dataclass

from infini_build.errors import BuildError
from infini_build.platforms import ACCELERATORS, CPU, DEVICES, Platform
from infini_build.toolkits.finders import finder
from infini_build.toolkits.host import Host
from infini_build.toolkits.infinirt import find_infinirt

_TRUE = {"1", "ON", "YES", "TRUE", "Y"}
_FALSE = {"0", "OFF", "NO", "FALSE", "N", "IGNORE", "NOTFOUND"}


@dataclass(frozen=True)
class DeviceRequest:
    device: str | None  # None means that the device is detected.
    reason: str
    architectures: list[str]


def read_switch(host: Host, name: str, *, default: bool) -> bool:
    value = host.variables.get(name, "").strip().upper()
    if value and value not in _TRUE | _FALSE:
        raise BuildError(f"{name} is '{host.variables[name]}'.\n  Set it to ON or OFF.")
    return value in _TRUE if value else default


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s,;]+", text)


def read_architectures(
    host: Host, variable: str, preferred: Collection[str] = ()
) -> dict[str, str]:
    """Each architecture in a variable, with its device."""
    found: dict[str, str] = {}
    words = _words(host.variables.get(variable, ""))

    @functools.cache  # It searches for the toolkit, and is the same for every word.
    def rank(platform: Platform) -> tuple[bool, ...]:
        names = list(map(platform.read_architecture, words))
        has_toolkit = finder(platform).find_toolkit(host, None).found is not None
        is_usual = any(platform.is_usual(name) for name in names if name)
        return all(names), platform.name in preferred, has_toolkit, is_usual

    for word in words:
        platforms = [each for each in ACCELERATORS.values() if each.read_architecture(word)]
        if not platforms:
            examples = ", ".join(
                e for p in ACCELERATORS.values() for e in p.example_architectures[:1]
            )
            raise BuildError(
                f"'{word}', in {variable}, is not an architecture.\n"
                f"  Use a name such as {examples}. Or leave the list empty, to build for the "
                "cards of this machine."
            )
        # AMD and Hygon share some architectures.
        platform = max(reversed(platforms), key=rank) if platforms[1:] else platforms[0]
        found[str(platform.read_architecture(word))] = platform.name
    return found


def read_cmake_architectures(host: Host, platform: Platform) -> list[str]:
    """Return the architectures in CMAKE_<language>_ARCHITECTURES that launchers can use.

    Other code uses that list too, so it may contain `native`, or architectures that are too old.
    """
    words = _words(host.variables.get(f"_INFINI_BUILD_GIVEN_{platform.cmake_language}", ""))
    names = filter(None, map(platform.read_architecture, words))
    return [name for name in dict.fromkeys(names) if not platform.is_too_old(name)]


def _only(devices: dict[str, str]) -> tuple[str, str]:
    """Return the only device in `devices`, and the setting that chose it."""
    if len(devices) > 1:
        causes = " and ".join(f"{device} ({cause})" for device, cause in devices.items())
        raise BuildError(
            f"Two accelerators are chosen at once: {causes}.\n"
            "  A build supports the CPU and one accelerator. Choose one accelerator, and use a "
            "separate build directory for the other."
        )
    device, cause = next(iter(devices.items()))
    if device not in DEVICES:
        raise BuildError(
            f"'{device}' ({cause}) is not a device.\n  Choose one of: {', '.join(DEVICES)}."
        )
    return device, cause


def read_request(host: Host, earlier_device: str = "") -> DeviceRequest:
    given = [word.lower() for word in _words(host.variables.get("INFINI_DEVICE", ""))]
    named = {device: "INFINI_DEVICE" for device in given if device != CPU}
    is_cpu = bool(given and not named)
    named = named or {
        device: f"WITH_{device.upper()}"
        for device in ACCELERATORS
        if not is_cpu and read_switch(host, f"WITH_{device.upper()}", default=False)
    }
    listed = read_architectures(host, "INFINI_ARCHITECTURES", named or [earlier_device])
    owners = [each for each in ACCELERATORS.values() if each.architectures_alias]
    aliases = {
        owner: read_architectures(host, owner.architectures_alias, [owner.name]) for owner in owners
    }
    for owner, alias in aliases.items():
        if alias and listed.keys() != alias.keys() and owner.name in listed.values():
            raise BuildError(
                f"INFINI_ARCHITECTURES ({';'.join(listed)}) and its alias "
                f"{owner.architectures_alias} ({';'.join(alias)}) disagree.\n"
                "  Set one of them, and leave the other empty."
            )
    if is_cpu:
        return DeviceRequest(CPU, "INFINI_DEVICE", [])
    # A project may set an alias even when it is built for another device.
    for owner, alias in aliases.items():
        if not listed and (not named or owner.name in named):
            listed = alias
    implied = {device: f"the architecture {name}" for name, device in listed.items()}
    infinirt = find_infinirt(host)
    installed = [name for name in infinirt.devices if name != CPU] if infinirt else []
    if infinirt and not installed:
        if implied | named:
            device, cause = _only(implied | named)
            raise BuildError(
                f"{device} ({cause}) is chosen, but the installed InfiniRT has only the CPU.\n"
                f"  Build InfiniRT with -DWITH_{device.upper()}=ON, or choose the CPU."
            )
        return DeviceRequest(CPU, "the installed InfiniRT has no accelerator", [])
    named = dict.fromkeys(installed, "the installed InfiniRT") | named
    if not named and not implied:
        detect = read_switch(host, "AUTO_DETECT_DEVICES", default=True)
        return DeviceRequest(None if detect else CPU, "AUTO_DETECT_DEVICES is off", [])
    device, cause = _only(implied | named)
    return DeviceRequest(device, cause, list(listed))
