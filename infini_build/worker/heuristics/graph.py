"""The operations that a heuristic is made of, and the graph that holds them.

A node is an operation's name and the numbers of earlier nodes; or one of LEAVES and a text. A
Python exception is a value that spreads to whatever uses it, and `select` uses only the branch that
it takes. So the nodes can be computed in order, with no jump.
"""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..signature import TYPES, constant_text

Node = tuple[Any, ...]

ARGUMENT, TUNED, CONSTANT, FAIL = LEAVES = ("argument", "tuned", "constant", "fail")


def _next_power_of_2(number: int) -> int:
    """Triton's spreads the top bit over 64 places, and so gives 0 for 0 and below."""
    number -= 1
    for step in range(6):
        number |= number >> (1 << step)
    return number + 1


# With their meaning. `detail/arithmetic.h` has the same list.
OPERATIONS: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "floor_divide": operator.floordiv,
    "modulo": operator.mod,
    "power": operator.pow,
    "shift_left": operator.lshift,
    "shift_right": operator.rshift,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "less": operator.lt,
    "less_or_equal": operator.le,
    "equal": operator.eq,
    "is": lambda a, b: type(a) is type(b) and a == b,
    "not": operator.not_,
    "abs": abs,
    "int": int,
    "float": float,
    "round": round,
    "ceil": math.ceil,
    "floor": math.floor,
    "log": math.log,
    "log2": math.log2,
    "sqrt": math.sqrt,
    "bit_length": int.bit_length,
    "next_power_of_2": _next_power_of_2,
    "dtype": operator.attrgetter("dtype"),
    "address": operator.attrgetter("address"),
    "item_size": lambda dtype: TYPES[dtype.name].size,
    "select": lambda condition, a, b: a if condition else b,
}


class UntranslatableError(Exception):
    """Its text says what the heuristic does, as in "uses a try statement"."""

    place: tuple[str, int] | None = None


@dataclass(frozen=True, eq=False)
class Symbol:
    """A value that only a launch knows."""

    node: int

    def __bool__(self) -> bool:
        raise UntranslatableError("needs a launch's value where only a fixed one will do")


class Graph:
    def __init__(self, to_constant: Callable[[object], object]) -> None:
        self._to_constant = to_constant
        self._numbers: dict[Node, int] = {}

    @property
    def nodes(self) -> list[Node]:
        return list(self._numbers)

    def leaf(self, kind: str, text: str) -> Symbol:
        return self._add((kind, text))

    def apply(self, operation: str, *operands: object) -> Symbol:
        return self._add((operation, *(self.lift(operand).node for operand in operands)))

    def _add(self, node: Node) -> Symbol:
        return Symbol(self._numbers.setdefault(node, len(self._numbers)))

    def lift(self, value: object) -> Symbol:
        if isinstance(value, Symbol):
            return value
        if text := constant_text(self._to_constant(value)):
            return self.leaf(CONSTANT, text)
        if isinstance(value, int):
            high, low = divmod(value, 2**62)
            return self.apply("add", self.apply("shift_left", high, 62), low)
        raise UntranslatableError(
            f"computes with a {type(value).__name__}, where C++ has only numbers, strings, dtypes "
            "and None"
        )

    def select(self, condition: object, a: object, b: object) -> object:
        if not isinstance(condition, Symbol):
            return a if condition else b
        if isinstance(a, tuple) and isinstance(b, tuple) and len(a) == len(b):
            return tuple(self.select(condition, *pair) for pair in zip(a, b, strict=True))
        return self.apply("select", condition, a, b)
