"""Chooses the device, its toolkit and its architectures."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from infini_build.errors import BuildError
from infini_build.model.card import Facts, shared_facts
from infini_build.platforms import ACCELERATORS, CPU, PLATFORMS, Platform
from infini_build.toolkits.finders import finder
from infini_build.toolkits.host import Host
from infini_build.toolkits.request import DeviceRequest, read_cmake_architectures, read_request
from infini_build.toolkits.search import EARLIER_CHOICE, USUAL_PLACE, Search, T, Toolkit


@dataclass(frozen=True)
class Earlier:
    """What an earlier configure found. With it, configuring on a login node keeps the device."""

    device: str
    root: Path
    cards: list[str]
    facts: dict[str, Facts] = field(default_factory=dict)  # By architecture.

    @classmethod
    def read(cls, variables: Mapping[str, str]) -> "Earlier | None":
        """Read it from CMake's variables, or from CMake's cache."""
        remembered = variables.get("_INFINI_BUILD_EARLIER")
        if not remembered:
            return None
        device, root, *cards = remembered.split(";")
        return cls(
            device, Path(root), cards, json.loads(variables.get("_INFINI_BUILD_CARD_FACTS") or "{}")
        )


@dataclass(frozen=True)
class DeviceChoice:
    device: str
    reason: str
    toolkit: Toolkit | None = None
    architectures: list[str] = field(default_factory=list)
    cards: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # One message for each toolkit that has no card. That is common, so it is not a warning.
    unused_toolkits: list[str] = field(default_factory=list)

    @property
    def platform(self) -> Platform:
        return PLATFORMS[self.device]


def not_found(platform: Platform, search: Search[T]) -> str:
    tried = "".join(f"\n    {rejection}" for rejection in search.rejected)
    return (
        f"No usable {platform.toolkit_name} was found. These places were tried:{tried}\n"
        f"  Set {platform.root_variable} to its directory."
    )


def ask_for_architecture(platform: Platform, cards: list[str]) -> str:
    """Return the error for a launcher or a device source, if no architecture is known."""
    cause = (
        f"infini-build does not recognise this machine's {platform.card_name} ({cards[0]})"
        if cards
        else f"No {platform.card_name} is visible here"
    )
    return (
        f"{cause}, so the target architecture is unknown.\n"
        f"  Pass it, for example: -DINFINI_ARCHITECTURES={platform.example_architectures[0]}"
    )


def _look(
    platform: Platform, host: Host, earlier: Earlier | None
) -> tuple[Search[Toolkit], list[str]]:
    known = earlier if earlier and earlier.device == platform.name else None
    search = finder(platform).find_toolkit(host, known.root if known else None)
    cards = (
        known.cards if known and known.cards else finder(platform).find_cards(host, search.found)
    )
    return search, list(dict.fromkeys(cards))


def _accelerator(
    platform: Platform,
    host: Host,
    request: DeviceRequest,
    search: Search[Toolkit],
    cards: list[str],
) -> DeviceChoice:
    if search.found is None:
        raise BuildError(not_found(platform, search))
    present = [card for card in cards if platform.read_architecture(card)]
    known = search.found.known_architectures
    usual = [n for n in read_cmake_architectures(host, platform) if not known or n in known]
    architectures = request.architectures or list(dict.fromkeys([*usual, *present]))
    asked = [r for r in search.rejected if r.candidate.origin not in {USUAL_PLACE, EARLIER_CHOICE}]
    warnings = [
        f"This machine's {platform.card_name} is {card}, which is not among the architectures "
        f"({';'.join(architectures)}).\n  Add it to INFINI_ARCHITECTURES to embed kernels for it."
        for card in present
        if card not in architectures
    ]
    if unknown := [name for name in request.architectures if known and name not in known]:
        raise BuildError(
            f"The {platform.toolkit_name} in {search.found.root} cannot build for "
            f"{', '.join(unknown)}.\n"
            f"  Set INFINI_ARCHITECTURES to one or more of: {', '.join(known)}."
            + "".join(f"\n{warning}" for warning in warnings)
        )
    notes = [f"Did not use {rejection}" for rejection in asked]
    return DeviceChoice(
        platform.name, request.reason, search.found, architectures, cards, notes, warnings
    )


def _toolkit_without_card(platform: Platform, toolkit: Toolkit) -> str:
    how = f"-DINFINI_DEVICE={platform.name}"
    for example in platform.example_architectures[:1]:
        how = f"its architecture, for example -DINFINI_ARCHITECTURES={example}"
    return (
        f"Building for the CPU: there is a {platform.toolkit_name} in {toolkit.root}, "
        f"but no {platform.card_name}.\n  To build for that device, pass {how}.\n"
        "  To hide this message, pass -DINFINI_DEVICE=cpu."
    )


def _card_without_toolkit(platform: Platform, search: Search[Toolkit], card: str) -> str:
    name = f"{card} card" if platform.read_architecture(card) else platform.card_name
    problem = not_found(platform, search)
    return f"Building for the CPU, although this machine has a {name}. {problem}"


def _rounds() -> list[list[Platform]]:
    return [[p for p in ACCELERATORS.values() if p.secondary == later] for later in (False, True)]


def _named_through_cmake(platform: Platform, host: Host, earlier: Earlier | None) -> bool:
    """Only a list from the user counts. A project that sets its own list also builds on laptops."""
    typed = host.variables.get("_INFINI_BUILD_TYPED", "").split(";")
    still = earlier is not None and earlier.device == platform.name
    return (still or platform.cmake_language in typed) and bool(
        read_cmake_architectures(host, platform)
    )


def _only_choice(choices: list[DeviceChoice], how: str) -> DeviceChoice:
    if len(choices) > 1:
        raise BuildError(
            f"Two accelerators are {how}: {' and '.join(each.device for each in choices)}.\n"
            f"  Choose one, for example: -DINFINI_DEVICE={choices[0].device}"
        )
    return choices[0]


def _detect(host: Host, earlier: Earlier | None) -> DeviceChoice:
    warnings = []
    unused_toolkits = []
    named = []
    for platforms in _rounds():
        usable = []
        for platform in platforms:
            search, cards = _look(platform, host, earlier)
            # A secondary platform's variable may be set for another tool, so it is not a request.
            if not (search.found or platform.secondary) and host.setting(platform.root_variable):
                raise BuildError(not_found(platform, search))
            if search.found and cards:
                request = DeviceRequest(platform.name, "its card and toolkit are present", [])
                usable.append(_accelerator(platform, host, request, search, cards))
            elif search.found and _named_through_cmake(platform, host, earlier):
                request = DeviceRequest(platform.name, "CMake was given its architectures", [])
                named.append(_accelerator(platform, host, request, search, cards))
            elif search.found:
                unused_toolkits.append(_toolkit_without_card(platform, search.found))
            elif cards:
                warnings.append(_card_without_toolkit(platform, search, cards[0]))
        if usable:
            return _only_choice(usable, "present")
    if named := [choice for choice in named if choice.architectures]:
        return _only_choice(named, "given architectures")
    reason = "no accelerator has both its card and its toolkit here"
    return DeviceChoice(CPU, reason, warnings=warnings, unused_toolkits=unused_toolkits)


def select(host: Host, earlier: Earlier | None = None) -> DeviceChoice:
    request = read_request(host, earlier.device if earlier else "")
    if request.device is None:
        return _detect(host, earlier)
    if request.device == CPU:
        return DeviceChoice(CPU, request.reason)
    platform = ACCELERATORS[request.device]
    return _accelerator(platform, host, request, *_look(platform, host, earlier))


def card_facts(
    host: Host, choice: DeviceChoice, earlier: Earlier | None = None
) -> dict[str, Facts]:
    """Return the facts of the chosen cards by architecture, from the earlier configure if known."""
    if choice.toolkit is None or not choice.cards:
        return {}
    if earlier and earlier.device == choice.device and earlier.facts:
        return earlier.facts
    return shared_facts(finder(choice.platform).find_card_facts(host, choice.toolkit))


def select_toolkit(host: Host) -> Toolkit:
    """Choose the toolkit for the `env` command, which also works on a machine with no card."""
    selection = select(host)
    if selection.toolkit:
        return selection.toolkit
    if read_request(host).device == CPU:
        raise BuildError("The CPU has no toolkit to set up.\n  Name an accelerator with --device.")
    searches = {name: finder(p).find_toolkit(host, None) for name, p in ACCELERATORS.items()}
    for platforms in _rounds():
        found = {p.name: toolkit for p in platforms if (toolkit := searches[p.name].found)}
        if len(found) > 1:
            raise BuildError(
                f"There are toolkits for {' and '.join(found)}, and no card.\n"
                "  Choose one with --device."
            )
        if found:
            return next(iter(found.values()))
    tried = "\n".join(not_found(platform, searches[platform.name]) for platform in _rounds()[0])
    raise BuildError(f"{tried}\nFor another vendor's toolkit, name the device with --device.")
