"""Finds how values change along an axis (their trend), so that adjacent elements move together.

Integers can wrap around. So a trend includes checks on the two ends of a row, which are made at run
time.
"""

import enum
from collections.abc import Callable, Sequence
from typing import NamedTuple

from .ir import Operation

Index = tuple[str, ...]
Element = Callable[[Index], str]


class Kind(enum.Enum):
    UNKNOWN = enum.auto()
    FLAT = enum.auto()  # All elements are equal.
    RAMP = enum.auto()  # Each step adds one, or one element for pointers. It may wrap around.
    INTERVAL = enum.auto()  # A mask with no false between two trues.


class Trend(NamedTuple):
    kind: Kind
    # The trend is true for a row if, for each of these integers, last == first + (row length - 1).
    counters: tuple[Element, ...] = ()


UNKNOWN, FLAT, RAMP = Trend(Kind.UNKNOWN), Trend(Kind.FLAT), Trend(Kind.RAMP)

_SIGNED_ORDERINGS = range(2, 6)  # Indices into MLIR's integer predicates.


def combine(operation: Operation, operands: Sequence[tuple[Trend, Element]], own: Element) -> Trend:
    """Return the trend of an elementwise operation's result. `own` returns its elements."""
    kinds = tuple(trend.kind for trend, _ in operands)
    inherited = tuple(dict.fromkeys(at for trend, _ in operands for at in trend.counters))
    if set(kinds) == {Kind.FLAT}:
        return FLAT
    if operation.name == "arith.andi" and set(kinds) <= {Kind.FLAT, Kind.INTERVAL}:
        return Trend(Kind.INTERVAL, inherited)
    if [kind for kind in kinds if kind != Kind.FLAT] != [Kind.RAMP]:
        return UNKNOWN

    position = kinds.index(Kind.RAMP)
    unwrapped = (*inherited, operands[position][1])
    match operation.name, position:
        case ("arith.addi", _) | ("arith.subi", 0) | ("tt.addptr", 0):
            return Trend(Kind.RAMP, inherited)
        case ("arith.extsi", _) | ("tt.addptr", 1):
            return Trend(Kind.RAMP, unwrapped)
        # These rise by at most one in each step. So if the total rise is the number of steps, they
        # rose by exactly one in every step.
        case ("arith.remsi", 0) | ("arith.minsi", _) | ("arith.maxsi", _):
            return Trend(Kind.RAMP, (*unwrapped, own))
        case ("arith.cmpi", _) if operation.integer("predicate") in _SIGNED_ORDERINGS:
            return Trend(Kind.INTERVAL, unwrapped)
    return UNKNOWN


def rearrange(
    trends: Sequence[Trend], rank: int, source_index: Callable[[Index], Index]
) -> tuple[Trend, ...]:
    """The trends of a view that adds, drops or reorders its source's axes."""

    def through(counter: Element) -> Element:
        return lambda index: counter(source_index(index))

    axes = tuple(f"axis{number}" for number in range(rank))
    by_axis = dict(zip(source_index(axes), trends, strict=True))
    found = (by_axis.get(axis, FLAT) for axis in axes)
    return tuple(Trend(trend.kind, tuple(map(through, trend.counters))) for trend in found)
