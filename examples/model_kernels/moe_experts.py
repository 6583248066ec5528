"""Computes all experts in one launch, from the blocks of choices that moe_routing.py makes."""

import triton
import triton.language as tl
from tiles import activate, product


@triton.autotune(
    configs=[
        triton.Config({"BLOCK_N": 32, "BLOCK_K": 16}, num_warps=2, num_stages=2),
        triton.Config({"BLOCK_N": 64, "BLOCK_K": 32}, num_warps=4, num_stages=3),
    ],
    key=["n", "k"],
)
@triton.heuristics({"EVEN_K": lambda args: args["k"] % args["BLOCK_K"] == 0})
@triton.jit(do_not_specialize=["choices"])
def grouped_matmul(
    x,  # [choices / CHOICES_PER_ROW, k]
    weights,  # [experts, k, n]
    out,  # [choices, n]
    order,
    block_experts,
    used_blocks,
    choices,
    n,
    k,
    BLOCK_M: tl.constexpr,
    EVEN_K: tl.constexpr,
    BLOCK_N: tl.constexpr,
    BLOCK_K: tl.constexpr,
    shares=None,  # [choices]: a factor for each row of `out`
    CHOICES_PER_ROW: tl.constexpr = 1,
    ACTIVATION: tl.constexpr = "none",
):
    # The host does not wait for the routing, so it does not know how many blocks are used. It
    # launches a grid for the worst case, and the extra program instances return here.
    block = tl.program_id(0)
    if block >= tl.load(used_blocks):
        return

    rows = tl.load(order + block * BLOCK_M + tl.arange(0, BLOCK_M)).to(tl.int64)
    columns = tl.program_id(1) * BLOCK_N + tl.arange(0, BLOCK_N)
    inner = tl.arange(0, BLOCK_K)
    real_row, real_column = (rows < choices)[:, None], (columns < n)[None, :]
    expert = tl.load(block_experts + block).to(tl.int64)
    left_places = x + (rows // CHOICES_PER_ROW)[:, None] * k + inner[None, :]
    right_places = weights + (expert * k + inner[:, None]) * n + columns[None, :]

    total = tl.zeros((BLOCK_M, BLOCK_N), tl.float32)
    for start in range(0, k, BLOCK_K):
        if EVEN_K:
            left = tl.load(left_places, mask=real_row, other=0.0)
            right = tl.load(right_places, mask=real_column, other=0.0)
        else:
            remains = inner < k - start
            left = tl.load(left_places, mask=real_row & remains[None, :], other=0.0)
            right = tl.load(right_places, mask=real_column & remains[:, None], other=0.0)
        total += product(left, right)
        left_places += BLOCK_K
        right_places += BLOCK_K * n

    total = activate(total, ACTIVATION)
    if shares is not None:
        total *= tl.load(shares + rows[:, None], mask=real_row, other=0.0)
    tl.store(out + rows[:, None] * n + columns[None, :], total, mask=real_row & real_column)


@triton.heuristics(
    {
        "BLOCK": lambda args: min(triton.next_power_of_2(args["width"]), 1024),
        "num_warps": lambda args: min(triton.cdiv(args["width"], 256), 2) * 2,
    }
)
@triton.jit
def combine(parts, out, width, TOP_K: tl.constexpr, BLOCK: tl.constexpr):
    """Sum parts [tokens, TOP_K, width] over each token's experts, into out [tokens, width]."""
    token = tl.program_id(0).to(tl.int64)
    columns = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)
    total = tl.zeros((BLOCK,), tl.float32)
    for rank in tl.static_range(TOP_K):
        total += tl.load(parts + (token * TOP_K + rank) * width + columns, columns < width, 0.0)
    tl.store(out + token * width + columns, total, mask=columns < width)
