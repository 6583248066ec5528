"""Turns a signature into a call of the kernel, and that call back into a signature."""

import contextlib
from typing import NamedTuple

from ...model.description import Argument, Rule
from ...model.dtypes import is_float
from ...model.failures import listing
from ...model.signature import (
    Default,
    Item,
    constant_text,
    join_items,
    named_items,
    parse_constant,
    parse_item,
    split_signature,
)
from ..hooks.blocks import hook_key, set_blocks
from ..hooks.spies import RefusedError
from ..triton.calls import Call
from ..triton.functions import JitFunction, with_fields
from ..triton.toolchain import Toolchain
from ..triton.values import FakePointer, constant_item, fake_descriptor
from .parameters import LauncherParameters

# Triton picks these integer types by value. Each number is the smallest positive multiple of 16
# that gets the type.
_LEAST = {"i32": 16, "i64": 2**31, "u64": 2**63}


class Bound(NamedTuple):
    call: Call
    # The items as Triton sees them. Hints that Triton would not use are removed.
    items: list[Item | str]
    computed: dict[str, Item | str]
    tuned: dict[str, Item | str]

    @property
    def signature(self) -> str:
        return join_items([*self.items, *named_items(self.computed | self.tuned)])


def _family(item: Item) -> str:
    if item.block or item.type in {"tuple", "constexpr"}:
        return "composite"
    if item.pointer or item.type == "None":
        return "pointer"
    return "float" if is_float(item.type) else "integer"


def _example(item: Item, rule: Rule, *, annotated: bool) -> object:
    """Return a value for which Triton picks this item.

    Raise ValueError if no C++ call could pass such a value.
    """
    if rule.annotation:
        forced = parse_item(rule.annotation)
        if _family(item) != _family(forced):
            raise ValueError(
                f"the kernel's annotation gives this parameter the type {forced}, so it cannot be "
                f"{item}."
            )
        item = item._replace(type=forced.type, pointer=forced.pointer)
    if item.type == "tuple":
        if rule.in_tuple is None:
            raise ValueError(f"{item} is a tuple, which needs Triton 3.3 or later.")
        return tuple(
            constant_item(parse_constant(part.constant))
            if part.constant
            else _example(part, rule.in_tuple._replace(in_tuple=rule.in_tuple), annotated=False)
            for part in item.items
        )
    if item.type == "None":
        return None
    if item.block:
        return fake_descriptor(item)
    if item.pointer:
        return FakePointer(item)
    if item.type == "i1":
        return not item.aligned
    # Older releases ignore a float annotation. The same signature must work with them too.
    if item.type == "fp32" or (is_float(item.type) and annotated):
        return 0.5
    if rule.annotation or item.type == "i32":
        return 1 if item.one else 16 + (not item.aligned)
    if item.type in _LEAST and not item.one:
        return _LEAST[item.type] + (not item.aligned)
    raise ValueError(
        f"no call can pass {item}. If a parameter has no annotation in the kernel, Triton treats "
        "an integer as i32, i64 or u64, depending on its value, and treats every float as fp32."
    )


def _value(argument: Argument, text: str | None, parameters: LauncherParameters) -> object:
    if text is None:
        return parse_constant(argument.default or "default")
    derived = argument.name in parameters.derived
    if argument.rule is not None:
        # A heuristic's result may be known as a number, and not only as a type.
        with contextlib.suppress(ValueError):
            if derived and isinstance(number := parse_constant(text), int | float):
                return number
        parameter = parameters.by_name[argument.name]
        example = _example(parse_item(text), argument.rule, annotated=parameter.is_annotated)
        return with_fields(parameter.named_tuple, example)
    value = parse_constant(text)
    if constant_text(value) is None or (value is Default.VALUE and argument.default != text):
        raise ValueError(f"no C++ call can pass {text}. Give this value in CONSTANTS.")
    return value


def _read(signature: str, parameters: LauncherParameters) -> dict[str, object]:
    """Return the value of each launcher argument, and of each name that the signature gives."""
    arguments = parameters.arguments
    try:
        positional, named = split_signature(signature)
    except ValueError as error:
        raise parameters.error(f'cannot use the signature "{signature}":\n  {error}') from None
    count = len(positional)
    if count > len(arguments) or any(a.default is None for a in arguments[count:]):
        raise parameters.error(
            f'takes {len(arguments)} arguments, but the signature "{signature}" has {count}.\n'
            f"  Give one item for each of: {', '.join(a.name for a in arguments)}."
        )
    for name in named.keys() - parameters.derived.keys():
        raise parameters.error(
            f'has no heuristic or config that sets {name} (in the signature "{signature}").'
            + listing("The names that heuristics and configs set", name, parameters.derived)
        )
    texts: list[tuple[Argument, str | None]] = [*zip(arguments, positional, strict=False)]
    texts += [(argument, None) for argument in arguments[count:]]
    texts += [(parameters.derived[name], text) for name, text in named.items()]
    given: dict[str, object] = {}
    for argument, text in texts:
        try:
            given[argument.name] = _value(argument, text, parameters)
        except ValueError as error:
            raise parameters.error(
                f'cannot take {argument.name} from the signature "{signature}":\n  {error}'
            ) from None
    return given


def _run_block_hook(
    given: dict[str, object], values: dict[str, object], parameters: LauncherParameters
) -> dict[str, Item]:
    """Run the config's pre_hook if it sets block shapes.

    Return each descriptor as the caller passed it, before the hook changed it.
    """
    tuned = [n for n in given if n in parameters.derived and n not in parameters.computed]
    hook = parameters.block_hooks.get(hook_key({n: str(constant_text(given[n])) for n in tuned}))
    ordinary = [
        name for name, parameter in parameters.by_name.items() if not parameter.is_constexpr
    ]
    try:
        return set_blocks(hook, values, ordinary) if hook else {}
    except RefusedError as error:
        raise parameters.error(
            f"is tuned with a config's pre_hook that {error}.\n"
            "  Add NO_AUTOTUNE, and set the block shape of each tensor descriptor in the C++ call."
        ) from None


def bind(
    signature: str, function: JitFunction, parameters: LauncherParameters, toolchain: Toolchain
) -> Bound:
    """Turn a signature into a call.

    If a decorator sets a parameter and the signature does not, the parameter gets its default, or 1
    if it has no default.
    """
    given = _read(signature, parameters)
    known = parameters.constants | given
    values: dict[str, object] = {}
    for name, parameter in parameters.by_name.items():
        value = known.get(name, Default.VALUE if parameter.has_default else 1)
        if name in parameters.derived:
            value = parameters.objects.from_constant(name, value)
        values[name] = parameter.default if value is Default.VALUE else value
    options = parameters.options | {
        n: parameters.objects.from_constant(n, v) for n, v in given.items() if n not in values
    }
    for name, value in options.items():
        parameters.check_option(name, value)
    options = parameters.declared_options | options
    usable = {n: value for n, value in options.items() if n in parameters.usable_options}
    callers_blocks = _run_block_hook(given, options | values, parameters)
    call = toolchain.bind(function, values, usable)

    def item(argument: Argument) -> Item | str:
        name = argument.name
        if argument.rule is None:
            return str(constant_text(given[name]))
        return callers_blocks.get(name) or call.item(parameters.by_name[name])

    named = {name: item(parameters.derived[name]) for name in given if name in parameters.derived}
    return Bound(
        call,
        list(map(item, parameters.arguments)),
        {name: named[name] for name in parameters.computed if name in named},
        {name: value for name, value in named.items() if name not in parameters.computed},
    )


def passed_items(bound: Bound, parameters: LauncherParameters) -> dict[tuple[int, int], Item]:
    """Return the compiled kernel's parameters, in order.

    Each key is the index of an item in the signature, and the index of a leaf in that item.
    """
    names = [*(argument.name for argument in parameters.arguments), *bound.computed]
    items = [*bound.items, *bound.computed.values()]
    places = [names.index(name) for name in parameters.by_name if name in names]
    return {
        (place, number): leaf
        for place in places
        if isinstance(item := items[place], Item)
        for number, leaf in enumerate(item.leaves)
        if leaf.passed
    }
