"""Two kernels that take their sizes and strides as arguments, as most libraries' kernels do."""

import triton
import triton.language as tl


@triton.jit
def matmul(a, b, c, m, n, k, a_row, a_column, b_row, b_column, c_row, c_column):
    rows = tl.program_id(0) * 128 + tl.arange(0, 128)[:, None]
    columns = tl.program_id(1) * 128 + tl.arange(0, 128)[None, :]
    total = tl.zeros((128, 128), tl.float32)
    for start in range(0, k, 32):
        i = start + tl.arange(0, 32)
        left = tl.load(a + rows * a_row + i[None, :] * a_column, (rows < m) & (i[None, :] < k), 0)
        right = tl.load(
            b + i[:, None] * b_row + columns * b_column, (i[:, None] < k) & (columns < n), 0
        )
        total = tl.dot(left, right, total)
    tl.store(c + rows * c_row + columns * c_column, total, (rows < m) & (columns < n))


@triton.jit
def attention(q, k, v, out, log_sums, length, head_step, row_step, sums_step):
    start = tl.program_id(1).to(tl.int64) * head_step + tl.arange(0, 64)[None, :]
    rows = tl.program_id(0) * 64 + tl.arange(0, 64)
    queries = tl.load(q + start + rows[:, None] * row_step, rows[:, None] < length, 0)
    highest, sums = tl.full((64,), -1e30, tl.float32), tl.zeros((64,), tl.float32)
    total = tl.zeros((64, 64), tl.float32)
    for first in range(0, length, 64):
        i = first + tl.arange(0, 64)
        keys = tl.load(k + start + i[:, None] * row_step, i[:, None] < length, 0)
        values = tl.load(v + start + i[:, None] * row_step, i[:, None] < length, 0)
        scores = tl.where(i[None, :] < length, tl.dot(queries, tl.trans(keys)) / 8, -1e30)
        higher = tl.maximum(highest, tl.max(scores, 1))
        weights, fading = tl.exp(scores - higher[:, None]), tl.exp(highest - higher)
        total = tl.dot(weights.to(values.dtype), values, total * fading[:, None])
        highest, sums = higher, sums * fading + tl.sum(weights, 1)
    tl.store(out + start + rows[:, None] * row_step, total / sums[:, None], rows[:, None] < length)
    tl.store(log_sums + tl.program_id(1) * sums_step + rows, highest + tl.log(sums), rows < length)
