"""The gated delta rule for one chunk of tokens at a time, as in prefill.

gdn_recurrent.py gives the rule. Within a chunk, each token's update of the state depends on the
updates of the earlier tokens. The updates therefore form a triangular system of equations. Its
solution is u - w S, where S is the state at the start of the chunk.
"""

import triton
import triton.language as tl
from tiles import dot_width, load_tile, product, store_tile


@triton.jit
def decays_between(gates, related):
    """Return, for each i and j, the fraction of token j's update that remains at token i.

    `gates` holds the cumulative sums of g from the start of the chunk.
    """
    return tl.exp(tl.where(related, gates[:, None] - gates[None, :], float("-inf")))


@triton.jit
def invert_unit_lower(below, SIZE: tl.constexpr):
    """Invert I + `below` by forward substitution."""
    index = tl.arange(0, SIZE)
    inverse = (index[:, None] == index[None, :]).to(tl.float32)
    for i in range(1, SIZE):
        here = index[:, None] == i
        factors = tl.sum(tl.where(here, below, 0.0), 0)
        inverse -= tl.where(here, tl.sum(factors[:, None] * inverse, 0)[None, :], 0.0)
    return inverse


@triton.heuristics(
    {
        "BLOCK_K": lambda args: dot_width(args["K"]),
        "BLOCK_V": lambda args: dot_width(args["V"]),
        "num_warps": lambda args: 4 if max(args["K"], args["V"]) > 32 else 2,
    }
)
@triton.jit(do_not_specialize=["length"])
def solve_chunks(
    k,
    v,
    g,
    beta,
    w,  # The same shape as k
    u,  # The same shape as v
    summed_g,  # The same shape as g
    length,
    heads,
    K: tl.constexpr,
    V: tl.constexpr,
    CHUNK: tl.constexpr,
    BLOCK_K: tl.constexpr,
    BLOCK_V: tl.constexpr,
):
    """Each program instance computes w and u for one chunk of one head.

    This step does not need the state, so all chunks can run in parallel.
    """
    first = tl.program_id(2).to(tl.int64) * length * heads + tl.program_id(1)
    steps = tl.program_id(0) * CHUNK + tl.arange(0, CHUNK)
    tokens = first + steps * heads
    k_dims, v_dims = tl.arange(0, BLOCK_K), tl.arange(0, BLOCK_V)

    gates = tl.cumsum(tl.load(g + tokens, mask=steps < length, other=0.0), 0)
    rates = tl.load(beta + tokens, mask=steps < length, other=0.0).to(tl.float32)
    keys = load_tile(k + first * K, steps, k_dims, length, K, heads * K)
    values = load_tile(v + first * V, steps, v_dims, length, V, heads * V)

    decays = decays_between(gates, steps[:, None] > steps[None, :])
    overlaps = product(keys, tl.trans(keys)) * decays * rates[:, None]
    solver = invert_unit_lower(overlaps, CHUNK) * rates[None, :]
    erased = product((solver * tl.exp(gates)[None, :]).to(keys.dtype), keys)
    written = product(solver.to(values.dtype), values)

    store_tile(w + first * K, steps, k_dims, length, K, heads * K, erased)
    store_tile(u + first * V, steps, v_dims, length, V, heads * V, written)
    tl.store(summed_g + tokens, gates, mask=steps < length)


@triton.heuristics(
    {
        "BLOCK_K": lambda args: dot_width(args["K"]),
        "LOAD_STATE": lambda args: args["initial_state"] is not None,
        "STORE_STATE": lambda args: args["final_state"] is not None,
    }
)
@triton.autotune(
    configs=[
        triton.Config({"BLOCK_V": 32}, num_warps=4, num_stages=1),
        triton.Config({"BLOCK_V": 16}, num_warps=2, num_stages=1),
    ],
    key=["BLOCK_K", "V"],
)
@triton.jit(do_not_specialize=["length"])
def scan_chunks(
    q,
    k,
    w,
    u,
    summed_g,
    initial_state,  # [batch, heads, K, V], or None for zeros
    final_state,  # The same shape as initial_state, or None
    out,
    scale,
    length,
    heads,
    K: tl.constexpr,
    V: tl.constexpr,
    CHUNK: tl.constexpr,
    LOAD_STATE: tl.constexpr,
    STORE_STATE: tl.constexpr,
    BLOCK_K: tl.constexpr,
    BLOCK_V: tl.constexpr,
):
    """Each program instance updates BLOCK_V columns of one head's state, chunk by chunk."""
    head = tl.program_id(1)
    sequence = tl.program_id(2).to(tl.int64)
    first = sequence * length * heads + head
    state_offset = (sequence * heads + head) * K * V
    k_dims = tl.arange(0, BLOCK_K)
    v_dims = tl.program_id(0) * BLOCK_V + tl.arange(0, BLOCK_V)
    dtype = q.dtype.element_ty

    memory = tl.zeros((BLOCK_K, BLOCK_V), tl.float32)
    if LOAD_STATE:
        memory = load_tile(initial_state + state_offset, k_dims, v_dims, K, V, V)

    for start in range(0, length, CHUNK):
        steps = start + tl.arange(0, CHUNK)
        queries = load_tile(q + first * K, steps, k_dims, length, K, heads * K)
        keys = load_tile(k + first * K, steps, k_dims, length, K, heads * K)
        erased = load_tile(w + first * K, steps, k_dims, length, K, heads * K)
        written = load_tile(u + first * V, steps, v_dims, length, V, heads * V)
        # Steps after the end of the sequence repeat the last gate, so that they add no decay.
        gates = tl.load(summed_g + first + tl.minimum(steps, length - 1) * heads)
        last_gate = tl.load(summed_g + first + (tl.minimum(start + CHUNK, length) - 1) * heads)

        rounded = memory.to(dtype)
        changes = written - product(erased, rounded)
        decays = decays_between(gates, steps[:, None] >= steps[None, :])
        scores = product(queries, tl.trans(keys)) * decays
        result = product(queries, rounded) * tl.exp(gates)[:, None]
        result += product(scores.to(dtype), changes.to(dtype))
        store_tile(out + first * V, steps, v_dims, length, V, heads * V, result * scale)

        lasting = changes * tl.exp(last_gate - gates)[:, None]
        memory = memory * tl.exp(last_gate) + product(tl.trans(keys), lasting.to(dtype))

    if STORE_STATE:
        store_tile(final_state + state_offset, k_dims, v_dims, K, V, V, memory)
