"""Python's operators and common functions, for values that are known only at launch."""

import ast
import functools
import math
import operator
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from ...model.dtypes import TYPES, is_float
from ...model.operations import FAIL, OPERATIONS, PYTHON_TYPES
from ...model.signature import DType
from .graph import Graph, LaunchDevice, PassedArguments, Symbol, UntranslatableError, is_symbolic

_BINARY = {
    ast.Add: "add",
    ast.Sub: "subtract",
    ast.Mult: "multiply",
    ast.Div: "divide",
    ast.FloorDiv: "floor_divide",
    ast.Mod: "modulo",
    ast.Pow: "power",
    ast.LShift: "shift_left",
    ast.RShift: "shift_right",
    ast.BitAnd: "and",
    ast.BitOr: "or",
    ast.BitXor: "xor",
}
_UNARY_FUNCTIONS = (abs, int, float, round, math.ceil, math.floor, math.log2, math.sqrt)
_LONGEST_TABLE = 1024


class Language(NamedTuple):
    """What the translator needs to know about Triton, because it does not import Triton."""

    python_classes: Callable[[], dict[str, list[type]]]
    without_constexpr: Callable[[object], object]
    # Returns the Python function inside one of Triton's callables, or None.
    wrapped_function: Callable[[object], object]
    # Triton's functions of these names. The translator only compares them by identity.
    cdiv: object
    next_power_of_2: object


class Library:
    def __init__(self, graph: Graph, language: Language) -> None:
        self._graph = graph
        self._language = language
        self._functions: list[tuple[object, Callable[..., object]]] = [
            *((f, functools.partial(self._unary, f.__name__)) for f in _UNARY_FUNCTIONS),
            (language.next_power_of_2, lambda n: self._apply("next_power_of_2", n)),
            (language.cdiv, self._cdiv),
            (min, lambda *values: self._extreme(ast.Lt(), values)),
            (max, lambda *values: self._extreme(ast.Gt(), values)),
            (pow, lambda a, b: self._apply("power", a, b)),
            (divmod, lambda a, b: (self._apply("floor_divide", a, b), self._apply("modulo", a, b))),
            (math.log, self._log),
            (bool, lambda value: self.negate(self.negate(value))),
            (any, self._any),
            (all, lambda values: self.negate(self._any(map(self.negate, values)))),
            (sum, lambda values: self._fold("add", values, 0)),
            (math.prod, lambda values: self._fold("multiply", values, 1)),
            (len, lambda v: self._apply("length", v) if isinstance(v, Symbol) else len(v)),
            (isinstance, self._is_instance),
        ]

    def function(self, function: object) -> Callable[..., object] | None:
        """Return our version of a Python function, or None if we have no such version."""
        owner = getattr(function, "__self__", None)
        if isinstance(owner, Mapping) and getattr(function, "__name__", "") == "get":
            return lambda key, default=None: self._look_up(owner, key, default)
        if owner is self:
            return function  # type: ignore[return-value]
        return next((ours for known, ours in self._functions if known is function), None)

    def _apply(self, operation: str, *operands: object) -> object:
        if any(map(is_symbolic, operands)):
            return self._graph.apply(operation, *operands)
        return OPERATIONS[operation](*operands)

    def _unary(self, operation: str, value: object, /) -> object:
        return self._apply(operation, value)

    def _fold(self, operation: str, values: Iterable[object], start: object) -> object:
        return functools.reduce(functools.partial(self._apply, operation), values, start)

    def _is_instance(self, value: object, wanted: Any) -> object:
        if not isinstance(value, Symbol):
            raise UntranslatableError(
                "calls isinstance on a container that the heuristic itself created"
            )
        built_in: list[type] = [type(None), bool, int, float, str, tuple]
        classes = {name: [kind] for name, kind in zip(PYTHON_TYPES, built_in, strict=False)}
        classes |= self._language.python_classes()
        found = self._apply("type", value)
        return self._any(
            self._apply("equal", found, number)
            for number, name in enumerate(PYTHON_TYPES)
            if any(issubclass(kind, wanted) for kind in classes[name])
        )

    def _cdiv(self, x: object, y: object) -> object:
        return self._apply("floor_divide", self._apply("add", x, self._apply("subtract", y, 1)), y)

    def _log(self, value: object, *base: object) -> object:
        result = self._apply("log", value)
        return self._apply("divide", result, self._apply("log", *base)) if base else result

    def _extreme(self, better: ast.cmpop, values: Any) -> object:
        return functools.reduce(
            lambda best, value: self._graph.select(self.compare(better, value, best), value, best),
            values[0] if len(values) == 1 else values,
        )

    def _any(self, values: Iterable[object]) -> object:
        result: object = False
        for value in reversed(list(values)):
            result = self._graph.select(value, True, result)
        return result

    def negate(self, value: object) -> object:
        return self._graph.apply("not", value) if isinstance(value, Symbol) else not value

    def unary(self, kind: ast.unaryop, value: Any) -> object:
        if isinstance(kind, ast.Not):
            return self.negate(value)
        if isinstance(kind, ast.Invert):
            return self._apply("xor", value, -1)
        return self._apply("multiply", value, -1 if isinstance(kind, ast.USub) else 1)

    def binary(self, kind: ast.operator, a: object, b: object) -> object:
        if type(kind) not in _BINARY:
            raise UntranslatableError("uses the operator @")
        if is_symbolic((a, b)) and any(isinstance(side, tuple | list) for side in (a, b)):
            raise UntranslatableError(
                "joins or repeats a sequence, using a value that is known only at launch"
            )
        return self._apply(_BINARY[type(kind)], a, b)

    def compare(self, kind: ast.cmpop, a: Any, b: Any) -> object:
        match kind:
            case ast.Lt() | ast.LtE():
                return self._apply("less" if isinstance(kind, ast.Lt) else "less_or_equal", a, b)
            case ast.Gt() | ast.GtE():
                return self.compare(ast.Lt() if isinstance(kind, ast.Gt) else ast.LtE(), b, a)
            case ast.Eq():
                return self._apply("equal", a, b)
            case ast.Is():
                symbolic = isinstance(a, Symbol) or isinstance(b, Symbol)
                return self._apply("is", a, b) if symbolic else a is b
            case ast.In() if isinstance(b, PassedArguments):
                return b.condition(a)
            case ast.In() if isinstance(b, Symbol | str) and is_symbolic((a, b)):
                return self._apply("contains", b, a)
            case ast.In() if is_symbolic(a) or (is_symbolic(b) and not isinstance(b, Mapping)):
                return self._any(self._apply("equal", a, item) for item in self._table(b))
            case ast.In():
                return operator.contains(b, a)
        opposite = {ast.NotEq: ast.Eq(), ast.IsNot: ast.Is(), ast.NotIn: ast.In()}[type(kind)]
        return self.negate(self.compare(opposite, a, b))

    @staticmethod
    def _table(items: Any) -> list[object]:
        if len(items) > _LONGEST_TABLE:
            raise UntranslatableError(
                f"searches a container that has more than {_LONGEST_TABLE} items"
            )
        # A set's order changes from run to run, and the generated code must not.
        return sorted(items, key=repr) if isinstance(items, set | frozenset) else list(items)

    def _look_up(self, table: Mapping[Any, object], key: object, default: object) -> object:
        if isinstance(table, PassedArguments):
            return self._graph.select(table.condition(key), table.get(str(key)), default)
        if not is_symbolic(key):
            return table.get(key, default)
        for known in self._table(table):
            default = self._graph.select(self._apply("equal", key, known), table[known], default)
        return default

    def subscript(self, container: Any, key: object) -> object:
        if isinstance(container, Symbol):
            return self._apply("item", container, key)
        if isinstance(container, PassedArguments) and isinstance(container.condition(key), Symbol):
            missing = self._graph.leaf(FAIL, f"KeyError: it reads {key}, which was not passed")
            return self._look_up(container, key, missing)
        if not is_symbolic(key):
            return container[key]
        if not isinstance(container, Mapping):
            container = {i: container[i] for i in range(-len(container), len(container))}
        return self._look_up(
            container,
            key,
            self._graph.leaf(
                FAIL, "it looks up a key or an index that the container does not have"
            ),
        )

    def attribute(self, value: object, name: str) -> object:
        if not isinstance(value, Symbol):
            return getattr(value, name)
        if name in value.fields:
            return self._apply("item", value, value.fields.index(name))
        match name:
            case "is_floating_point" if self._graph.nodes[value.node][0] == "dtype":
                floats = (DType(kind, of_torch=True) for kind in TYPES if is_float(kind))
                return self._any(self._apply("equal", value, kind) for kind in floats)
            case "dtype":
                return self._apply("dtype", value)
            case "device":
                return LaunchDevice()
            case "itemsize":
                return self._apply("item_size", value)
            case "element_size":
                return functools.partial(self._unary, "item_size", self._apply("dtype", value))
            case "data_ptr":
                return functools.partial(self._unary, "address", value)
            case "bit_length":
                return functools.partial(self._unary, name, value)
        raise UntranslatableError(
            f"reads .{name} of an argument, but in C++ a tensor is only an address and a dtype"
        )
