"""Makes the stand-ins for ARGUMENTS, and calls the function with them."""

import ast
import inspect
from collections.abc import Callable
from typing import Any

from ...model.dtypes import TYPES
from ...model.failures import KernelError, listing
from ...model.operator import Declared, OperatorCall, text
from ..importing.functions import signature_of
from .sizes.numbers import number
from .sizes.path import Path, TensorError
from .tensors.tensor import Storage, Tensor, contiguous_strides, sizes, span, torch

# No tensor that fits in memory has a larger size or stride.
_LARGEST = 2**48


class OutsideError(TensorError):
    """The call breaks a condition in WHERE."""


def _names(formula: str) -> set[str]:
    return {node.id for node in ast.walk(ast.parse(formula)) if isinstance(node, ast.Name)}


def _evaluate(formula: str, known: dict[str, Any]) -> Any:
    """The build has checked that the formula has only arithmetic and comparisons."""
    return eval(formula, {"__builtins__": {}}, known)


def _counted(name: object) -> Any:
    Path.current.facts.limit(name, 0, _LARGEST)
    return number(name)


def _tensor(declared: Declared, known: dict[str, Any]) -> Tensor:
    path, name = Path.current, declared.name
    shape = []
    for formula in declared.sizes:
        for missing in _names(formula) - known.keys():
            raise KernelError(
                f"In ARGUMENTS, {name} needs the size {missing}, but no tensor that is always "
                f"passed has exactly that size.\n  Write {missing} alone as one size of a tensor, "
                "or give this axis its own name."
            )
        shape.append(_evaluate(formula, known))
    path.add("expect", name, sizes(shape))
    kinds = (d for d in declared.dtypes[:-1] if path.decide(("is", name, text(d))))
    dtype = getattr(torch(), str(TYPES[next(kinds, declared.dtypes[-1])].torch))
    given = [_counted(("stride", name, axis)) for axis in range(len(shape) * declared.strided)]
    x = Tensor(Storage(name, None, path), dtype, shape, given or contiguous_strides(shape))
    x.memory.argument_bytes = span(x) * x.itemsize
    return x


def make_arguments(call: OperatorCall) -> dict[str, Any]:
    path = Path.current
    kinds = {"int": int, "float": float, "bool": bool}
    values = {d.name: number(d.name, kinds[d.text]) for d in call.arguments if not d.dtypes}
    known = dict(values)
    waiting = list(call.where)

    def check_conditions() -> None:
        for condition in [each for each in waiting if _names(each) <= known.keys()]:
            waiting.remove(condition)
            if not _evaluate(condition, known):
                shown = ", ".join(f"{name} = {known[name]}" for name in sorted(_names(condition)))
                raise OutsideError(f"the call has {shown}, but WHERE requires {condition}.")

    # The checks of the tensors that are always passed are the same on all paths.
    tensors = [each for each in call.arguments if each.dtypes]
    for group in [[d for d in tensors if not d.optional], *([d] for d in tensors if d.optional)]:
        if group and group[0].optional and not path.decide(("given", group[0].name)):
            values[group[0].name] = None
            continue
        for declared in group:
            path.add("argument", declared.name)
            for axis, size in enumerate(declared.sizes):
                if size.isidentifier() and size not in known:
                    path.add("define", size, ("size", declared.name, axis))
                    known[size] = _counted(size)
        check_conditions()
        values |= {declared.name: _tensor(declared, known) for declared in group}
    flags = {d.name: bool(values[d.name]) for d in call.arguments if d.text == "bool"}
    return {declared.name: (values | flags)[declared.name] for declared in call.arguments}


def caller(
    function: Any, name: str, arguments: list[str], constants: list[str]
) -> Callable[[dict[str, Any]], Any]:
    """Return a function that calls `function` with values that are given by name."""
    signature = signature_of(function)
    kinds = {each.kind for each in signature.parameters.values()}
    starred = {inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD}
    parameters = {n: p for n, p in signature.parameters.items() if p.kind not in starred}
    given = [*arguments, *constants]
    # A wrapper that takes only *args hides the names.
    extra = arguments if not parameters and inspect.Parameter.VAR_POSITIONAL in kinds else []
    if inspect.Parameter.VAR_KEYWORD not in kinds:
        for unknown in (each for each in given if each not in parameters and each not in extra):
            fix = listing("Its parameters", unknown, parameters)
            raise KernelError(f"{name} has no parameter named {unknown}.{fix}")
    for missing in (n for n, p in parameters.items() if n not in given and p.default is p.empty):
        raise KernelError(
            f"{name} has the parameter {missing}, which has no value.\n"
            f"  Add {missing} to ARGUMENTS or to CONSTANTS."
        )
    leading = [n for n, p in parameters.items() if p.kind == p.POSITIONAL_ONLY]
    for each, parameter in list(parameters.items())[len(leading) :]:
        if each not in given or parameter.kind == parameter.KEYWORD_ONLY:
            break
        leading.append(each)

    def call(values: dict[str, Any]) -> Any:
        first = [values[n] if n in values else parameters[n].default for n in leading + extra]
        return function(*first, **{n: v for n, v in values.items() if n not in leading + extra})

    return call
