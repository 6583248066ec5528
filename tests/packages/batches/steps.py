"""Each kernel multiplies the state and then adds to it, so the result depends on launch order."""

import triton
import triton.language as tl


@triton.jit(do_not_specialize=["n"])
def mix(state, value, n, FACTOR: tl.constexpr):
    i = (tl.program_id(1) * tl.num_programs(0) + tl.program_id(0)) * 32 + tl.arange(0, 32)
    tl.store(state + i, tl.load(state + i, mask=i < n) * FACTOR + value, mask=i < n)


@triton.jit
def paired(state, pair):
    tl.store(state, tl.load(state) * pair[0] + pair[1])


def clear(arguments):
    arguments["total"].zero_()


@triton.autotune([triton.Config({"PARTS": n}, pre_hook=clear) for n in (2, 4)], key=[])
@triton.heuristics({"ODD": lambda a: a["value"] % 2})
@triton.jit(do_not_specialize=["value"])
def summed(total, value, PARTS: tl.constexpr, ODD: tl.constexpr):
    tl.atomic_add(total, (value + ODD) * (4 // PARTS))


@triton.jit(do_not_specialize=["value"])
def tiled(source, value, target):
    target.store([0, 0], target.load([0, 0]) * 3 + source.load([0, 0]) + value)


@triton.jit
def own_tiles(state):
    """On sm_90, this kernel's tensor descriptor is stored in scratch memory."""
    view = getattr(tl, "make_tensor_descriptor")(state, [1, 32], [32, 1], [1, 32])  # noqa: B009
    tl.store(state + tl.arange(0, 32)[None, :], view.load([0, 0]) * 7 + 1)
