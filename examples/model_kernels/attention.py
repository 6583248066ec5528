"""Attention in one pass over the keys. The softmax is updated after each block of keys."""

import triton
import triton.language as tl
from tiles import dot_width, load_tile, product, store_tile

LOG2_E = tl.constexpr(1.4426950408889634)


@triton.autotune(
    configs=[
        triton.Config({"BLOCK_M": 32, "BLOCK_N": 32}, num_warps=4, num_stages=2),
        triton.Config({"BLOCK_M": 32, "BLOCK_N": 16}, num_warps=2, num_stages=2),
    ],
    key=["HEAD_DIM", "CAUSAL"],
)
@triton.heuristics(
    {
        "BLOCK_D": lambda args: dot_width(args["HEAD_DIM"]),
        "EVEN_N": lambda args: args["kv_length"] % args["BLOCK_N"] == 0,
    }
)
@triton.jit(do_not_specialize=["q_length", "kv_length"])
def attention(
    q,  # [batch, q_length, heads, HEAD_DIM]
    k,  # [batch, kv_length, kv_heads, HEAD_DIM]
    v,  # The same shape as k
    out,  # The same shape as q
    scale,
    q_length,
    kv_length,
    heads,
    kv_heads,
    HEAD_DIM: tl.constexpr,
    CAUSAL: tl.constexpr,
    BLOCK_D: tl.constexpr,
    EVEN_N: tl.constexpr,
    BLOCK_M: tl.constexpr,
    BLOCK_N: tl.constexpr,
    log_sums=None,  # [batch, q_length, heads], for a backward pass
):
    """Each program instance computes BLOCK_M queries of one head.

    If CAUSAL is true, the mask is aligned so that the last query attends to every key.
    """
    head = tl.program_id(1)
    sequence = tl.program_id(2).to(tl.int64)
    q_start = sequence * q_length * heads + head
    kv_start = sequence * kv_length * kv_heads + head // (heads // kv_heads)
    k += kv_start * HEAD_DIM
    v += kv_start * HEAD_DIM

    rows = tl.program_id(0) * BLOCK_M + tl.arange(0, BLOCK_M)
    dims = tl.arange(0, BLOCK_D)
    queries = load_tile(q + q_start * HEAD_DIM, rows, dims, q_length, HEAD_DIM, heads * HEAD_DIM)

    earlier = kv_length - q_length
    end = kv_length
    if CAUSAL:
        end = tl.minimum(end, (tl.program_id(0) + 1) * BLOCK_M + earlier)

    highest = tl.full((BLOCK_M,), float("-inf"), tl.float32)
    sums = tl.zeros((BLOCK_M,), tl.float32)
    total = tl.zeros((BLOCK_M, BLOCK_D), tl.float32)
    for start in range(0, end, BLOCK_N):
        columns = start + tl.arange(0, BLOCK_N)
        keys = load_tile(k, columns, dims, kv_length, HEAD_DIM, kv_heads * HEAD_DIM)
        values = load_tile(v, columns, dims, kv_length, HEAD_DIM, kv_heads * HEAD_DIM)
        scores = product(queries, tl.trans(keys)) * (scale * LOG2_E)
        if not EVEN_N:
            scores = tl.where(columns[None, :] < kv_length, scores, float("-inf"))
        if CAUSAL:
            scores = tl.where(columns[None, :] <= rows[:, None] + earlier, scores, float("-inf"))

        higher = tl.maximum(highest, tl.max(scores, 1))
        weights = tl.exp2(scores - higher[:, None])
        shrink = tl.exp2(highest - higher)
        sums = sums * shrink + tl.sum(weights, 1)
        total = total * shrink[:, None] + product(weights.to(values.dtype), values)
        highest = higher

    result = total / sums[:, None]
    store_tile(out + q_start * HEAD_DIM, rows, dims, q_length, HEAD_DIM, heads * HEAD_DIM, result)
    if log_sums is not None:
        logarithms = (highest + tl.log2(sums)) / LOG2_E
        tl.store(log_sums + q_start + rows * heads, logarithms, mask=rows < q_length)
