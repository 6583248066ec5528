"""Replaces the functions that do not accept stand-ins, while a trace runs.

int(), len() and the like must return real numbers. So each module whose code runs gets its own
versions of them, as global variables.
"""

import collections
import contextlib
import functools
import itertools
import math
import operator
import sys
from collections.abc import Callable, Iterable, Iterator
from types import FrameType, FunctionType, ModuleType
from typing import Any

from ..triton.launches import Patch
from .sizes import numbers
from .sizes.numbers import expression_of, is_symbolic, kind_of, number
from .sizes.path import is_users
from .tensors.tensor import OWN_NAMES, Shape, Tensor, call, torch

_ABSENT = object()


class _Imitation(type):
    """A class that stands for the class in its attribute `imitated`."""

    imitated: type

    def __instancecheck__(cls, value: object) -> bool:
        return isinstance(value, cls.imitated)

    def __subclasscheck__(cls, other: type) -> bool:
        return issubclass(other, cls.imitated)

    def __eq__(cls, other: object) -> bool:
        return other is cls or other is cls.imitated

    def __hash__(cls) -> int:
        return hash(cls.imitated)


def _imitate(real: type, convert: Callable[[Any], Any]) -> type:
    def new(_: type, *given: Any, **named: Any) -> Any:
        return convert(given[0]) if len(given) == 1 and not named else real(*given, **named)

    return _Imitation(real.__name__, (real,), {"imitated": real, "__new__": new})


def _scalar(value: Any) -> Any:
    return call("item", value) if type(value) is Tensor else value


def _to_int(value: Any) -> Any:
    return math.trunc(value) if is_symbolic(value := _scalar(value)) else int(value)


def _to_float(value: Any) -> Any:
    value = _scalar(value)
    return number(expression_of(value, float), float) if is_symbolic(value) else float(value)


def _real_class(value: object) -> type:
    stood_for: dict[type, type] = {Tensor: torch().Tensor, Shape: torch().Size}
    return value.__class__ if is_symbolic(value) else stood_for.get(type(value), type(value))


def _isinstance(value: object, kinds: Any) -> bool:
    is_stand_in = type(value) in {Tensor, Shape}
    return issubclass(_real_class(value), kinds) if is_stand_in else isinstance(value, kinds)


def _getattr(value: object, name: str, *default: object) -> Any:
    is_hidden = type(value) is Tensor and name in OWN_NAMES
    return getattr(value, f"__{name}" if is_hidden else name, *default)


def _extreme(real: Any, pair: Any, *given: Any, **named: Any) -> Any:
    items = list(given[0]) if len(given) == 1 else list(given)
    are_integers = all(kind_of(each) is int for each in items)
    if are_integers and any(map(is_symbolic, items)) and not named:
        return functools.reduce(pair, items)
    return real(items, **named)


def _math_function(name: str) -> Callable[..., Any]:
    def function(*given: Any) -> Any:
        if not any(map(is_symbolic, given)):
            return getattr(math, name)(*given)
        if name == "log" and len(given) == 2:
            return function(given[0]) / function(given[1])
        return numbers.float_function(name, *given)

    return function


_MATH = ModuleType("math")
vars(_MATH).update(vars(math))
vars(_MATH).update({n: _math_function(n) for n in ("sqrt", "exp", "log", "log2", "log10", "pow")})
_CLASSES = {int: _imitate(int, _to_int), float: _imitate(float, _to_float)}
_BUILTINS: dict[str, object] = {
    **{real.__name__: own for real, own in _CLASSES.items()},
    "type": _imitate(type, lambda value: _CLASSES.get(kind := _real_class(value), kind)),
    "isinstance": _isinstance,
    "getattr": _getattr,
    "hasattr": lambda value, name: _getattr(value, name, _ABSENT) is not _ABSENT,
    "len": lambda value: value.shape[0] if type(value) is Tensor else len(value),
    "min": functools.partial(_extreme, min, numbers.smaller),
    "max": functools.partial(_extreme, max, numbers.larger),
}


_CONTAINERS = {dict, list, set, collections.deque, type(iter([0])), type(iter(range(0)))}


def _members(value: Any) -> Iterable[tuple[object, object]]:
    """No code of the object's class may run: it may be a proxy, or a placeholder."""
    kind = type(value)
    if kind is dict or kind is list:
        return list(value.items() if kind is dict else enumerate(value))
    found: list[tuple[object, object]] = []
    if kind is FunctionType:
        with contextlib.suppress(ValueError):  # A cell may be empty.
            found += enumerate(cell.cell_contents for cell in value.__closure__ or ())
    owner = value if issubclass(kind, type) or kind is FunctionType else kind
    if str(owner.__module__).partition(".")[0] not in {"builtins", "logging", "triton"}:
        with contextlib.suppress(AttributeError):
            base: Any = type if issubclass(kind, type) else object
            found += base.__getattribute__(value, "__dict__").items()
    return found


def _counters(scope: dict[str, Any]) -> Iterator[tuple[object, object]]:
    """Yield the numbers in a module's globals, and those directly inside its other objects."""
    for name, value in list(scope.items()):
        if type(value) in _CONTAINERS and not name.startswith("__"):
            yield (name, "length"), operator.length_hint(value)
        for key, each in [(None, value), *_members(value)]:
            if type(each) in {bool, int, float, itertools.count} or is_symbolic(each):
                yield (
                    (name, id(key) if is_symbolic(key) else key),
                    id(each) if is_symbolic(each) else repr(each),
                )


class Scope:
    def __init__(self, patches: Iterable[Patch]) -> None:
        # An owner, a name, and the values without and with the trace.
        self._edits: list[tuple[Any, str, object, object]] = [
            (owner, name, vars(owner).get(name, _ABSENT), new) for owner, name, new in patches
        ]
        # A module may have imported one of these by name.
        self._replaced = {id(old): new for _, _, old, new in self._edits if old is not _ABSENT}
        self._replaced |= {id(vars(math)[n]): f for n, f in vars(_MATH).items() if callable(f)}
        self._replaced[id(math)] = _MATH
        if trees := sys.modules.get("torch.utils._pytree"):
            self._edits.append((vars(trees), "isinstance", _ABSENT, _isinstance))
        self._scopes: dict[int, dict[str, Any]] = {}
        self._pauses = 1

    def _switch(self, edits: list[tuple[Any, str, object, object]], *, on: bool) -> None:
        for owner, name, old, new in edits:
            value, before = (new, old) if on else (old, new)
            if type(owner) is not dict:
                delattr(owner, name) if value is _ABSENT else setattr(owner, name, value)
            elif owner.get(name, _ABSENT) is before:
                owner.pop(name) if value is _ABSENT else owner.update({name: value})

    def _pause(self, change: int) -> None:
        self._pauses += change
        if self._pauses == max(change, 0):
            self._switch(self._edits, on=change < 0)

    @contextlib.contextmanager
    def switched(self, *, on: bool) -> Iterator[None]:
        self._pause(-1 if on else 1)
        try:
            yield
        finally:
            self._pause(1 if on else -1)

    def see(self, frame: FrameType, event: str) -> None:
        """This receives each call and each return of a Python function."""
        if frame.f_code.co_name == "_find_and_load":
            self._pause(1 if event == "call" else -1)
        elif not self._pauses and id(scope := frame.f_globals) not in self._scopes:
            self._scopes[id(scope)] = scope if is_users(frame) else {}
            if is_users(frame):
                found = {
                    n: self._replaced[id(v)] for n, v in scope.items() if id(v) in self._replaced
                }
                found |= {n: new for n, new in _BUILTINS.items() if n not in scope}
                edits = [(scope, n, scope.get(n, _ABSENT), new) for n, new in found.items()]
                self._switch(edits, on=True)
                self._edits += edits

    def state(self) -> dict[str, dict[object, object]]:
        """Return the numbers that the modules keep, for each module whose code has run."""
        return {s["__name__"]: dict(_counters(s)) for s in self._scopes.values() if s}
