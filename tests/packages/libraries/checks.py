"""Compares an operator with plain PyTorch. On a GPU, it compares with the library too."""

import itertools
import sys

import torch
import torch.nn.functional as F  # noqa: N812
from support.operator_calls import DEVICE, Operator, flat, random

LENGTHS = (1, 37, 64, 203)


def recurrence(q, k, v, g, beta, state, bounds=None):
    if bounds is not None:
        pieces = [
            recurrence(*(x[:, start:end] for x in (q, k, v, g, beta)), state[n : n + 1])
            for n, (start, end) in enumerate(itertools.pairwise(bounds.tolist()))
        ]
        return torch.cat([o for o, _ in pieces], 1), torch.cat([s for _, s in pieces])
    state, rows = q.new_zeros(len(q), 2, 64, 64) if state is None else state, []
    for t in range(q.shape[1]):
        state = state * g[:, t, :, None, None].exp()
        error = v[:, t] - torch.einsum("bhk,bhkv->bhv", k[:, t], state)
        state = state + torch.einsum("bhk,bhv,bh->bhkv", k[:, t], error, beta[:, t])
        rows.append(torch.einsum("bhk,bhkv->bhv", q[:, t], state) / 8)
    return torch.stack(rows, 1), state


def tokens(batch, length):
    q, k, v = random(3, batch, length, 2, 64)
    q, k, v, beta = (x.bfloat16() for x in (q, F.normalize(k, dim=-1), v, q[..., 0].sigmoid()))
    return q, k, v, -0.1 * random(batch, length, 2).abs(), beta


def gdn():
    for length in LENGTHS:
        yield recurrence, *tokens(1, length), None
        yield recurrence, *tokens(2, length), random(2, 2, 64, 64)


def ragged():
    for lengths in [*([n] for n in LENGTHS), LENGTHS, (70, 1), (1, 70)]:
        bounds = torch.tensor([0, *itertools.accumulate(lengths)], device=DEVICE)
        yield recurrence, *tokens(1, sum(lengths)), random(len(lengths), 2, 64, 64), bounds


def moe():
    def experts(x, up, down, chosen, weights):
        gate, value = torch.einsum("th,tkih->tki", x, up[chosen]).chunk(2, -1)
        return torch.einsum("tki,tkhi,tk->th", F.silu(gate) * value, down[chosen], weights)

    for length in LENGTHS:
        weights, chosen = random(length, 5).softmax(1).topk(2)
        x, up, down = random(length, 64), random(5, 64, 64) / 8, random(5, 64, 32) / 6
        yield experts, x.half(), up.half(), down.half(), chosen.int(), weights.half()


def conv2d():
    def plain(*given):
        return F.conv2d(*given, padding=1)

    for length in LENGTHS:
        for bias in (None, random(6)):
            yield plain, random(2, 4, 5, length), random(6, 4, 3, 3), bias


def from_library(name, *given):
    if name == "conv2d":
        return __import__("flag_gems").conv2d(*given, padding=1)
    if name == "moe":
        from liger_kernel.ops.fused_moe import LigerFusedMoEFunction  # noqa: PLC0415

        return LigerFusedMoEFunction.apply(*given)
    from fla.ops.gated_delta_rule import chunk_gated_delta_rule  # noqa: PLC0415

    more = dict(zip(["initial_state", "cu_seqlens"], given[5:], strict=False))
    return chunk_gated_delta_rule(*given[:5], output_final_state=True, **more)


def error(found, expected):
    """The largest difference, in units of the largest value."""
    pairs = list(zip(found, flat(expected), strict=True))
    assert all(a.shape == b.shape and a.isfinite().all() for a, b in pairs)
    return max(((a - b).abs().max() / b.abs().max()).item() for a, b in pairs)


torch.manual_seed(0)
library, name, *also = sys.argv[1:]
operator = Operator(library, f"ops_{name}", 1 + (name in {"gdn", "ragged"}))
for reference, *given in globals()[name]():
    found = operator(*given)
    wide = [x.double() if x is not None and x.is_floating_point() else x for x in given]
    errors = [error(found, reference(*wide))]
    print(*errors, *(error(found, from_library(name, *given)) for _ in also))
