import triton
import triton.language as tl


@triton.jit
def scale(values, factor, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(values + i, factor * tl.load(values + i, mask=i < n), mask=i < n)
