"""Turns a call of an EXTERNAL function into a step that calls the user's C++."""

import contextlib
import functools
import importlib
import inspect
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

from ...model.failures import KernelError
from ...model.operator import Expression, External, text
from ..triton.launches import Patch
from .pytorch import FakeCall, Layout, parameter_names
from .sizes.numbers import kind_of, number
from .sizes.path import Path, refuse
from .tensors.launching import scalar
from .tensors.tensor import (
    OPERATIONS,
    SESSION,
    Tensor,
    allocate,
    call,
    pointer,
    sizes,
    torch,
    type_key,
)

# A parameter's name, its kind, and its value.
_Operand = tuple[str, str, Expression]


def _operands(name: str, value: Any) -> Iterator[_Operand]:
    if type(value) is Tensor:
        yield name, "tensor", ("tensor", pointer(value), sizes(value.shape), sizes(value.strides))
    elif value is None:
        yield name, "tensor", ("tensor",)
    elif kind := kind_of(value):
        yield name, kind.__name__, scalar(value + 0 if kind is bool else value)
    elif isinstance(value, list | tuple):
        for place, item in enumerate(value):
            yield from _operands(f"{name}{place}", item)
    elif isinstance(value, str):
        yield name, "text", ("string", text(value))
    elif type(value) is torch().dtype:
        yield name, "dtype", ("dtype", text(type_key(value)))
    elif type(value) not in {torch().device, torch().layout, torch().memory_format}:
        refuse(f"an EXTERNAL function cannot take a {type(value).__name__}, such as {name}.")


def _layouts(result: Any) -> Iterator[Layout]:
    if type(result) is Layout:
        yield result
    elif isinstance(result, list | tuple):
        for each in result:
            yield from _layouts(each)


def _with_tensors(result: Any, made: Iterator[Tensor]) -> Any:
    if type(result) is Layout:
        return next(made)
    if not isinstance(result, list | tuple):
        return result
    items = [_with_tensors(each, made) for each in result]
    return type(result)(*items) if hasattr(result, "_fields") else type(result)(items)


def _matmul(a: Tensor, b: Tensor) -> Any:
    """PyTorch does these forms of matmul with mm or bmm."""
    if a.ndim == b.ndim == 3:
        return call("bmm", call("expand", a, -1, -1, -1), b)
    if a.ndim < 2 or b.ndim != 2:
        refuse(
            "an operator cannot repeat this matmul.\nAdd EXTERNAL aten.matmul, and write it in C++."
        )
    rows = call("flatten", a, 0, -2)
    return call("view", call("mm", rows, b), [*a.shape[:-1], b.shape[1]])


def _linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Any:
    if bias is None:
        return call("matmul", x, weight.T)
    product = call("addmm", bias, call("flatten", x, 0, -2), weight.T)
    return call("view", product, [*x.shape[:-1], weight.shape[0]])


OPERATIONS.update(matmul=_matmul, linear=_linear)


class Externals:
    def __init__(self, names: list[str], module: ModuleType) -> None:
        self.declared: list[External] = []
        self.patches: list[Patch] = []
        self.unused = list(names)
        # Runs the function with PyTorch's own functions, and with launches that do nothing.
        self.really: Callable[[], contextlib.AbstractContextManager[object]] = (
            contextlib.nullcontext
        )
        for name in names:
            owner, _, last = name.rpartition(".")
            if function := self._operator(owner, last):
                key = last if owner == "aten" else name
                SESSION.externals[key] = functools.partial(self._call, name, function)
                continue
            try:
                place: Any = importlib.import_module(owner) if owner else module
                function = vars(place)[last]
            except (ImportError, KeyError):
                raise KernelError(
                    f"{name}, in EXTERNAL, is not a PyTorch operator or a Python function.\n"
                    "  Write a name such as aten.mm, or package.module.function."
                ) from None
            self.patches.append((place, last, functools.partial(self._call, name, function)))

    @staticmethod
    def _operator(namespace: str, name: str) -> Any:
        return (
            getattr(getattr(torch().ops, namespace), name, None)
            if namespace.isidentifier()
            else None
        )

    def _add(self, name: str, summary: str, operands: list[_Operand], found: list[str]) -> None:
        external = External(name, [(own, kind) for own, kind, _ in operands], summary)
        if external not in self.declared:
            self.declared.append(external)
        values = ("arguments", *(value for _, _, value in operands))
        Path.current.add("external", self.declared.index(external), ("names", *found), values)

    def _call(self, name: str, function: Any, /, *given: Any, **named: Any) -> Any:
        self.unused = [each for each in self.unused if each != name]
        is_operator = hasattr(function, "overloads")
        names = parameter_names(function) if is_operator else inspect.signature(function).parameters
        spare = (f"argument{place}" for place in range(len(names), len(given)))
        passed = dict(zip([*names, *spare], given, strict=False)) | named
        operands = [each for pair in passed.items() for each in _operands(*pair)]
        with self.really():
            result = FakeCall(is_operator=is_operator).run(function, given, named)
        path, layouts, last = Path.current, list(_layouts(result)), name.rpartition(".")[2]
        labels = ["result"] if len(layouts) == 1 else [f"result{i}" for i in range(len(layouts))]
        found = {}
        for label, layout in zip(labels, layouts, strict=True):
            for axis in (axis for axis, size in enumerate(layout.shape) if size is None):
                found[f"{label}_size{axis}"] = size = path.new_name("?")
                path.facts.limit(size, 0)
                layout.shape[axis] = number(size)
        if found:
            asked = [(label, "found", ("found", size)) for label, size in found.items()]
            summary = f"Finds the sizes of {name} that depend on data."
            self._add(f"{last}_sizes", summary, operands + asked, list(found.values()))
        made = [allocate(layout.shape, layout.dtype) for layout in layouts]
        operands += [each for pair in zip(labels, made, strict=True) for each in _operands(*pair)]
        self._add(last, f"Does the work of {name}.", operands, [])
        return _with_tensors(result, iter(made))
