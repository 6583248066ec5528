"""Kernels with tuples, with hooks, and with heuristics that check a type or query the card."""

import functools

import triton
import triton.language as tl


@triton.jit
def gather(out, source, strides):
    row, column = tl.arange(0, 2)[:, None], tl.arange(0, 2)[None, :]
    tl.store(out + row * 2 + column, tl.load(source + row * strides[0] + column * strides[1]))


@triton.jit
def mixed(out, parts):
    total = tl.load(parts[0][0]) * parts[0][1] + parts[3]
    if parts[1] is not None:
        total += tl.load(parts[1])
    tl.store(out + tl.arange(0, parts[2]), total)


@triton.jit
def shaped(out, SHAPE: tl.constexpr, KIND: tl.constexpr):
    ones = tl.full(SHAPE, 1.5, tl.float32).to(KIND[0])
    tl.atomic_add(out, tl.sum(ones).to(tl.float32) * (2 if KIND[1] == "twice" else 1))


@triton.autotune([triton.Config({"TILE": (n, 2)}) for n in (1, 4)], key=["sizes"])
@triton.heuristics({"LAST": lambda a: a["sizes"][-1] + len(a["sizes"]) + a["TILE"][1]})
@triton.jit
def keyed(out, sizes, TILE: tl.constexpr, LAST: tl.constexpr):
    tl.store(out, sizes[0] * 100 + LAST)


def clear(arguments):
    if arguments["PARTS"] > 1:
        for name in ("out", "count"):
            if arguments[name] is not None:
                arguments[name].zero_()


@triton.autotune([triton.Config({"PARTS": n}, pre_hook=clear) for n in (2, 3)], key=[])
@triton.jit
def split(out, count, value, PARTS: tl.constexpr):
    tl.atomic_add(out, value * 6 // PARTS)
    if count is not None:
        tl.atomic_add(count, 6 // PARTS)


KEPT = {}


def save(arguments, reset_only=False):
    # Triton 3.1 passes the arguments by position.
    total, state = (arguments[key] for key in (("total", "state") if NAMED else (0, 1)))
    total.fill_(0)
    if not reset_only:
        KEPT["state"] = state, state.clone()


def restore(arguments, exception):
    state, copy = KEPT.pop("state")
    state.copy_(copy)


NAMED = not triton.__version__.startswith("3.1.")


@triton.autotune(
    [triton.Config({}, num_warps=n) for n in (1, 2)], key=[], pre_hook=save, post_hook=restore
)
@triton.jit
def saved(total, state):
    tl.atomic_add(total, tl.atomic_add(state, 1))


def set_block(arguments):
    rows, columns = arguments["ROWS"], 8 if arguments["WIDE"] else 4
    arguments["tiles"].block_shape = [rows, columns]


@triton.autotune([triton.Config({"ROWS": n}, pre_hook=set_block) for n in (2, 4)], key=["WIDE"])
@triton.jit
def blocked(out, tiles, WIDE: tl.constexpr, ROWS: tl.constexpr):
    tl.store(out, tl.sum(tiles.load([0, 0])) / ROWS)


@triton.heuristics(
    {
        "KIND": lambda a: (
            isinstance(a["x"], int) + 2 * isinstance(a["x"], bool | float) + 4 * (a["x"] is None)
        )
    }
)
@triton.jit
def typed(out, x, KIND: tl.constexpr):
    tl.store(out, KIND)


@functools.cache
def processors():
    try:
        driver = triton.runtime.driver.active
        return driver.utils.get_device_properties(driver.get_current_device())[
            "multiprocessor_count"
        ]
    except RuntimeError:
        return 1


@triton.heuristics({"SHARE": lambda a: triton.cdiv(a["n"], processors())})
@triton.jit
def spread(out, n, SHARE: tl.constexpr):
    tl.store(out, SHARE)
