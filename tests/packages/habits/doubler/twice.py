import triton
import triton.language as tl


@triton.jit
def twice(value):
    tl.store(value, 2 * tl.load(value))
