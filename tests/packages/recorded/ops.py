import enum

import triton
import triton.language as tl


class Mode(enum.Enum):
    plus = 1
    minus = 2


@triton.jit
def twice(x):
    return 2 * x


@triton.autotune([triton.Config({"BLOCK": n}, num_warps=1) for n in (16, 64)], key=["n"])
@triton.heuristics({"EVEN": lambda a: a["n"] % a["BLOCK"] == 0, "ROWS": lambda a: a["x"].shape[0]})
@triton.jit
def scale(x, out, stride, factor, n, ROWS: tl.constexpr, BLOCK: tl.constexpr, EVEN: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    for row in range(ROWS):
        value = tl.load(x + row * stride + i, mask=i < n)
        tl.store(out + row * n + i, value * factor + 1.0, mask=i < n)


@triton.jit
def shift(new, source, bias, STEP: tl.constexpr, MODE: tl.constexpr, LABEL: tl.constexpr):
    i = tl.arange(0, 8)
    value = STEP(tl.load(source + i))
    if bias is not None:
        value += tl.load(bias)
    tl.debug_barrier()
    tl.store(new + i, value if MODE.name == "plus" else -value)
    tl.debug_barrier()
    tl.store(source + 7, tl.load(source + 1))


@triton.jit
def pairs(out, parts, SHAPE: tl.constexpr):
    tl.store(out, tl.load(parts[0][0]) * parts[0][1] + parts[1] + SHAPE[1])


@triton.jit
def count(out, value):
    tl.atomic_add(out, value)


@triton.jit
def follow(addresses):
    tl.store(tl.load(addresses).to(tl.pointer_type(tl.int32)), 9)
