"""Attention for one new token of each sequence, written as a PyTorch library would write it.

Nothing in this file knows about infini-build. A long cache is split into parts, so that a GPU has
enough programs to run. A last kernel then joins the parts.
"""

import torch
import triton
import triton.language as tl

PART = 64


@triton.jit
def normalize(x, out, WIDTH: tl.constexpr):
    i = tl.program_id(0) * WIDTH + tl.arange(0, WIDTH)
    values = tl.load(x + i)
    tl.store(out + i, values * tl.rsqrt(tl.sum(values * values) / WIDTH + 1e-6))


@triton.jit(do_not_specialize=["length"])
def attend(q, k, v, out, totals, length, scale, WIDTH: tl.constexpr, PART: tl.constexpr):
    """Write one part's result, and the logarithm of the sum of its weights."""
    head, part = tl.program_id(0), tl.program_id(1)
    i, t = tl.arange(0, WIDTH), part * PART + tl.arange(0, PART)
    cells = (head.to(tl.int64) * length + t[:, None]) * WIDTH + i[None, :]
    keys = tl.load(k + cells, mask=t[:, None] < length, other=0)
    scores = tl.sum(keys * tl.load(q + head * WIDTH + i)[None, :], 1) * scale
    scores = tl.where(t < length, scores, -float("inf"))
    weights = tl.exp(scores - tl.max(scores))
    values = tl.load(v + cells, mask=t[:, None] < length, other=0)
    place = head * tl.num_programs(1) + part
    tl.store(out + place * WIDTH + i, tl.sum(values * weights[:, None], 0) / tl.sum(weights))
    tl.store(totals + place, tl.max(scores) + tl.log(tl.sum(weights)))


@triton.jit(do_not_specialize=["count"])
def join(parts, totals, out, count, WIDTH: tl.constexpr, BLOCK: tl.constexpr):
    head, i, p = tl.program_id(0), tl.arange(0, WIDTH), tl.arange(0, BLOCK)
    logs = tl.load(totals + head * count + p, mask=p < count, other=-float("inf"))
    weights = tl.exp(logs - tl.max(logs))
    cells = (head * count + p[:, None]) * WIDTH + i[None, :]
    values = tl.load(parts + cells, mask=p[:, None] < count, other=0)
    tl.store(out + head * WIDTH + i, tl.sum(values * weights[:, None], 0) / tl.sum(weights))


def decode_attention(q, k, v, scale=None):
    """`q` is [batch, heads, width]. `k` and `v` are [batch, heads, length, width]."""
    batch, heads, length, width = k.shape
    assert length > 0, "the cache is empty"
    scale = width**-0.5 if scale is None else scale

    normal = torch.empty_like(q)
    normalize[(batch * heads,)](q, normal, width)

    count = triton.cdiv(length, PART)
    parts = q.new_empty(batch, heads, count, width)
    totals = q.new_empty(batch, heads, count)
    attend[batch * heads, count](normal, k, v, parts, totals, length, scale, width, PART)
    if count == 1:
        return parts[:, :, 0]

    out = torch.empty_like(q)
    join[(batch * heads,)](parts, totals, out, count, width, triton.next_power_of_2(count))
    return out
