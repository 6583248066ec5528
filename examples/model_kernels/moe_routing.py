"""Chooses the experts for each token, and sorts the choices into blocks by expert.

A choice is a token together with one expert that the token chose. The number of a choice is
token * TOP_K + rank, where rank 0 is the most probable expert. All choices in a block have the
same expert.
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
    # Autotuning runs the kernel many times, so it must zero the counts before each run.
    reset_to_zero=["counts"],
)
@triton.heuristics(COVER_EXPERTS)
@triton.jit(do_not_specialize=["tokens"])
def route(
    logits,  # [tokens, experts]
    chosen,  # [tokens, TOP_K]: the chosen experts, with the most probable expert first
    shares,  # [tokens, TOP_K]: the probabilities of the chosen experts
    counts,  # [experts]: the kernel adds 1 each time that a token chooses the expert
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
    order,  # [blocks, BLOCK_M]: choices sorted by expert, and padded with the value `choices`
    block_experts,  # [blocks]
    used_blocks,  # [1]
    choices,
    experts,
    BLOCK_M: tl.constexpr,
    BLOCK_E: tl.constexpr,
    STEP: tl.constexpr = 64,
):
    """Each program instance fills the blocks of one expert."""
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
