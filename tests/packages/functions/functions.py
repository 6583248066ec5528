"""Functions with the things that a trace could get wrong."""

import os

import torch
import torch.nn.functional as F  # noqa: N812
import triton
import triton.language as tl


@triton.jit
def twice(value):
    return value * 2


@triton.heuristics({"EVEN": lambda a: a["x"].numel() % 16 == 0})
@triton.autotune(
    [triton.Config({"BLOCK": n}) for n in (3, 8, 16)],
    key=["n"],
    prune_configs_by={"early_config_prune": lambda configs, _, **__: configs[1:]},
)
@triton.heuristics({"HALF": lambda a: a["BLOCK"] // 2})
@triton.jit
def shift(
    x, out, n, by, STEP: tl.constexpr, EVEN: tl.constexpr, BLOCK: tl.constexpr, HALF: tl.constexpr
):
    tl.static_assert(HALF * 2 == BLOCK)
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    values = tl.load(x + i) if EVEN else tl.load(x + i, mask=i < n)
    tl.store(out + i, STEP(values) + by, mask=i < n)


def shifted(x, by=0.0):
    out = torch.empty_like(x)
    grid = lambda meta: (triton.cdiv(x.numel(), meta["BLOCK"]),)  # noqa: E731
    shift[grid](x, out, x.numel(), by, STEP=twice)
    return out


class Chain(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, state, steps):
        assert x.is_cuda or os.environ.get("TRITON_INTERPRET"), "a GPU is needed"
        if x.shape[0] == 5:
            raise ValueError(f"{x.shape} has {len(x)} rows")
        ctx.save_for_backward(x)
        for _ in range(steps):
            x = shifted(x.contiguous(), 1.0)
        return x, None if state is None else shifted(state) + x.sum(0)


def add_in_place(x, y):
    x[1:] += y[:-1]
    return x


def counted(x):
    count = int((x > 0).sum().item())
    return (shifted(x[:count].float()).sum() + count).view(1)


def ragged(lengths):
    starts = F.pad(lengths.cumsum(0), (1, 0))
    owners = torch.arange(len(lengths), device=lengths.device).repeat_interleave(lengths)
    return (torch.arange(len(owners), device=owners.device) - starts[owners]).sum().view(1)


@triton.jit
def put(out, value):
    tl.store(out, value)


def product(x, n):
    out = x.new_empty(1, dtype=torch.int64)
    put[(1,)](out, x.numel() * n * n)
    return out


def positives(x):
    return x[x > 0]


def projected(x, weight):
    y = shifted(x) @ weight.T
    return y, shifted(positives(y)).sum()
