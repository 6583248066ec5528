"""Each kernel reads a row that an earlier kernel wrote, and writes its own row late."""

import triton
import triton.language as tl
from triton.language.extra import cuda

WIDTH = tl.constexpr(1024)
BLOCK = tl.constexpr(128)


@triton.jit
def cells():
    return tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)


@triton.jit
def slowly(values, rounds):
    for _ in range(rounds):
        values = values * 3 + 1
    return values


@triton.jit(do_not_specialize=["rounds"])
def mirror(source, target, rounds):
    """Each program reads what another program wrote."""
    i = cells()
    tl.store(target + i, slowly(tl.load(source + WIDTH - 1 - i), rounds))


@triton.jit(do_not_specialize=["rounds"])
def fill(source, target, rounds):
    """It writes at once, so it could overwrite what the previous kernel has not read yet."""
    tl.store(target + cells(), rounds)


@triton.jit(do_not_specialize=["rounds"])
def late_reader(source, target, rounds):
    i = cells()
    delayed = slowly(i.to(tl.uint32), rounds)
    tl.store(target + i, tl.load(source + (delayed & WIDTH - 1)))


@triton.jit(do_not_specialize=["rounds"])
def add_up(source, target, rounds):
    if tl.program_id(0) % 2 == 0:
        return
    tl.atomic_add(target + tl.arange(0, BLOCK), slowly(tl.load(source + cells()), rounds))


@triton.jit(do_not_specialize=["rounds"])
def leaves(source, target, rounds):
    """No program accesses memory, but the next kernel must still wait for the earlier kernels."""
    if rounds >= 0:
        return
    tl.store(target, 0)


@triton.jit(do_not_specialize=["rounds"])
def described(source, target, rounds):
    """On sm_90, this kernel's tensor descriptor is stored in scratch memory."""
    view = getattr(tl, "make_tensor_descriptor")(source, [8, BLOCK], [BLOCK, 1], [1, BLOCK])  # noqa: B009
    tl.store(target + cells()[None, :], slowly(view.load([7 - tl.program_id(0), 0]), rounds))


@triton.jit(do_not_specialize=["rounds"])
def reads_early(source, target, rounds):
    """It reads before its wait. With launch_pdl, the previous kernel must not write `source`."""
    i = cells()
    values = tl.load(source + WIDTH - 1 - i)
    cuda.gdc_wait()
    cuda.gdc_launch_dependents()
    tl.store(target + i, slowly(values, rounds))
