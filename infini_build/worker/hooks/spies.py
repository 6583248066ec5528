"""The fake arguments that a hook receives at build time, instead of a launch's arguments."""

import functools
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NoReturn

from ..triton.values import python_classes

_OPERATORS = (
    *("add", "sub", "mul", "floordiv", "truediv", "mod", "pow"),
    *("lshift", "rshift", "and", "or", "xor"),
)
_OTHERS = ("eq", "ne", "lt", "le", "gt", "ge", "abs", "ceil", "floor", "invert", "neg", "pos")


class RefusedError(BaseException):
    """Describes something that a hook does and C++ cannot do.

    This is a BaseException, so that `except Exception` in the hook cannot hide it.
    """


@dataclass
class Effects:
    zeroed: set[str] = field(default_factory=set)
    restored: set[str] = field(default_factory=set)
    blocks: dict[str, object] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.zeroed or self.restored or self.blocks)


class Run:
    """One run of a hook. `decide` chooses the result of each test that depends on the launch."""

    def __init__(self, decide: Callable[[str], bool]) -> None:
        self.decide = decide
        self.effects = Effects()
        # The arguments that this run treats as descriptors, as None, or as left out.
        self.not_tensors: set[str] = set()


class Unknown:
    """A number or a constant. What is computed from it is unknown too."""

    def __init__(self, name: str, run: Run) -> None:
        vars(self).update(_name=name, _run=run)

    def _refuse(self, doing: str) -> NoReturn:
        raise RefusedError(doing.format(vars(self)["_name"]))

    def _derive(self, *_: object) -> "Unknown":
        return Unknown(self._name, self._run)

    @property  # type: ignore[misc]  # isinstance() reads this property.
    def __class__(self) -> type:
        # Functions such as triton.cdiv only ask whether a number is a tl.constexpr.
        if not sys._getframe(1).f_globals["__name__"].startswith("triton"):
            self._refuse("tests the type of {}")
        return Unknown

    def __bool__(self) -> bool:
        return bool(self._run.decide(self._name))

    def __repr__(self) -> str:
        self._refuse("prints {}")

    def __getattr__(self, name: str) -> Any:
        self._refuse(f"uses {{}}.{name}")

    def __setattr__(self, name: str, value: object) -> None:
        self._refuse(f"sets {{}}.{name}")

    def _change(self, *_: object) -> NoReturn:
        self._refuse("changes {} in place, or reads a part of it")

    def _look_up(self) -> NoReturn:
        self._refuse("looks up {} in a set or a dict")

    bit_length = _derive
    __hash__ = _look_up
    __getitem__ = __setitem__ = __iter__ = _change


for _name in (*_OPERATORS, *(f"r{name}" for name in _OPERATORS), *_OTHERS):
    setattr(Unknown, f"__{_name}__", Unknown._derive)


class _Copy(Unknown):
    """The result of `clone`."""


class Spy(Unknown):
    """An ordinary argument, which may be a tensor or a descriptor."""

    def __init__(self, name: str, run: Run, *, is_descriptor: bool | None = None) -> None:
        super().__init__(name, run)
        vars(self)["_is_descriptor"] = is_descriptor

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        if self._is_descriptor is None:
            vars(self)["_is_descriptor"] = self._run.decide(self._name)
        if self._is_descriptor:
            self._run.not_tensors.add(self._name)
        return next(iter(python_classes()["descriptor" if self._is_descriptor else "tensor"]), Spy)

    def zero_(self) -> "Spy":
        self._run.effects.zeroed.add(self._name)
        return self

    def fill_(self, value: object) -> "Spy":
        if type(value) not in {int, float, bool} or value:
            self._refuse("fills {} with a value other than 0")
        return self.zero_()

    def detach(self) -> "Spy":
        return self

    data = property(detach)

    def __setitem__(self, key: object, value: object) -> None:  # type: ignore[override]
        if key is not ... and not (type(key) is slice and key == slice(None)):
            self._change()
        self.fill_(value)

    def clone(self) -> _Copy:
        return _Copy(self._name, self._run)

    def copy_(self, source: object) -> "Spy":
        if type(source) is not _Copy or source._name != self._name:
            self._refuse("overwrites {} with data other than its own saved copy")
        self._run.effects.restored.add(self._name)
        return self

    def __setattr__(self, name: str, value: object) -> None:
        if name != "block_shape":
            super().__setattr__(name, value)
        self._run.effects.blocks[self._name] = value


for _name in _OPERATORS:
    setattr(Spy, f"__i{_name}__", Unknown._change)


class Arguments(Mapping[str, object]):
    """The mapping that Triton passes to a hook. `find` makes a value, or raises KeyError."""

    def __init__(self, names: list[str], find: Callable[[str], object]) -> None:
        self._names = names
        self._find = functools.cache(find)

    def __getitem__(self, key: str | int) -> object:
        # Triton 3.1 passes a tuple to a tuner's own hooks.
        return self._find(self._names[key] if isinstance(key, int) else key)

    def __iter__(self) -> Iterator[str]:
        return (name for name in self._names if name in self)

    def __len__(self) -> int:
        raise RefusedError("counts its arguments")

    def __repr__(self) -> str:
        raise RefusedError("prints its arguments")
