import triton
import triton.language as tl


@triton.jit
def softmax(x, out, columns, BLOCK: tl.constexpr):
    """Each program instance computes one row. BLOCK is a power of two, and at least `columns`."""
    column = tl.arange(0, BLOCK)
    inside = column < columns
    place = tl.program_id(0).to(tl.int64) * columns + column
    row = tl.load(x + place, mask=inside, other=float("-inf")).to(tl.float32)
    weights = tl.exp(row - tl.max(row, axis=0))
    tl.store(out + place, weights / tl.sum(weights, axis=0), mask=inside)
