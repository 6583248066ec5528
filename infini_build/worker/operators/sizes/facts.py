"""What the branches so far have shown about the numbers."""

import itertools
import math

from ....model.operator import Expression
from . import algebra
from .algebra import head

Range = tuple[float, float]  # Both ends are included. An end is an integer or an infinity.

_ANY: Range = (-math.inf, math.inf)
_MOST_VALUES = 256
_POWERS = [0, *(2**n for n in range(63))]


def _product(a: Range, b: Range) -> Range:
    corners = [x * y if x and y else 0 for x in a for y in b]
    return min(corners), max(corners)


def _floor(a: float, b: float) -> float:
    return a if math.isinf(a) else -(a < 0) if math.isinf(b) else a // b


class Facts:
    def __init__(self) -> None:
        self._ranges: dict[Expression, Range] = {}
        self._truths: dict[Expression, bool] = {}
        self._cached: dict[Expression, Range] = {}

    def limit(self, expression: Expression, low: float, high: float = math.inf) -> None:
        """`expression` is a name, or the x of `algebra.split`."""
        before = self.range(expression)
        low, high = max(low, before[0]), min(high, before[1])
        while self._truths.get(("==", expression, low)) is False:
            low += 1
        while self._truths.get(("==", expression, high)) is False:
            high -= 1
        self._ranges[expression] = low, high
        self._cached.clear()
        if head(expression) == "*" and low > 0:
            for factor in expression[1:]:
                if self.range(factor)[0] == 0:
                    self.limit(factor, 1)

    def range(self, expression: Expression) -> Range:
        if isinstance(expression, int):
            return expression, expression
        if expression not in self._cached:
            self._cached[expression] = self._range(expression)
        return self._cached[expression]

    def _range(self, expression: Expression) -> Range:
        scale, core, offset = algebra.split(expression)
        known, derived = self._ranges.get(core, _ANY), self._derived(core)
        low, high = _product((scale, scale), (max(known[0], derived[0]), min(known[1], derived[1])))
        return low + offset, high + offset

    def _derived(self, expression: Expression) -> Range:
        name = head(expression)
        if name not in {"+", "*", *algebra.OPERATIONS}:
            return (0, 1) if name == "int" else _ANY
        (low, high), *others = ranges = list(map(self.range, expression[1:]))
        if name in {"+", "min", "max"}:
            combine = {"+": sum, "min": min, "max": max}[name]
            return combine(r[0] for r in ranges), combine(r[1] for r in ranges)  # type: ignore[operator]
        if name == "*":
            for other in others:
                low, high = _product((low, high), other)
            return low, high
        if name == "next_power_of_2" or (name == "bit_length" and low >= 0):
            function = algebra.OPERATIONS[name]
            return function(int(max(low, 0))), function(int(min(high, 2**63 - 1)))
        if name in {"//", "%"} and others[0][0] > 0:
            corners = [_floor(a, b) for a in (low, high) for b in others[0]]
            return (min(corners), max(corners)) if name == "//" else (0, others[0][1] - 1)
        return (0, math.inf) if all(each[0] >= 0 for each in ranges) else _ANY

    def settled(self, expression: Expression) -> Expression:
        """Replace each part that can have only one value by that value."""
        if isinstance(expression, int):
            return expression
        low, high = self.range(expression)
        if low == high:
            return int(low)
        if head(expression) in {"+", "*", *algebra.OPERATIONS}:
            return algebra.apply(expression[0], *map(self.settled, expression[1:]))
        return expression

    def simplified(self, condition: Expression) -> Expression:
        """Return True, False, or the part of the condition that is not known."""
        name = head(condition)
        if isinstance(condition, bool) or condition in self._truths:
            return self._truths.get(condition, condition)
        if name == "not":
            return algebra.negation(self.simplified(condition[1]))
        if name in {"and", "or"}:
            left = algebra.joined(name, *map(self.simplified, condition[1:]))
            return self._truths.get(left, left)
        if name in {"==", "<="}:
            low, high = self.range(condition[1])
            if low > condition[2] or (name == "==" and high < condition[2]):
                return False
            if high <= condition[2] and (name == "<=" or low == high):
                return True
        return condition

    def assume(self, condition: Expression, truth: bool) -> None:
        name = head(condition)
        if name == "not":
            self.assume(condition[1], not truth)
            return
        self._truths[condition] = truth
        if name == ("and" if truth else "or"):
            for part in condition[1:]:
                self.assume(part, truth)
        elif name == "==":
            self.limit(condition[1], *((condition[2],) * 2 if truth else _ANY))
        elif name == "<=":
            self.limit(condition[1], *((-math.inf, condition[2]) if truth else (condition[2] + 1,)))

    def values(self, expression: Expression) -> list[int] | None:
        """Return all values that an integer may have, or None if there are too many."""
        low, high = self.range(expression)
        name = head(expression)
        found = None
        if name == "next_power_of_2":
            found = _POWERS
        elif name in {"+", "*", *algebra.OPERATIONS}:
            operands = [self.values(operand) or [] for operand in expression[1:]]
            if 0 < math.prod(map(len, operands)) <= _MOST_VALUES**2:
                found = _results(name, operands)
        if found is None and high - low < _MOST_VALUES:
            found = list(range(int(low), int(high) + 1))
        kept = found and [value for value in found if low <= value <= high]
        return kept if kept and len(kept) <= _MOST_VALUES else None


def _results(name: str, operands: list[list[int]]) -> list[int] | None:
    if name == "**" and (operands[1][0] < 0 or operands[1][-1] > 64):
        return None
    try:
        return sorted({algebra.apply(name, *each) for each in itertools.product(*operands)})
    except (ZeroDivisionError, ValueError):
        return None
