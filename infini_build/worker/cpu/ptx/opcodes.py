"""Splits an opcode into its parts, and has the code that all kinds of instruction share."""

from collections.abc import Iterable
from typing import NamedTuple

from ..core.elementwise import ROUNDINGS
from .syntax import TYPES, Type

# PTX's names for the directions that libdevice calls rn, rz, rd and ru.
DIRECTIONS = {
    name: ROUNDINGS[known]
    for name, known in {"rn": "rn", "rz": "rz", "rm": "rd", "rp": "ru"}.items()
}


class Meaning(NamedTuple):
    """In a formula, {0}, {1} and so on are the sources. A source with lanes is given as bits."""

    target: Type
    sources: list[Type]
    formulas: list[str]  # One for each lane of the target, or for each predicate of p|q.


class Opcode:
    """An instruction is supported only if `take` or `take_one` has removed all its modifiers."""

    def __init__(self, text: str) -> None:
        self.name, *parts = text.split(".")
        self.types = [TYPES[part] for part in parts if part in TYPES]
        self.modifiers = [part for part in parts if part not in TYPES]

    def take(self, modifier: str) -> bool:
        return self.take_one([modifier]) is not None

    def take_one(self, choices: Iterable[str]) -> str | None:
        found = next((choice for choice in choices if choice in self.modifiers), None)
        if found:
            self.modifiers.remove(found)
        return found


def real_lanes(number: int, kind: Type, flush: bool) -> list[str]:
    """The lanes of a floating-point source, the lowest first, as float or double."""
    lanes = [f"{{{number}}}"]
    if kind.lanes > 1:
        shifts = range(0, kind.bits, kind.lane_bits)
        lanes = [f"ptx::As<{kind.cpp}>({lanes[0]} >> {shift})" for shift in shifts]
    return [f"ptx::Wide({f'ptx::Flush({lane})' if flush else lane})" for lane in lanes]


def limited(opcode: Opcode, values: list[str]) -> list[str]:
    limits = {"sat": "ptx::UnitInterval", "relu": "ptx::Relu"}
    limit = opcode.take_one(limits)
    return [f"{limits[limit]}({value})" for value in values] if limit else values
