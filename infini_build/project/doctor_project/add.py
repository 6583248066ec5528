# mypy: ignore-errors
# This is a Triton kernel, so its annotations are for Triton and not for mypy.
import triton
import triton.language as tl


@triton.jit
def add(x, y, out, n):
    i = tl.arange(0, 1024)
    tl.store(out + i, tl.load(x + i, i < n) + tl.load(y + i, i < n), i < n)
