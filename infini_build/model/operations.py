"""The operations that a heuristic is made of.

A node is either an operation's name with the indices of earlier nodes, or one of LEAVES with a
text. A Python exception is a value, and every node that uses this value has the same exception.
`select` uses only the branch that it chooses. So the nodes can be computed in order, with no jumps.
"""

import math
import operator
from collections.abc import Callable, Iterable
from typing import Any

from .dtypes import TYPES

Node = tuple[Any, ...]

ARGUMENT, TUNED, CARD, CONSTANT, FAIL = LEAVES = ("argument", "tuned", "card", "constant", "fail")

# The card's facts that a launch can read. The keys are their names in a CARD leaf and in a
# recording.
LAUNCH_FACTS = {f"card.{fact}": fact for fact in ("name", "processors", "memory")}
# The operation `type` returns an index into this list.
PYTHON_TYPES = (
    *("none", "bool", "int", "float", "str", "tuple"),
    *("dtype", "torch_dtype", "tensor", "descriptor"),
)


def _type(value: object) -> int:
    """Our classes for a dtype, a tensor and a descriptor are named after items of PYTHON_TYPES."""
    if getattr(value, "of_torch", False):
        return PYTHON_TYPES.index("torch_dtype")
    return PYTHON_TYPES.index("none" if value is None else type(value).__name__.strip("_").lower())


def _next_power_of_2(number: int) -> int:
    """Match Triton's function, which copies the top bit into up to 63 lower bits.

    So the result is 0 for 0 and for negative numbers.
    """
    number -= 1
    for step in range(6):
        number |= number >> (1 << step)
    return number + 1


# Each operation, with a Python function that defines it. C++'s `Op` is generated from this list,
# and `arithmetic.cc` relies on its order. Add new operations only at the end.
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
    "type": _type,
    "contains": operator.contains,
    "item": operator.getitem,
    "length": len,
    # Whether the call passes an argument, or the config sets a name. Its operand is a leaf.
    "given": NotImplemented,
}


def cpp_name(operation: str) -> str:
    return f"k{operation.title().replace('_', '')}"


def needed_nodes(nodes: list[Node], results: Iterable[int]) -> list[int]:
    """Return the nodes that `results` depend on, in an order in which they can be computed."""
    needed = set(results)
    for number in reversed(range(len(nodes))):
        if number in needed and nodes[number][0] not in LEAVES:
            needed.update(nodes[number][1:])
    return sorted(needed)
