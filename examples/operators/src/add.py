import triton
import triton.language as tl


@triton.jit
def add(x, y, out, n, BLOCK: tl.constexpr):
    """Add x and y in fp32, whatever the type of their elements is."""
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = i < n
    left = tl.load(x + i, mask=inside).to(tl.float32)
    right = tl.load(y + i, mask=inside).to(tl.float32)
    tl.store(out + i, left + right, mask=inside)
