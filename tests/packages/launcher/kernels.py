# ruff: noqa: B009 - with getattr, the file still builds with a Triton that has no such function.
import triton
import triton.language as tl


@triton.jit
def add(x, y, out, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + i, tl.load(x + i, mask=i < n) + tl.load(y + i, mask=i < n), mask=i < n)


@triton.jit
def scale(x, out, s, n):
    i = tl.arange(0, 4)
    tl.store(out + i, tl.load(x + i, mask=i < n) * s, mask=i < n)


@triton.jit
def annotated(
    out, half: tl.float16, brain: tl.bfloat16, wide: tl.float64, small: tl.int8, big: tl.int64
):
    tl.store(out, half)
    tl.store(out + 1, brain)
    tl.store(out + 2, wide)
    tl.store(out + 3, small)
    tl.store(out + 4, big)


@triton.jit
def put(out, value):
    if value is None:
        tl.store(out, -7)
    else:
        tl.store(out, value)


@triton.jit
def first(out, source):
    if source is None:
        tl.store(out, -7)
    else:
        tl.store(out, tl.load(source, mask=source.to(tl.int64) != 0, other=9))


@triton.jit
def choose(out, MODE: tl.constexpr, offset=5, grid=0.5, TYPE: tl.constexpr = tl.float32):
    """Store offset + grid plus 1, 2 or 3 (chosen by MODE), in the precision of TYPE."""
    if MODE == "a, 'b'; \"$c\" \\ [中\n":
        base = 3
    elif MODE == "1":
        base = 2
    else:
        base = 1
    tl.store(out, tl.cast(base + offset + grid, TYPE))


@triton.jit
def awkward(new, errno, stream, args, N, template: tl.constexpr):
    """Each parameter's name is a C++ keyword, a macro, or a name that a launcher uses itself."""
    tl.store(new, errno + stream + args + N + template)


@triton.jit
def bump(counter):
    tl.atomic_add(counter, 1)


@triton.jit
def where(out):
    place = (tl.program_id(2) * tl.num_programs(1) + tl.program_id(1)) * tl.num_programs(0)
    code = tl.program_id(0) + 100 * tl.program_id(1) + 10000 * tl.program_id(2)
    tl.store(out + place + tl.program_id(0), code)


@triton.jit
def rendezvous(arrived, met):
    """Two program instances wait a while for each other, so both succeed only in parallel."""
    tl.atomic_add(arrived, 1)
    tries = 0
    while (tl.atomic_add(arrived, 0) < 2) & (tries < 1000000000):
        tries += 1
    tl.atomic_add(met, (tries < 1000000000).to(tl.int32))


@triton.jit
def fragile(out, FAIL: tl.constexpr):
    tl.static_assert(not FAIL, "this kernel was asked to fail")
    tl.store(out, 1)


@triton.jit
def square(a, out, ROWS: tl.constexpr, DEPTH: tl.constexpr):
    """Multiplies a by its transpose. Both operands pass through shared memory."""
    i = tl.arange(0, ROWS)
    k = tl.arange(0, DEPTH)
    left = tl.load(a + i[:, None] * DEPTH + k[None, :])
    right = tl.load(a + i[None, :] * DEPTH + k[:, None])
    tl.store(out + i[:, None] * ROWS + i[None, :], tl.dot(left, right))


@triton.jit
def reverse(a, out, ROWS: tl.constexpr):
    """Gather across waves (warps), which moves the whole row through shared memory."""
    i = tl.arange(0, ROWS)
    tl.store(out + i, getattr(tl, "gather")(tl.load(a + i), ROWS - 1 - i, 0))


@triton.jit
def copy_rows(source, out):
    """Each program instance makes its own descriptor, which is in scratch memory on sm_90."""
    row = tl.program_id(0)
    view = getattr(tl, "make_tensor_descriptor")(source + row * 64, [1, 64], [64, 1], [1, 64])
    tl.store(out + row * 64 + tl.arange(0, 64)[None, :], view.load([0, 0]))


@triton.jit
def double(x):
    return 2 * x


@triton.autotune([triton.Config({"BLOCK": 8}), triton.Config({"BLOCK": 16})], key=[])
@triton.heuristics({"EXTRA": lambda args: 1})
@triton.jit
def decorated(out, BLOCK: tl.constexpr, EXTRA: tl.constexpr, HUGE: tl.constexpr = 3 << 70):
    tl.store(out, double(BLOCK) + EXTRA + (HUGE >> 70))
