"""Small kernels that cover the Triton language. Most write one row of 64 for each result."""

import triton
import triton.language as tl
from triton.language.extra import libdevice


@triton.jit
def row(source):
    return tl.load(source + tl.arange(0, 64))


@triton.jit
def square(source):
    return tl.load(source + tl.arange(0, 8)[:, None] * 8 + tl.arange(0, 8)[None, :])


@triton.jit
def emit(out, number, values):
    tl.store(out + number * 64 + tl.arange(0, values.numel), tl.reshape(values, (values.numel,)))


@triton.jit
def convert(a, b, out, n):
    i = tl.program_id(0) * 256 + tl.arange(0, 256)
    tl.store(out + i, tl.load(a + i).to(out.dtype.element_ty))


@triton.jit
def truncate(a, b, out, n):
    emit(out, 0, row(a).to(out.dtype.element_ty, fp_downcast_rounding="rtz"))


@triton.jit
def integers(a, b, out, n):
    x, y = row(a), row(b)
    emit(out, 0, x + y)
    emit(out, 1, x - y)
    emit(out, 2, x * y)
    emit(out, 3, x // y)
    emit(out, 4, x % y)
    emit(out, 5, (x & y) ^ (x | ~y))
    emit(out, 6, x << (y & 7))
    emit(out, 7, x >> (y & 7))
    emit(out, 8, tl.minimum(x, y))
    emit(out, 9, tl.maximum(x, y))
    emit(out, 10, tl.where(x < y, x, y + y))
    emit(out, 11, (x <= y) & (x != y) | (x > y) ^ (x >= y))


@triton.jit
def divide_masked(a, b, out, n):
    i = tl.arange(0, 64)
    tl.store(out + i, row(a) // tl.load(b + i, mask=i < n, other=0), mask=i < n)


@triton.jit
def floats(a, b, out, n):
    x, y = row(a), row(b)
    emit(out, 0, x + y)
    emit(out, 1, x - y)
    emit(out, 2, x * y)
    emit(out, 3, x / y)
    emit(out, 4, -tl.abs(x))
    emit(out, 5, tl.minimum(x, y))
    emit(out, 6, tl.maximum(x, y, propagate_nan=tl.PropagateNan.ALL))
    emit(out, 7, tl.where(x < y, x, y))
    emit(out, 8, tl.where(x != y, x, y + y))
    emit(out, 9, tl.where(x >= y, x, y))


@triton.jit
def functions(a, b, out, n):
    x, y = row(a), row(b)
    emit(out, 0, tl.exp(x))
    emit(out, 1, tl.exp2(x))
    emit(out, 2, tl.log(y))
    emit(out, 3, tl.log2(y))
    emit(out, 4, tl.sqrt(y))
    emit(out, 5, tl.rsqrt(y))
    emit(out, 6, tl.sin(x))
    emit(out, 7, tl.cos(x))
    emit(out, 8, tl.erf(x))
    emit(out, 9, tl.floor(x))
    emit(out, 10, tl.ceil(x))
    emit(out, 11, tl.sigmoid(x))
    emit(out, 12, tl.fma(x, y, x))
    emit(out, 13, tl.clamp(x, -0.5, y))
    emit(out, 14, tl.abs(x) % y)


@triton.jit
def library(a, b, out, n):
    x, y = row(a), row(b)
    emit(out, 0, libdevice.tanh(x))
    emit(out, 1, libdevice.pow(y, x))
    emit(out, 2, libdevice.log1p(y))
    emit(out, 3, libdevice.expm1(x))
    emit(out, 4, libdevice.atan2(x, y))
    emit(out, 5, libdevice.erf(x))
    emit(out, 6, libdevice.rint(x))
    emit(out, 7, libdevice.rsqrt(y))
    emit(out, 8, libdevice.isnan(tl.log(x)))
    emit(out, 9, libdevice.llrint(x))


@triton.jit
def widest(low, high, other_low, other_high):
    return tl.minimum(low, other_low), tl.maximum(high, other_high)


@triton.jit
def linear(scale, shift, next_scale, next_shift):
    return scale * next_scale, shift * next_scale + next_shift


@triton.jit
def reductions(a, b, out, n):
    x, y = square(a), square(b)
    emit(out, 0, tl.sum(x, 0))
    emit(out, 1, tl.max(x, 1))
    emit(out, 2, tl.argmin(x, 1))
    emit(out, 3, tl.sum(x) + tl.zeros((1,), x.dtype))
    low, high = tl.reduce((x, x), 0, widest)
    emit(out, 4, high - low)
    emit(out, 5, tl.cumsum(x, 1))
    emit(out, 6, tl.cumsum(x, 0, reverse=True))
    emit(out, 7, tl.associative_scan((y, x), 1, linear)[1])


@triton.jit
def shapes(a, b, out, n):
    x, y = row(a), row(b)
    emit(out, 0, tl.trans(square(a)))
    emit(out, 1, tl.permute(tl.reshape(x, (2, 4, 8)), (2, 0, 1)))
    even, odd = tl.split(tl.reshape(x, (32, 2)))
    emit(out, 2, tl.join(odd, even))
    emit(out, 3, tl.sum(square(a), 1)[:, None] + tl.max(square(b), 0)[None, :])
    emit(out, 4, tl.sort(x))
    emit(out, 5, tl.flip(y, 0))
    emit(out, 6, tl.histogram(x & 7, 8))


@triton.jit
def gather(a, b, out, n):
    emit(out, 0, tl.gather(square(a), square(b), 1))


@triton.jit
def dot(a, b, out, n):
    i, k = tl.arange(0, 16), tl.arange(0, 32)
    left = tl.load(a + i[:, None] * 32 + k[None, :])
    right = tl.load(b + k[:, None] * 16 + i[None, :])
    emit(out, 0, tl.dot(left, right, input_precision="ieee", out_dtype=out.dtype.element_ty))


@triton.jit
def batched_dot(a, b, out, n):
    left = tl.reshape(tl.load(a + tl.arange(0, 512)), (2, 16, 16))
    right = tl.reshape(tl.load(b + tl.arange(0, 512)), (2, 16, 16))
    emit(out, 0, tl.dot(left, right, input_precision="ieee"))


@triton.jit(noinline=True)
def collatz_steps(number):
    if number < 1:
        return -1
    steps = 0
    while number != 1:
        number = number // 2 if number % 2 == 0 else 3 * number + 1
        steps += 1
    return steps


@triton.jit
def control(a, b, out, n):
    if tl.program_id(0) == 1:
        return
    x, y = row(a), row(b)
    for _ in range(n):
        x, y = y, x + y
    emit(out, 0, x)
    for step in range(n, 0, -2):
        if step > 3:  # noqa: SIM108 - a branch, not a select.
            y = y + step
        else:
            y = tl.reshape(tl.trans(tl.reshape(y, (8, 8))), (64,))
    emit(out, 1, y)
    tl.store(out + 128, collatz_steps(n))
    tl.store(out + 129, collatz_steps(-n))
    tl.atomic_add(out + 130, 1)


@triton.jit
def atomics(a, b, out, n):
    x = tl.load(a + tl.program_id(0))
    tl.atomic_add(out, x)
    tl.atomic_max(out + 1, x)
    tl.atomic_min(out + 2, x)
    lanes = tl.arange(0, 4)
    tl.atomic_add(out + 3 + lanes // 2, x + tl.zeros((4,), x.dtype), mask=lanes < 3)


@triton.jit
def locked(a, b, out, n):
    while tl.atomic_cas(out, 0, 1) == 1:
        pass
    tl.store(out + 1, tl.load(out + 1, volatile=True) + 1)
    tl.debug_barrier()
    tl.atomic_xchg(out, 0)


@triton.jit
def block_pointers(a, b, out, n):
    source = tl.make_block_ptr(a, (8, n), (8, 1), (0, 0), (8, 4), (1, 0))
    left = tl.load(source)
    right = tl.load(tl.advance(source, (0, 4)), boundary_check=(1,), padding_option="zero")
    tl.store(
        tl.make_block_ptr(out, (7, 4), (4, 1), (0, 0), (8, 4), (1, 0)),
        left + right,
        boundary_check=(0,),
    )


@triton.jit
def random(a, b, out, n):
    zeros = tl.zeros((1,), tl.uint32)
    first, second, third, fourth = tl.philox(0, zeros, zeros, zeros, zeros)
    emit(out, 0, tl.join(tl.join(first, third), tl.join(second, fourth)))


@triton.jit
def printing(a, b, out, n):
    tl.device_print('100% "sure"', tl.load(a + tl.arange(0, 2)))


@triton.jit
def asserting(a, b, out, n):
    tl.device_assert(row(a) < n, "too large")


@triton.jit
def assembly(a, b, out, n):
    x = tl.inline_asm_elementwise("mov.b32 $0, $1;", "=r,r", [row(a)], tl.int32, True, 1)
    emit(out, 0, x)


@triton.jit
def exotic(a, b, out, n):
    emit(out, 0, libdevice.cyl_bessel_i1(row(a)))
