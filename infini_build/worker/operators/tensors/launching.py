"""Turns the values of a launch into expressions, and into the items of signatures."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ....model.operator import ANY_INTEGER, Expression, TracedKernel, names_in, text
from ....model.signature import Item, constant_text, join_items
from ...triton.values import from_triton, integer_type, is_constexpr, is_descriptor
from ..sizes.numbers import expression_of, is_symbolic, kind_of, same
from ..sizes.path import Path, here, message_at, refuse
from .tensor import SESSION, Tensor, address, pointer, real, sizes, torch, type_key

_KINDS: dict[object, str] = {int: "integer", float: "real", bool: "truth"}


class Passed(NamedTuple):
    """One argument of a launch."""

    value: Expression
    items: list[str] | None  # What it can be in a signature. None if there are too many values.


def scalar(value: Any) -> Expression:
    kind = kind_of(value)
    assert kind
    node = expression_of(value, kind)
    if any(name[0] == "#" for name in names_in(node)):
        refuse("an operator cannot pass the address of a temporary tensor as a number.")
    return (_KINDS[kind], node)


def _tuple(parts: list[Passed]) -> Passed:
    choices = [part.items or [] for part in parts]
    comma = "," * (len(parts) == 1)
    items = [f"({join_items(each)}{comma})" for each in itertools.product(*choices)]
    return Passed(("tuple", *(part.value for part in parts)), items or None)


def constant(value: Any) -> Passed | None:
    """Return None if C++ cannot pass the value."""
    value = from_triton(value)
    if isinstance(value, tuple):
        parts = list(map(constant, value))
        return None if None in parts else _tuple(list(filter(None, parts)))
    if is_symbolic(value):
        values = Path.current.facts.values(value.node) if value.kind is int else None
        items = ["False", "True"] if value.kind is bool else list(map(str, values or ()))
        return Passed(scalar(value), items or None)
    spelled = constant_text(value)
    return Passed(("constant", text(spelled)), [spelled]) if spelled else None


def _number_item(value: Any) -> str:
    if kind_of(value) is not int:
        return "fp32" if kind_of(value) is float else "i1"
    if is_symbolic(value):
        return "i32:16" if same(value % 16, 0) else ANY_INTEGER
    return str(Item.of_integer(integer_type(value), value))


def argument(value: Any) -> Passed:
    """Describe the value of a parameter that is not a constexpr."""
    if is_constexpr(value) and (fixed := constant(value)):
        return Passed(("constexpr", fixed.value), [f"constexpr({i})" for i in fixed.items or []])
    if value is None:
        return Passed(("constant", text("None")), ["None"])
    if kind_of(value):
        passed = constant(value)
        if passed is None:
            refuse(f"the argument {value} needs more than 64 bits.")
        return Passed(passed.value, [_number_item(value)])
    if isinstance(value, tuple):
        return _tuple(list(map(argument, value)))
    if is_descriptor(value):
        base, pads = real(value.base), getattr(value, "padding", "zero") == "nan"
        layout = map(
            sizes, (value.shape, value.strides, block := list(map(int, value.block_shape)))
        )
        rounds = getattr(value, "round_f32_to_tf32", False)
        item = Item(type_key(base.dtype), block=tuple(block))
        return Passed(("descriptor", pointer(base), *layout, pads, rounds), [str(item)])
    if type(value) is not Tensor and not isinstance(value, torch().Tensor):
        refuse(f"an operator cannot pass a {type(value).__name__} to a kernel.")
    # Arguments are usually aligned. NO_JIT also embeds a variant with no hints.
    aligned = same(real(value).offset * value.itemsize % 16, 0) or same(address(value) % 16, 0)
    item = Item(type_key(value.dtype), pointer=True, aligned=aligned)
    return Passed(pointer(value), [str(item)])


def add_launch(kernel: TracedKernel, grid: Sequence[Any], given: Mapping[str, Passed]) -> None:
    same_kernel = (k for k in SESSION.kernels if k[1:-1] == kernel[1:-1])
    if (known := next(same_kernel, None)) is None:
        SESSION.kernels.append(known := kernel)
    call: dict[str, list[str]] | str = {name: each.items or [] for name, each in given.items()}
    for name in (name for name, each in given.items() if not each.items):
        call = message_at(
            here(),
            f"the constexpr {name} can have too many values, so NO_JIT cannot embed its variants.\n"
            "Fix or limit the sizes that it comes from, in ARGUMENTS or WHERE, or add RECORDING.",
        )
    if call not in known.calls:
        known.calls.append(call)
    values = ("arguments", *(("=", text(name), each.value) for name, each in given.items()))
    Path.current.add("launch", SESSION.kernels.index(known), sizes(grid), values)
