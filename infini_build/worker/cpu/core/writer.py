"""Writes the C++ for one program instance, and tracks the values that this C++ can use.

Elementwise results are not stored. They are computed inside the loop that needs them, which turns a
chain of tensor operations into one pass.
"""

import contextlib
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from ....model.dtypes import TYPES, is_float
from .contiguity import FLAT, UNKNOWN, Index, Trend
from .ir import Type

_BUILT_IN = {"i1": "bool", "fp32": "float", "fp64": "double"}


def _element(name: str) -> str:
    """prelude.h names the narrow floats with short forms of DType's names: F16, BF16, F8E5M2."""
    if is_float(name):
        return TYPES[name].cpp.removeprefix("k").replace("Float", "F")
    return f"{TYPES[name].triton}_t"


# Triton's integers have no sign; its operations say how to read them.
_ELEMENTS = {
    facts.mlir: (_BUILT_IN.get(name) or _element(name), facts.size)
    for name, facts in TYPES.items()
    if facts.mlir
} | {"index": ("int64_t", 8)}


class UnsupportedError(Exception):
    """Names a feature that the CPU device does not have. The translator adds the kernel's line."""


class MalformedError(Exception):
    """Gives the cause and the fix of a mistake in the kernel. The translator adds the line."""


def _facts(kind: Type) -> tuple[str, int]:
    if kind.pointee in _ELEMENTS:
        return "Address", 8
    if kind.element not in _ELEMENTS:
        raise UnsupportedError(f"the type {kind.element}")
    return _ELEMENTS[kind.element]


def cpp_type(kind: Type) -> str:
    return _facts(kind)[0]


def byte_size(kind: Type) -> int:
    return _facts(kind)[1]


def flatten(index: Index, shape: Sequence[int]) -> str:
    terms = []
    stride = 1
    for position, size in zip(reversed(index), reversed(shape), strict=True):
        if position != "0":
            terms.append(position if stride == 1 else f"({position}) * {stride}")
        stride *= size
    return " + ".join(reversed(terms)) or "0"


def moved(index: Index, axis: int, position: str) -> Index:
    return (*index[:axis], position, *index[axis + 1 :])


def string_literal(text: str) -> str:
    safe = (
        chr(b) if b < 127 and (chr(b).isalnum() or chr(b) in " .,:/_") else f"\\{b:03o}"
        for b in text.encode()
    )
    return f'"{"".join(safe)}"'


@dataclass(frozen=True, eq=False)
class Value:
    type: Type
    at: Callable[[Index], str]  # Returns the C++ for one element. It may write statements first.
    cost: int = 0  # The cost of computing one element. It is 0 for a stored value.
    storage: str | None = None  # The variable or array that holds it, if any.
    trends: tuple[Trend, ...] = ()  # One for each axis, or none.

    def trend(self, axis: int) -> Trend:
        if not self.type.shape or self.type.shape[axis] == 1:
            return FLAT
        return self.trends[axis] if self.trends else UNKNOWN


class Writer:
    def __init__(self) -> None:
        self.arrays: list[str] = []
        # Scalars are declared at the top, because a goto must not jump over a declaration.
        self.scalars: list[str] = []
        self.lines: list[str] = []
        # If set, a debugger attributes each new C++ line to this file and line of the kernel.
        self.place: tuple[str, int] | None = None
        self._numbers = itertools.count()
        self._scopes: list[dict[tuple[object, Index], str]] = [{}]

    def name(self, prefix: str) -> str:
        return f"{prefix}{next(self._numbers)}"

    def directive(self) -> str:
        return f"#line {self.place[1]} {string_literal(self.place[0])}" if self.place else ""

    def line(self, text: str) -> None:
        if self.place:
            self.lines.append(self.directive())
        self.lines.append("  " * len(self._scopes) + text)

    @contextlib.contextmanager
    def braces(self, head: str = "", end: str = "") -> Iterator[None]:
        self.line(f"{head} {{".lstrip())
        self._scopes.append({})
        yield
        self._scopes.pop()
        self.line("}" + end)

    @contextlib.contextmanager
    def loops(self, sizes: Sequence[int | str]) -> Iterator[Index]:
        with contextlib.ExitStack() as stack:
            index = tuple("0" if size == 1 else self.name("i") for size in sizes)
            heads = [
                f"for (int {i} = 0; {i} < {size}; ++{i})"
                for i, size in zip(index, sizes, strict=True)
                if i != "0"
            ]
            for head in heads or [""] * bool(sizes):
                stack.enter_context(self.braces(head))
            yield index

    def variable(self, kind: Type) -> Value:
        name = self.name("v")
        if not kind.shape:
            self.scalars.append(f"{cpp_type(kind)} {name}{{}};")
            return Value(kind, lambda _: name, storage=name)
        self.arrays.append(
            f"alignas(kCpuWorkspaceAlignment) {cpp_type(kind)} {name}[{kind.elements}];"
        )
        return Value(kind, lambda i: f"w.{name}[{flatten(i, kind.shape)}]", storage=f"w.{name}")

    def pointer(self, kind: Type) -> str:
        name = self.name("p")
        self.scalars.append(f"{cpp_type(kind)}* {name}{{}};")
        return name

    def assign(self, variable: Value, element: Callable[[Index], str]) -> None:
        with self.loops(variable.type.shape) as index:
            self.line(f"{variable.at(index)} = {element(index)};")

    def fill(self, kind: Type, element: Callable[[Index], str]) -> Value:
        """Return a new variable, which is computed at this point in the code."""
        variable = self.variable(kind)
        self.assign(variable, element)
        return variable

    def stored(self, value: Value) -> Value:
        if value.storage:
            return value
        return replace(self.fill(value.type, value.at), trends=value.trends)

    def assign_all(self, variables: Sequence[Value], values: Sequence[Value]) -> None:
        """Assign all variables simultaneously, because a new value may use any old value."""
        changed = [(old, new) for old, new in zip(variables, values, strict=True) if old is not new]
        targets = {variable.storage for variable in variables}
        safe = [
            new if new.storage and new.storage not in targets else self.fill(new.type, new.at)
            for _, new in changed
        ]
        for (variable, _), value in zip(changed, safe, strict=True):
            self.assign(variable, value.at)

    def computed(self, kind: Type, element: Callable[[Index], str], cost: int) -> Value:
        """Return a value that is computed where it is used, once in each loop body."""
        if not kind.shape:
            return self.fill(kind, element)

        def at(index: Index) -> str:
            known = self._scopes[-1]
            if (element, index) not in known:
                expression = element(index)
                known[element, index] = self.name("t")
                self.line(f"const {cpp_type(kind)} {known[element, index]} = {expression};")
            return known[element, index]

        return Value(kind, at, cost)
