import os

import triton
import triton.language as tl

from . import limits
from .limits import Mode, Pair, Tile, shifted

constexpr_function = getattr(triton, "constexpr_function", lambda function: function)
LARGE = tl.constexpr(Mode.large)
PAIR = tl.constexpr(Pair(1))
TILE = tl.constexpr(Tile(limits.NUMBER))
tl.added_by_the_package = shifted


@triton.jit
def attribute(out, v):
    tl.store(out, v + limits.SHIFT)


@triton.jit
def chain(out, v):
    tl.store(out, v + limits.nested.SHIFT + limits.LAZY - limits.SHIFT)


@triton.jit
def callee(out, v):
    shifted = limits.shifted(v)
    tl.store(out, shifted)


@triton.jit
def added(out, v):
    tl.store(out, tl.added_by_the_package(v))


@triton.jit
def objects(out, v):
    tl.store(out, v + PAIR.high + (limits.Mode.small == LARGE))


@triton.jit
def instances(out, v):
    tl.store(out, v + TILE.size + limits.settings.shift - limits.SHIFT)


@constexpr_function
def computed(name):
    return limits.FUNCTIONS[0](name)


@triton.jit
def pure_python(out, v):
    tl.store(out, v + computed("one"))


@constexpr_function
def from_outside():
    return ("OPLIB_MORE" in os.environ) + limits.NUMBER


@triton.jit
def impure_python(out, v):
    tl.store(out, v + from_outside())


def keep_small(configs, *_, **__):
    return [config for config in configs if config.kwargs["BY"] <= limits.NUMBER][-1:]


def keep_small_from_outside(configs, *_, **__):
    return keep_small(configs[int(os.environ.get("OPLIB_MORE", "0")) :])


CONFIGS = [triton.Config({"BY": by}) for by in (1, 100, 200)]


@triton.autotune(CONFIGS, key=[], prune_configs_by={"early_config_prune": keep_small})
@triton.jit
def pruned(out, v, BY: tl.constexpr):
    tl.store(out, v + BY)


@triton.autotune(CONFIGS, key=[], prune_configs_by={"early_config_prune": keep_small_from_outside})
@triton.jit
def impure_pruner(out, v, BY: tl.constexpr):
    tl.store(out, v + BY)


@triton.heuristics({"MODE": lambda args: Mode.large if args["v"] > 5 else Mode.small})
@triton.autotune([triton.Config({"STEP": shifted, "SHAPE": Pair(1)})], key=[])
@triton.jit
def configured(out, v, MODE: tl.constexpr, STEP: tl.constexpr, SHAPE: tl.constexpr):
    tl.store(out, STEP(v) * SHAPE.low if MODE == LARGE else 0)
