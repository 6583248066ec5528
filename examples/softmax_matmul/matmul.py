import triton
import triton.language as tl


@triton.jit
def load_tile(matrix, rows, columns, height, width):
    """Load a tile of a row-major matrix. Elements outside the matrix are zero."""
    inside = (rows[:, None] < height) & (columns[None, :] < width)
    return tl.load(matrix + rows[:, None] * width + columns[None, :], mask=inside, other=0.0)


@triton.jit
def matmul(a, b, c, m, n, k, TILE: tl.constexpr, DEPTH: tl.constexpr):
    """Compute c (m x n) = a (m x k) times b (k x n).

    Each program instance computes one TILE x TILE square of c.
    """
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)
    total = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, k, DEPTH):
        inner = start + tl.arange(0, DEPTH)
        left = load_tile(a, rows, inner, m, k)
        right = load_tile(b, inner, columns, k, n)
        total = tl.dot(left, right, total, input_precision="ieee")
    inside = (rows[:, None] < m) & (columns[None, :] < n)
    tl.store(c + rows[:, None] * n + columns[None, :], total, mask=inside)
