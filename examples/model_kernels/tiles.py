"""Helper functions that the kernels share."""

import triton
import triton.language as tl


def dot_width(size):
    """Return the smallest block size that is at least `size` and that tl.dot accepts."""
    return max(16, triton.next_power_of_2(size))


@triton.jit
def load_tile(matrix, rows, columns, height, width, row_stride):
    """Load a tile of a matrix. Elements outside the matrix are zero."""
    inside = (rows[:, None] < height) & (columns[None, :] < width)
    return tl.load(matrix + rows[:, None] * row_stride + columns[None, :], mask=inside, other=0.0)


@triton.jit
def store_tile(matrix, rows, columns, height, width, row_stride, tile):
    inside = (rows[:, None] < height) & (columns[None, :] < width)
    tl.store(matrix + rows[:, None] * row_stride + columns[None, :], tile, mask=inside)


@triton.jit
def product(left, right):
    """Multiply two tiles in full precision. By default, a GPU rounds fp32 operands to tf32."""
    return tl.dot(left, right, input_precision="ieee")


@triton.jit
def activate(x, ACTIVATION: tl.constexpr):
    if ACTIVATION == "relu":
        x = tl.maximum(x, 0.0)
    elif ACTIVATION == "silu":
        x = x * tl.sigmoid(x)
    else:
        tl.static_assert(ACTIVATION == "none", "unknown activation")
    return x
