"""Small kernels that cover the Triton language. Most write a row of 64 values for each result."""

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
def masked_rows(a, b, out, n):
    i = tl.arange(0, 64)
    emit(out, 0, tl.load(a + i, mask=i < n, other=-1))
    emit(out, 1, tl.load(a + i, mask=i >= n, other=-1))
    emit(out, 2, tl.load(a + i, mask=(i > 2) & (n > i), other=i))
    emit(out, 3, tl.load(a + i, mask=(i < 3) | (i > n), other=-1))
    emit(out, 4, tl.load(a + i, mask=i != n, other=-1))
    # The sum overflows in the middle of the row, so the mask is true at both ends.
    emit(out, 5, tl.load(a + i, mask=i + (2147483647 - n) < 2147483645, other=-1))
    tl.store(out + 6 * 64 + i, row(a) + 1, mask=i < n)
    tl.store(out + 7 * 64 + i, row(a), mask=i > n)


@triton.jit
def bent_rows(a, b, out, n):
    i = tl.arange(0, 64)
    emit(out, 0, tl.load(a + (i + 5) % n))
    emit(out, 1, tl.load(a + tl.minimum(i, n)))
    emit(out, 2, tl.load(a + tl.maximum(i - n, 0)))
    emit(out, 3, tl.load(a + (63 - i)))
    emit(out, 4, tl.load(a + i + i))
    emit(out, 5, tl.load(a + (i + n).to(tl.int8) + 128))
    emit(out, 6, tl.load(a + 128 + (i - 40) % n))


@triton.jit
def tiles(a, b, out, n):
    i, j = tl.arange(0, 8)[:, None], tl.arange(0, 8)[None, :]
    emit(out, 0, tl.load(a + i * 16 + j, mask=j < n - i, other=-1))
    emit(out, 1, tl.load(a + i + j * 16, mask=(i < n) & (j < 6), other=-1))
    emit(out, 2, tl.load(tl.trans(a + i * 16 + j), mask=tl.trans(j < n - i), other=-1))
    tl.store(out + 3 * 64 + i + j * 8, square(a), mask=i < n)


@triton.jit
def overwriting(a, b, out, n):
    """Stores overwrite loaded memory. A load must return the values from the time when it ran."""
    i = tl.arange(0, 64)
    for number in tl.static_range(10):
        emit(out, number, row(a))
    tl.debug_barrier()

    shifted = row(out + 64) + 1
    tl.debug_barrier()
    tl.store(out + 64 + n + i, shifted)

    doubled = row(out + 3 * 64) * 2
    tl.debug_barrier()
    tl.store(out + 3 * 64 + (63 - i), doubled)

    old = row(out + 4 * 64)
    tl.debug_barrier()
    tl.store(out + 4 * 64 + i, old + 1)
    tl.store(out + 5 * 64 + i, old + 2)

    old = row(out + 6 * 64)
    for step in range(3):
        tl.debug_barrier()
        tl.store(out + 6 * 64 + i, old + step)

    old = row(out + 7 * 64)
    tl.debug_barrier()
    tl.atomic_add(out + 7 * 64 + i, 100)
    tl.store(out + 8 * 64 + i, old + 3)

    widened = row((out + 9 * 64).to(tl.pointer_type(tl.int16))).to(tl.int32)
    tl.debug_barrier()
    tl.store(out + 9 * 64 + i, widened)


@triton.jit
def sliding(a, b, out, n):
    i = tl.arange(0, 64)
    outer, uneven, trailing = a + i, a + i, a + i
    total = tl.zeros((64,), tl.int32)
    for step in range(n):
        inner = outer
        for _ in range(n - 1):
            total += tl.load(inner)
            inner += 3
        trailing = outer
        outer += 10 - 4 * step
        uneven += i % 2
    emit(out, 0, total)
    emit(out, 1, tl.load(outer))
    emit(out, 2, tl.load(uneven))
    emit(out, 3, tl.load(trailing))


@triton.jit
def small_dots(a, b, out, n):
    i, j = tl.arange(0, 2), tl.arange(0, 32)
    left = tl.load(a + i[:, None] * 32 + j[None, :])
    right = tl.load(b + j[:, None] * 2 + i[None, :])
    emit(out, 0, tl.dot(left, right, out_dtype=out.dtype.element_ty))
    single = tl.load(a + tl.zeros((1, 1), tl.int32))
    emit(out, 1, tl.dot(single, row(b + 1)[None, :], out_dtype=out.dtype.element_ty))


@triton.jit
def accumulating_dot(a, b, out, n):
    i, j = tl.arange(0, 16)[:, None], tl.arange(0, 64)[None, :]
    left, right = tl.load(a + i * 16 + tl.trans(i)), tl.load(b + i * 64 + j)
    total = tl.dot(left, right, right, input_precision="ieee")
    emit(out, 0, tl.dot(left, right, total, input_precision="ieee") - 3 * total + right)


@triton.jit
def roundings(a, b, out, n):
    x, y = row(a), row(b)
    emit(out, 0, libdevice.add_rz(x, y))
    emit(out, 1, libdevice.sub_rd(x, y))
    emit(out, 2, libdevice.mul_ru(x, y))
    emit(out, 3, libdevice.div_rz(x, y))
    emit(out, 4, libdevice.rcp_rd(y))
    emit(out, 5, libdevice.sqrt_ru(y))
    emit(out, 6, libdevice.fma_rd(x, y, x))
    emit(out, 7, libdevice.mul_rn(x, y))
    emit(out, 8, libdevice.double2float_ru(x.to(tl.float64) * y.to(tl.float64)))
    emit(out, 9, libdevice.int2float_rz(libdevice.float_as_int(x)))
    emit(out, 10, libdevice.float2int_rd(x))
    emit(out, 11, libdevice.float2ll_ru(x))
    emit(out, 12, libdevice.float2uint_rn(x))


@triton.jit
def bits(a, b, out, n):
    x, y = row(a), row(b)
    emit(out, 0, libdevice.brev(x))
    emit(out, 1, libdevice.popc(x))
    emit(out, 2, libdevice.clz(x))
    emit(out, 3, libdevice.ffs(x))
    emit(out, 4, libdevice.mulhi(x, y))


@triton.jit
def standard(a, b, out, n):
    x, y = row(a), square(b)
    emit(out, 0, tl.cumprod(y, 1))
    emit(out, 1, tl.softmax(x))
    emit(out, 2, tl.interleave(tl.max(y, 0), tl.min(y, 1)))
    emit(out, 3, tl.sort(tl.interleave(tl.max(y, 0), tl.min(y, 1)), descending=True))
    emit(out, 4, tl.xor_sum(y.to(tl.int32), 0))
    emit(out, 5, tl.argmax(y, 0))


@triton.jit
def top_k(a, b, out, n):
    emit(out, 0, tl.topk(row(a), 8))


@triton.jit
def descriptors(a, b, out, n):
    source = tl.make_tensor_descriptor(a, (n, 8), (8, 1), (8, 8))
    target = tl.make_tensor_descriptor(out, (7, 8), (8, 1), (8, 8))
    target.store((0, 0), source.load((1, 0)) + 1)


@triton.jit
def bit_atomics(a, b, out, n):
    x = tl.load(a + tl.program_id(0))
    tl.atomic_or(out, x)
    tl.atomic_xor(out + 1, x)
    tl.atomic_and(out + 2, x)
    tl.atomic_max(out + 3, x)
    tl.atomic_min(out + 4, x)


@triton.jit
def half_atomics(a, b, out, n):
    tl.atomic_add(out + tl.arange(0, 64), row(a))


@triton.jit
def relay(a, b, out, n):
    """Each program instance waits for the previous instance."""
    turn = tl.program_id(0)
    tl.atomic_poll(out, turn)
    tl.atomic_store(out + 1, tl.atomic_load(out + 1) * 2 + turn)
    tl.store(out + 2, tl.atomic_poll(out, -1, timeout_ns=1000).to(tl.int32) + 5)
    tl.atomic_store(out, turn + 1)


@triton.jit
def distributions(a, b, out, n):
    i = tl.program_id(0) * 64 + tl.arange(0, 64)
    tl.store(out + 2 * i, tl.rand(n, i))
    tl.store(out + 2 * i + 1, tl.randn(n, i))


@triton.jit
def printing(a, b, out, n):
    tl.device_print('100% "sure"', tl.load(a + tl.arange(0, 2)))


@triton.jit
def asserting(a, b, out, n):
    tl.device_assert(row(a) < n, "too large")


@triton.jit
def exotic(a, b, out, n):
    emit(out, 0, libdevice.cyl_bessel_i1(row(a)))


@triton.jit
def dependent(a, b, out, n):
    tl.extra.cuda.gdc_wait()
    x = row(a)
    tl.extra.cuda.gdc_launch_dependents()
    emit(out, 0, x + 1)


@triton.jit
def instructions(a, b, out, n, TEXT: tl.constexpr):
    """Each program instance reads three rows of 256, and passes its own number to the assembly."""
    i, number = tl.arange(0, 256), tl.program_id(0)
    first = a + number * 768 + i
    x, y, z = tl.load(first), tl.load(first + 256), tl.load(first + 512)
    result = tl.inline_asm_elementwise(TEXT, "=l,l,l,l,r", [x, y, z, number], tl.uint64, True, 1)
    tl.store(out + number * 256 + i, result)


@triton.jit
def constrained(a, b, out, n, TEXT: tl.constexpr):
    emit(out, 0, tl.inline_asm_elementwise("mov.b32 $0, $1;", TEXT, [row(a)], tl.int32, True, 1))


@triton.jit
def packs(a, b, out, n):
    i = tl.arange(0, 1024)
    small, large = tl.load(a + i), tl.load(b + i)
    # Four 8-bit values need one register, four 16-bit values two, and four 32-bit values four.
    halves, sums = tl.inline_asm_elementwise(
        """{
        .reg .b32 t<4>;
        prmt.b32 $0, $6, 0, 0x4140; prmt.b32 $1, $6, 0, 0x4342;
        bfe.u32 t0, $6, 0, 8; bfe.u32 t1, $6, 8, 8; bfe.u32 t2, $6, 16, 8; bfe.u32 t3, $6, 24, 8;
        add.s32 $2, t0, $7; add.s32 $3, t1, $8; add.s32 $4, t2, $9; add.s32 $5, t3, ${10};
        }""",
        "=r,=r,=r,=r,=r,=r,r,r,r,r,r",
        [small, large],
        (tl.int16, tl.int32),
        True,
        4,
    )
    tl.store(out + i, halves)
    tl.store(out + 1024 + i, sums)
    pairs = tl.reshape(small, (32, 32)).to(tl.float16)
    squares = tl.inline_asm_elementwise(
        "mul.f16x2 $0, $1, $1;", "=r,r", [pairs], tl.float16, True, 2
    )
    tl.store(out + 2048 + i, tl.reshape(squares, (1024,)).to(tl.int32))
    tied = tl.inline_asm_elementwise("add.s32 $0, $0, $2;", "=r,0,r", [large, n], tl.int32, True, 1)
    tl.store(out + 3072 + i, tied)
    narrow = tl.inline_asm_elementwise("shr.u32 $0, $1, 4;", "=r,r", [large], tl.uint8, True, 1)
    tl.store(out + 4096 + i, narrow)
    # A scalar has fewer elements than the pack size, which is 4.
    one = tl.inline_asm_elementwise("not.b32 $0, $1;", "=r,r", [tl.load(a)], tl.uint8, True, 4)
    tl.store(out + 5120, one)


@triton.jit
def matrix(source, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    return tl.load(source + tl.arange(0, ROWS)[:, None] * COLUMNS + tl.arange(0, COLUMNS)[None, :])


@triton.jit
def part(source, number, ROWS: tl.constexpr, COLUMNS: tl.constexpr, TYPE: tl.constexpr):
    """Load a matrix from one part of `source`, which is divided into parts of 4096 bytes."""
    return matrix((source + number * 4096).to(tl.pointer_type(TYPE)), ROWS, COLUMNS)


@triton.jit
def scaled_dots(a, b, out, n):
    """Use each format for each operand. Parts 0 to 4 hold the formats, and part 5 holds scales."""
    s, t = part(a, 5, 32, 2, tl.uint8), part(b, 5, 16, 2, tl.uint8)
    x, y = part(a, 0, 32, 32, tl.uint8), part(b, 1, 64, 16, tl.uint8)
    first = tl.dot_scaled(x, s, "e2m1", y, t, "e4m3")
    emit(out, 0, first)
    x, y = part(a, 1, 32, 64, tl.float8e4nv), part(b, 2, 64, 16, tl.float8e5)
    emit(out, 8, tl.dot_scaled(x, s, "e4m3", y, t, "e5m2", first))
    x, y = part(a, 2, 32, 64, tl.uint8), part(b, 3, 64, 16, tl.bfloat16)
    emit(out, 16, tl.dot_scaled(x, s, "e5m2", y, None, "bf16"))
    x, y = part(a, 3, 32, 64, tl.bfloat16), part(b, 0, 32, 16, tl.uint8)
    emit(out, 24, tl.dot_scaled(x, None, "bf16", y, t, "e2m1"))
    x, y = part(a, 4, 32, 64, tl.float16), part(b, 4, 64, 16, tl.float16)
    emit(out, 32, tl.dot_scaled(x, None, "fp16", y, None, "fp16"))


@triton.jit
def blackwell_dots(a, b, out, n):
    s, t = part(a, 1, 32, 2, tl.uint8), part(b, 1, 16, 2, tl.uint8)
    x, y = part(a, 0, 16, 64, tl.uint8), part(b, 0, 64, 8, tl.uint8)
    emit(out, 0, tl.dot_scaled(x, s, "e2m1", y, t, "e2m1", lhs_k_pack=False, rhs_k_pack=False))
    s, t = part(a, 3, 32, 4, tl.float8e4nv), part(b, 3, 16, 4, tl.float8e4nv)
    x, y = part(a, 2, 32, 32, tl.uint8), part(b, 2, 32, 16, tl.uint8)
    emit(out, 8, tl.dot_scaled(x, s, "e2m1", y, t, "e2m1"))


@triton.jit
def batched_scaled_dot(a, b, out, n, TEXT: tl.constexpr):
    x = tl.reshape(part(a, 0, 64, 32, tl.uint8), (2, 32, 32))
    y = tl.reshape(part(b, 0, 128, 16, tl.float8e4nv), (2, 64, 16))
    if TEXT == "scaled":
        s = tl.reshape(part(a, 1, 64, 2, tl.uint8), (2, 32, 2))
        t = tl.reshape(part(b, 1, 32, 2, tl.uint8), (2, 16, 2))
        emit(out, 0, tl.dot_scaled(x, s, "e2m1", y, t, "e4m3"))
    else:
        emit(out, 0, tl.dot_scaled(x, None, "e2m1", y, None, "e4m3"))


@triton.jit
def from_e4b15(a, b, out, n):
    i = tl.arange(0, 256)
    tl.store(out + i, tl.load(a + i).to(tl.float16))
    tl.store(out + 256 + i, tl.load(a + i, mask=i < n, other=0.5).to(tl.float32))
    tl.store(out + 512, tl.load(a + n).to(tl.float32))


@triton.jit
def to_e4b15(a, b, out, n):
    i = tl.program_id(0) * 256 + tl.arange(0, 256)
    tl.store(out + 2 * i, tl.load(a + i).to(tl.float8e4b15))
    tl.store(out + 2 * i + 1, tl.load(b + i).to(tl.float8e4b15))
