"""Kernels whose results are wrong if a launcher differs from Python in a small way."""

import enum
from typing import NamedTuple

import triton
import triton.language as tl


@triton.autotune([triton.Config({"B": 4}), triton.Config({"B": 8})], key=["n"])
@triton.jit(do_not_specialize=["x", "y", "n"])
def step(x, y, n, B: tl.constexpr):
    i = tl.arange(0, B)
    values = tl.load(x + i, mask=i < 4)
    tl.debug_barrier()
    tl.store(y + i, values + 1, mask=i < 4)


def clear(arguments):
    arguments["out"].zero_()


def fit(configs, arguments, **_):
    """Return a config that is not in the list, and that has a hook."""
    return [triton.Config({"PARTS": max(arguments["n"] // 4, 1)}, pre_hook=clear)]


@triton.autotune(
    [triton.Config({"PARTS": 50}), triton.Config({"PARTS": 60})],
    key=[],
    prune_configs_by={"early_config_prune": fit},
)
@triton.jit(do_not_specialize=["n", "value"])
def fitted(out, n, value, PARTS: tl.constexpr):
    tl.atomic_add(out, value + 100 * PARTS)


@triton.heuristics(
    {
        "SEEN": lambda a: (
            a.get("gain", 7)
            + 10 * ("gain" in a)
            + 100 * (a["out"].dtype == tl.int32)
            + 1000 * (a["x"] is None)
        )
    }
)
@triton.jit
def seen(out, x, SEEN: tl.constexpr, gain=3):
    tl.store(out, SEEN)


class Steps(NamedTuple):
    row: int
    column: int


class Layout(NamedTuple):
    start: int
    steps: Steps


@triton.jit
def twice(value):
    return 2 * value


@triton.heuristics({"TOP": lambda a: a["layout"].start * 100 + a["out"].dtype.is_floating_point})
@triton.jit
def fields(out, layout: Layout, finish, TOP: tl.constexpr):
    tl.store(out, finish(TOP + layout.steps.row * 10 + layout.steps.column))


class Speed(enum.IntEnum):
    SLOW = 1
    FAST = 2


class Side(enum.Enum):
    LEFT = 0
    RIGHT = 1


def by_side(configs, positional, **named):
    a = positional | named
    return [configs[a["SIDE"] == Side.RIGHT and a["WALL"] == Side.RIGHT and a["x"] is a["out"]]]


@triton.heuristics({"SIDE": lambda a: Side.RIGHT if a["n"] > 4 else Side.LEFT})
@triton.autotune(
    [triton.Config({"SPEED": each, "PART": each / 2, "finish": twice}) for each in Speed],
    key=["n"],
    prune_configs_by={"early_config_prune": by_side},
)
@triton.jit
def objects(
    out,
    x,
    n,
    finish,
    SIDE: tl.constexpr,
    WALL: tl.constexpr,
    SPEED: tl.constexpr,
    PART: tl.constexpr,
):
    tl.store(out, finish(10 if SPEED.name == "FAST" else 1))
