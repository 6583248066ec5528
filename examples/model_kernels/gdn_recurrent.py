"""The gated delta rule (GDN) for one token at a time, as in decoding.

Each head keeps a K x V state S. With ' for the transpose, the rule for each token is:

    S = exp(g) S
    S = S + beta k (v - S'k)'
    out = scale S'q
"""

import triton
import triton.language as tl
from tiles import load_tile, store_tile


@triton.heuristics({"BLOCK_K": lambda args: triton.next_power_of_2(args["K"])})
@triton.autotune(
    configs=[
        triton.Config({"BLOCK_V": 16}, num_warps=1),
        triton.Config({"BLOCK_V": 32}, num_warps=2),
    ],
    key=["BLOCK_K", "V"],
    # Autotuning runs the kernel many times, so it must restore the state after each run.
    restore_value=["state"],
)
@triton.jit(do_not_specialize=["length"])
def recurrent(
    q,  # [batch, length, heads, K]
    k,  # The same shape as q
    v,  # [batch, length, heads, V]
    g,  # [batch, length, heads]
    beta,  # The same shape as g
    state,  # [batch, heads, K, V], updated in place
    out,  # The same shape as v
    scale,
    length,
    heads,
    K: tl.constexpr,
    V: tl.constexpr,
    BLOCK_K: tl.constexpr,
    BLOCK_V: tl.constexpr,
):
    """Each program instance updates BLOCK_V columns of one head's state, token by token."""
    head = tl.program_id(1)
    sequence = tl.program_id(2).to(tl.int64)
    rows = tl.arange(0, BLOCK_K)
    columns = tl.program_id(0) * BLOCK_V + tl.arange(0, BLOCK_V)
    state += (sequence * heads + head) * K * V
    memory = load_tile(state, rows, columns, K, V, V)

    for step in range(length):
        token = (sequence * length + step) * heads + head
        query = tl.load(q + token * K + rows, mask=rows < K, other=0.0).to(tl.float32)
        key = tl.load(k + token * K + rows, mask=rows < K, other=0.0).to(tl.float32)
        value = tl.load(v + token * V + columns, mask=columns < V, other=0.0).to(tl.float32)
        memory *= tl.exp(tl.load(g + token))
        change = (value - tl.sum(memory * key[:, None], 0)) * tl.load(beta + token).to(tl.float32)
        memory += key[:, None] * change[None, :]
        result = tl.sum(memory * query[:, None], 0) * scale
        tl.store(out + token * V + columns, result, mask=columns < V)

    store_tile(state, rows, columns, K, V, V, memory)
