"""Three kernels that are written in the usual way for a GPU."""

import triton
import triton.language as tl


@triton.jit
def add(x, y, out, n, BLOCK: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = offsets < n
    total = tl.load(x + offsets, mask=inside) + tl.load(y + offsets, mask=inside)
    tl.store(out + offsets, total, mask=inside)


@triton.jit
def softmax(x, out, columns, BLOCK: tl.constexpr):
    start = tl.program_id(0) * columns
    column = tl.arange(0, BLOCK)
    row = tl.load(x + start + column, mask=column < columns, other=float("-inf"))
    weights = tl.exp(row - tl.max(row, axis=0))
    tl.store(out + start + column, weights / tl.sum(weights, axis=0), mask=column < columns)


@triton.jit
def matmul(a, b, c, m, n, k, BLOCK_M: tl.constexpr, BLOCK_N: tl.constexpr, BLOCK_K: tl.constexpr):
    rows = tl.program_id(0) * BLOCK_M + tl.arange(0, BLOCK_M)[:, None]
    columns = tl.program_id(1) * BLOCK_N + tl.arange(0, BLOCK_N)[None, :]
    inner = tl.arange(0, BLOCK_K)
    a_tile = a + rows * k + inner[None, :]
    b_tile = b + inner[:, None] * n + columns
    total = tl.zeros((BLOCK_M, BLOCK_N), tl.float32)
    for start in range(0, k, BLOCK_K):
        left = tl.load(a_tile, mask=(rows < m) & (inner[None, :] < k - start), other=0.0)
        right = tl.load(b_tile, mask=(inner[:, None] < k - start) & (columns < n), other=0.0)
        total = tl.dot(left, right, total, input_precision="ieee")
        a_tile += BLOCK_K
        b_tile += BLOCK_K * n
    tl.store(c + rows * n + columns, total, mask=(rows < m) & (columns < n))
