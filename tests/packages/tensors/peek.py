import triton
import triton.language as tl


@triton.jit
def peek(x, out, filled):
    if x is None:
        tl.store(out, -1)
    else:
        tl.store(out, tl.load(x, mask=filled, other=0))
