"""Turns the recorded calls of a function into calls of infini_add_operator."""

from typing import NamedTuple

from infini_build.launcher.codegen import cpp
from infini_build.launcher.codegen.names import LauncherName
from infini_build.model.launches import FunctionCall, Given

_NONE = Given("constant", "None")


class Operator(NamedTuple):
    name: LauncherName
    function: str
    calls: list[FunctionCall]
    arguments: dict[str, str]  # The text after the colon, for each entry of ARGUMENTS.
    constants: dict[str, str]
    results: list[str]


def _size(values: list[int | None], names: dict[str, list[int | None]]) -> str:
    """`values` has one axis's size in each call, or None where its tensor is absent."""
    seen = {value for value in values if value is not None}
    if len(seen) == 1:
        return str(*seen)
    for name, known in names.items():
        if all(value in {None, other} for value, other in zip(values, known, strict=True)):
            return name
    names[name := f"N{len(names) + 1}"] = values
    return name


def _tensor(passed: list[Given], names: dict[str, list[int | None]]) -> str:
    tensors = [each for each in passed if each.kind == "tensor"]
    sizes = (
        _size([each.shape[axis] if each.shape else None for each in passed], names)
        for axis in range(len(tensors[0].shape))
    )
    dtypes = "|".join(dict.fromkeys(each.text for each in tensors))
    words = " optional" * (_NONE in passed) + " strided" * any(x.strided for x in tensors)
    return f"{dtypes}[{', '.join(sizes)}]{words}"


def _operator(name: LauncherName, function: str, calls: list[FunctionCall]) -> Operator:
    passed = {key: [call.arguments[key] for call in calls] for key in calls[0].arguments}
    arguments, constants = {}, {}
    names: dict[str, list[int | None]] = {}
    # A tensor that is always passed must introduce a size's name.
    for key, values in sorted(passed.items(), key=lambda item: _NONE in item[1]):
        if any(each.kind == "tensor" for each in values):
            arguments[key] = _tensor(values, names)
        elif len({each.text for each in values}) > 1:
            arguments[key] = values[0].kind
        elif not all(key in call.defaults for call in calls):
            constants[key] = values[0].text
    found = map(any, zip(*(call.results for call in calls), strict=True))
    results = [f"result_{place}" if is_tensor else "_" for place, is_tensor in enumerate(found)]
    in_order = {key: arguments[key] for key in passed if key in arguments}
    return Operator(name, function, calls, in_order, constants, results)


def sort_calls(calls: list[FunctionCall], target: str, function: str) -> list[Operator]:
    """Calls need different operators if a rank differs, or a constant that is not a number."""
    ranks = {
        key: len(each.shape)
        for call in calls
        for key, each in call.arguments.items()
        if each.kind == "tensor"
    }

    def kind(key: str, given: Given) -> object:
        if given.kind == "tensor":
            return len(given.shape)
        if given == _NONE and key in ranks:
            return ranks[key]
        return given.text if given.kind == "constant" else given.kind

    groups: dict[object, list[FunctionCall]] = {}
    for call in calls:
        kinds = frozenset((key, kind(key, each)) for key, each in call.arguments.items())
        groups.setdefault((kinds, len(call.results)), []).append(call)
    stem = cpp.identifier(function.removesuffix(".apply").rpartition(".")[2])
    names = [stem, *(f"{stem}_{number + 2}" for number in range(len(groups)))]
    return [
        _operator(LauncherName("", target, cpp.identifier(target), name), function, group)
        for name, group in zip(names, groups.values(), strict=False)
    ]
