"""Turns a signature into a call of the kernel, and that call back into a signature."""

from typing import Any, NamedTuple

from . import triton_api
from .interface import Interface
from .job import Argument, Rule
from .signature import (
    Default,
    Item,
    constant_text,
    is_float,
    join_items,
    parse_constant,
    parse_item,
    split_items,
)
from .triton_api import Call, FakePointer, Toolchain

# The least multiple of 16 that Triton gives each integer type that it picks by value.
_LEAST = {"i32": 16, "i64": 2**31, "u64": 2**63}


class Bound(NamedTuple):
    call: Call
    # In Triton's own words: hints that it would not use are gone.
    items: list[Item | str]

    @property
    def signature(self) -> str:
        return join_items(self.items)

    @property
    def passed(self) -> dict[int, Item]:
        """The kernel's parameters, by their place among the launcher's arguments."""
        return {
            i: item for i, item in enumerate(self.items) if isinstance(item, Item) and item.passed
        }


def _family(item: Item) -> str:
    if item.pointer or item.type == "None":
        return "pointer"
    return "float" if is_float(item.type) else "integer"


def _example(item: Item, rule: Rule, parameter: Any) -> object:
    """A value for which Triton picks this item. Raise ValueError if no C++ call could."""
    if rule.annotation:
        forced = parse_item(rule.annotation)
        if _family(item) != _family(forced):
            raise ValueError(f"the kernel's annotation makes it {forced}, so it cannot be {item}.")
        item = item._replace(type=forced.type, pointer=forced.pointer)
    if item.type == "None":
        return None
    if item.pointer:
        return FakePointer(item)
    if item.type == "i1":
        return not item.aligned
    # Older releases ignore a float annotation; the same signature serves them too.
    if item.type == "fp32" or (is_float(item.type) and parameter.annotation):
        return 0.5
    if rule.annotation or item.type == "i32":
        return 1 if item.one else 16 + (not item.aligned)
    if item.type in _LEAST and not item.one:
        return _LEAST[item.type] + (not item.aligned)
    raise ValueError(
        f"no call can pass {item}. Without an annotation in the kernel, Triton sees an integer "
        "as i32, i64 or u64 by its value, and every float as fp32."
    )


def _value(argument: Argument, text: str | None, interface: Interface) -> object:
    parameter = interface.parameters.get(argument.name)
    if text is None:
        return parse_constant(argument.default or "")
    if argument.rule is not None:
        return _example(parse_item(text), argument.rule, parameter)
    value = parse_constant(text)
    if constant_text(value) is None or (value is Default.VALUE and argument.default != text):
        raise ValueError(f"no call can pass {text}. Give such a value in CONSTANTS.")
    return value


def bind(signature: str, function: Any, interface: Interface, toolchain: Toolchain) -> Bound:
    arguments = interface.arguments
    texts: list[str | None] = [*split_items(signature)]
    if len(texts) > len(arguments) or any(a.default is None for a in arguments[len(texts) :]):
        raise interface.error(
            f'takes {len(arguments)} arguments, but the signature "{signature}" has {len(texts)}.\n'
            f"  Give one item for each of: {', '.join(a.name for a in arguments)}."
        )
    texts += [None] * (len(arguments) - len(texts))
    given = {}
    for argument, text in zip(arguments, texts, strict=True):
        try:
            given[argument.name] = _value(argument, text, interface)
        except ValueError as error:
            raise interface.error(
                f'cannot take {argument.name} from the signature "{signature}":\n  {error}'
            ) from None

    known = interface.constants | given
    values = {
        name: parameter.default if known[name] is Default.VALUE else known[name]
        for name, parameter in interface.parameters.items()
    }
    options = interface.options | {name: given[name] for name in given.keys() - values.keys()}
    for name, value in options.items():
        interface.check_option(name, value)
    usable = {name: options[name] for name in options.keys() & interface.usable_options}
    call = toolchain.bind(function, values, usable)
    items: list[Item | str] = [
        str(constant_text(given[name]))
        if rule is None
        else triton_api.read_item(call, interface.parameters[name].num, name)
        for name, rule, _ in arguments
    ]
    return Bound(call, items)
