"""Chooses each token's experts, and sorts those choices so that a block has one expert.

A choice is numbered token * TOP_K + rank.
"""

import triton
import triton.language as tl
from tiles import load_tile

COVER_EXPERTS = {"BLOCK_E": lambda args: triton.next_power_of_2(args["experts"])}


@triton.heuristics(COVER_EXPERTS)
@triton.jit
def clear(counts, experts, BLOCK_E: tl.constexpr):
    columns = tl.arange(0, BLOCK_E)
    tl.store(counts + columns, 0, mask=columns < experts)


@triton.autotune(
    configs=[
        triton.Config({"BLOCK_T": 16}, num_warps=1),
        triton.Config({"BLOCK_T": 64}, num_warps=4),
    ],
    key=["experts", "TOP_K"],
    reset_to_zero=["counts"],
)
@triton.heuristics(COVER_EXPERTS)
@triton.jit(do_not_specialize=["tokens"])
def route(
    logits,  # [tokens, experts]
    chosen,  # [tokens, TOP_K]: experts, the likeliest first
    shares,  # [tokens, TOP_K]: their probabilities
    counts,  # [experts]: each gains the number of times that it is chosen
    tokens,
    experts,
    TOP_K: tl.constexpr,
    BLOCK_E: tl.constexpr,
    BLOCK_T: tl.constexpr,
):
    rows = tl.program_id(0) * BLOCK_T + tl.arange(0, BLOCK_T)
    columns = tl.arange(0, BLOCK_E)
    scores = load_tile(logits, rows, columns, tokens, experts, experts).to(tl.float32)
    scores = tl.where(columns[None, :] < experts, scores, float("-inf"))
    highest = tl.max(scores, 1)
    sums = tl.sum(tl.exp(scores - highest[:, None]), 1)

    for rank in range(TOP_K):
        score, expert = tl.max(scores, 1, return_indices=True)
        tl.store(chosen + rows * TOP_K + rank, expert, mask=rows < tokens)
        tl.store(shares + rows * TOP_K + rank, tl.exp(score - highest) / sums, mask=rows < tokens)
        tl.atomic_add(counts + expert, 1, mask=rows < tokens)
        scores = tl.where(columns[None, :] == expert[:, None], float("-inf"), scores)


@triton.heuristics(COVER_EXPERTS)
@triton.jit(do_not_specialize=["choices"])
def align(
    chosen,
    counts,
    order,  # [blocks, BLOCK_M]: choices, by expert, padded with the number `choices`
    block_experts,  # [blocks]
    used_blocks,  # [1]
    choices,
    experts,
    BLOCK_M: tl.constexpr,
    BLOCK_E: tl.constexpr,
    STEP: tl.constexpr = 64,
):
    """A program fills one expert's blocks."""
    expert = tl.program_id(0)
    others = tl.arange(0, BLOCK_E)
    earlier = tl.load(counts + others, mask=others < expert, other=0)
    first_block = tl.sum(tl.cdiv(earlier, BLOCK_M), 0)
    end_block = first_block + tl.cdiv(tl.load(counts + expert), BLOCK_M)
    for block in range(first_block, end_block):
        tl.store(block_experts + block, expert)
    if expert == experts - 1:
        tl.store(used_blocks, end_block)

    filled = first_block * BLOCK_M
    for start in range(0, choices, STEP):
        numbers = start + tl.arange(0, STEP)
        mine = tl.load(chosen + numbers, mask=numbers < choices, other=-1) == expert
        tl.store(order + filled + tl.cumsum(mine.to(tl.int32), 0) - 1, numbers, mask=mine)
        filled += tl.sum(mine.to(tl.int32), 0)
    padding = filled + tl.arange(0, BLOCK_M)
    tl.store(order + padding, choices, mask=padding < end_block * BLOCK_M)
