import dataclasses
import enum
import functools
import types
from typing import NamedTuple

import triton
import triton.language as tl

NUMBER = 100
SHIFT = tl.constexpr(NUMBER)
UNUSED = "no kernel reads this text"


class Settings:
    @property
    def shift(self):
        return SHIFT


class Mode(enum.Enum):
    small = 1
    large = NUMBER


class Pair(NamedTuple):
    low: int
    high: int = NUMBER


@dataclasses.dataclass(frozen=True)
class Tile:
    rows: int
    columns: int = 1

    @property
    def size(self):
        return self.rows * self.columns


settings = Settings()
nested = types.ModuleType("nested")
nested.SHIFT = SHIFT
TABLE = {name: NUMBER for name in {"one", "two", "three"}}  # noqa: C420, PLC0208


def __getattr__(name):
    if name == "LAZY":
        return SHIFT
    raise AttributeError(name)


@triton.jit
def shifted(v, by=SHIFT):
    return v + by


@functools.cache
def look_up(name):
    return max(TABLE[key] for key in TABLE if key != name)


def make_adder(amount):
    def add(value):
        return value + amount

    return add


# Triton does not let a kernel name a plain function, but a container may hold one.
FUNCTIONS = (lambda name: make_adder(NUMBER)(0) + look_up(name) - NUMBER,)
