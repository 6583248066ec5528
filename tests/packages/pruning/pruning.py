"""Each kernel stores the BLOCK that it ran with. The caller's grid is n // BLOCK."""

import triton
import triton.language as tl


def configs(*sizes):
    return [triton.Config({"BLOCK": size}) for size in sizes]


def keep_divisors(candidates, arguments, **_):
    return [config for config in candidates if arguments["n"] % config.kwargs["BLOCK"] == 0]


DIVISORS = {"early_config_prune": keep_divisors}


@triton.autotune(configs(1024, 64), key=["n"], prune_configs_by=DIVISORS)
@triton.jit
def divides(out, n, BLOCK: tl.constexpr):
    tl.store(out, BLOCK)


# The pruner reads an argument that is not in the tuning key.
@triton.autotune(configs(1024, 48), key=[], prune_configs_by=DIVISORS)
@triton.jit
def unkeyed(out, n, BLOCK: tl.constexpr):
    tl.store(out, BLOCK)


# The config that the pruner drops does not even compile.
@triton.autotune(configs(1000, 64), key=["n"], prune_configs_by=DIVISORS)
@triton.jit
def picky(out, n, BLOCK: tl.constexpr):
    tl.store(out, tl.max(tl.arange(0, BLOCK), 0) + 1)


@triton.autotune(configs(1024, 64), key=["n"])
@triton.jit
def refused(out, n, BLOCK: tl.constexpr):
    tl.static_assert(BLOCK < 1024)
    tl.store(out, BLOCK)


@triton.autotune(configs(1024, 64), key=["n"])
@triton.jit
def unpruned(out, n, BLOCK: tl.constexpr):
    tl.store(out, BLOCK)


@triton.autotune(
    configs(1024, 2048, 16, 32, 64, 128),
    key=["n"],
    prune_configs_by=DIVISORS | {"perf_model": lambda BLOCK, **_: -BLOCK, "top_k": 0.5},
)
@triton.jit
def ranked(out, n, BLOCK: tl.constexpr):
    tl.store(out, BLOCK)
