import triton
import triton.language as tl
from triton import Config

BLOCKS = [Config({"BLOCK": 32}), Config({"BLOCK": 64}, num_warps=2)]


class Wrapper:
    """Wraps a kernel in the way that operator libraries do."""

    def __init__(self, fn):
        self.fn = fn


def warps_for(args):
    if args["BLOCK"] >= 2048:
        return 8
    return 2 if args["BLOCK"] < 256 else 4


@Wrapper
@triton.heuristics(
    {
        "BLOCK": lambda args: triton.next_power_of_2(args["n"]),
        "HAS_BIAS": lambda args: args["bias"] is not None,
        "num_warps": warps_for,
        "last": lambda args: args["n"] - 1,
    }
)
@triton.jit
def total(x, bias, last, out, n, BLOCK: tl.constexpr, HAS_BIAS: tl.constexpr):
    values = tl.load(x + tl.arange(0, BLOCK), mask=tl.arange(0, BLOCK) < n, other=0)
    result = tl.sum(values, 0)
    if HAS_BIAS:
        result += tl.load(bias)
    tl.store(out, result)
    tl.store(out + 1, last)


@triton.autotune(BLOCKS, key=["n"], restore_value=["dst", "extra"])
@triton.heuristics({"EVEN": lambda args: args["n"] % args["BLOCK"] == 0})
@triton.jit
def bump(src, dst, extra, n, BLOCK: tl.constexpr, EVEN: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    if EVEN:
        tl.store(dst + i, tl.load(src + i) + 1)
    else:
        tl.store(dst + i, tl.load(src + i, mask=i < n) + 1, mask=i < n)


@triton.heuristics({"LARGE": lambda args: args["n"] > 500})
@triton.autotune(BLOCKS, key=["LARGE"], reset_to_zero=["out"])
@triton.jit
def count(x, out, n, LARGE: tl.constexpr, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.atomic_add(out, tl.sum(tl.load(x + i, mask=i < n, other=0), 0))


# The second config is by far the fastest. The config with MARK=-1 fails the static assertion.
TURNS = [Config({"turns": turns, "MARK": mark}) for mark, turns in enumerate((900_000, 2, 600_000))]


@triton.autotune([*TURNS, Config({"turns": 0, "MARK": -1})], key=["size"])
@triton.jit
def spin(out, size, turns, MARK: tl.constexpr):
    tl.static_assert(MARK >= 0)
    value = tl.load(out + 1)
    for _ in range(turns):
        value = value * 0.5 + 1.0
    tl.store(out + 1, value)
    tl.store(out, MARK)


def keep_large(configs, named_args, **kwargs):
    assert named_args["out"].element_size() == 4
    return [config for config in configs if config.kwargs["BLOCK"] >= kwargs["n"]]


@triton.autotune(
    [Config({"BLOCK": size}) for size in (16, 256, 64, 128)],
    key=["n"],
    prune_configs_by={
        "early_config_prune": keep_large,
        "perf_model": lambda BLOCK, n, **_: BLOCK - n,
        "top_k": 1,
    },
)
@triton.jit
def pruned(out, n, BLOCK: tl.constexpr):
    tl.store(out, BLOCK)


@triton.autotune([Config({}, num_warps=32), Config({}, num_warps=4)], key=[])
@triton.jit
def crowded(out):
    tl.store(out + tl.arange(0, 64), 1.0)


@triton.jit
def twice(x):
    return x * 2


@triton.jit
def applied(out, FUNCTION: tl.constexpr, SHAPE: tl.constexpr):
    tl.store(out, FUNCTION(tl.sum(tl.sum(tl.full(SHAPE, 1.0, tl.float32), 0), 0)))


@triton.jit
def tile(source, scale, target):
    row, column = tl.program_id(0) * source.block_shape[0], tl.program_id(1) * source.block_shape[1]
    target.store([row, column], source.load([row, column]) * scale)


@triton.heuristics({"LAST": lambda args: args["BLOCK"] - 1})
@triton.jit
def bare(data, out, n, BLOCK: tl.constexpr, LAST: tl.constexpr, DTYPE: tl.constexpr):
    tl.static_assert(LAST + 1 == BLOCK)
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    values = 2 * tl.load(data + i, mask=i < n, other=0).to(DTYPE)
    tl.store(data + i, values, mask=i < n)
    tl.atomic_add(out, tl.sum(values, 0))
