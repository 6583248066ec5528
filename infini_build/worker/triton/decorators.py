"""Reads @triton.autotune and @triton.heuristics."""

import copy
import functools
import inspect
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from triton.runtime import autotuner

from .functions import JitFunction, is_jit_function
from .inductor import Declared, read_inductor
from .wrappers import unknown_method

# The constants and options that one triton.Config sets.
Config = dict[str, object]
Hook = Callable[[Mapping[str, object]], object]
_MOST_WRAPPERS = 32


class Heuristics(NamedTuple):
    """One @triton.heuristics."""

    functions: dict[str, object]


class _NothingKeptError(Exception):
    pass


class Kept(NamedTuple):
    """A config that a pruner returns."""

    values: Config
    hook: Hook | None
    overrides_ir: bool


def _read_config(config: Any) -> Kept:
    return Kept(config.all_kwargs(), config.pre_hook, bool(getattr(config, "ir_override", None)))


class Pruner(NamedTuple):
    """A tuner's prune_configs_by. Its members are Triton's and the user's objects."""

    early: object
    model: object
    top_k: object
    candidates: tuple[object, ...]
    # A copy of a pruner has its own classes, so it needs its own copies of these values too.
    objects: dict[str, object]
    constants: dict[str, object]

    @property
    def configs(self) -> list[Kept]:
        return list(map(_read_config, self.candidates))

    def prune(self, arguments: Mapping[str, object], grid: object) -> list[Kept]:
        """Call Triton's own method, because releases differ on what top_k is a fraction of."""
        tuner = object.__new__(autotuner.Autotuner)
        # A pruner may change the configs, and the next call must not see that.
        tuner.configs = [_copy(config) for config in self.candidates]
        tuner.perf_model, tuner.configs_top_k, tuner.nargs = self.model, self.top_k, dict(arguments)

        def prune_early(configs: list[Any], positional: dict[str, object]) -> list[Any]:
            # A pruner may look for an argument among the positional or the named arguments.
            pruner: Any = self.early
            taken = list(inspect.signature(pruner).parameters)[:2]
            named = {name: value for name, value in arguments.items() if name not in taken}
            named = {"grid": grid, "warmup": False} | named
            if kept := list(pruner(configs, dict(positional), **named) or []):
                return kept
            raise _NothingKeptError

        tuner.early_config_prune = self.early and prune_early
        try:
            # Before 3.9, a small fraction of a short list rounds down to no config.
            if not (kept := tuner.prune_configs({})):
                tuner.configs_top_k = 1
                kept = tuner.prune_configs({})
        except _NothingKeptError:
            return []
        return list(map(_read_config, kept))


def config_defaults() -> Config:
    """Return the options that a triton.Config sets by default."""
    return _read_config(autotuner.Config({})).values


def _copy(config: Any) -> object:
    copied = copy.copy(config)
    copied.kwargs = dict(config.kwargs)
    return copied


@dataclass(frozen=True, eq=False)
class Autotune:
    """One @triton.autotune. A compile at run time knows only its `names`."""

    names: list[str]  # Every name that its configs set.
    configs: list[Config] = field(default_factory=list)
    keys: list[str] = field(default_factory=list)
    reset: list[str] = field(default_factory=list)
    restore: list[str] = field(default_factory=list)
    config_hooks: list[Hook | None] = field(default_factory=list)  # Each config's pre_hook.
    # Runs the tuner's pre_hook and post_hook. It is None unless the user gave one of them.
    trial: Hook | None = None
    last_reset: Hook | None = None  # Runs between the last trial launch and the real launch.
    overrides_ir: bool = False
    pruner: Pruner | None = None
    given: dict[str, object] = field(default_factory=dict)  # The arguments of triton.autotune.
    # True for Inductor's tuner. The CMake call may give any value instead of its configs.
    yields: bool = False

    def without(self, given: Container[str]) -> "Autotune":
        """Return this tuner with configs that do not set the given names."""
        return replace(
            self,
            names=[name for name in self.names if name not in given],
            configs=[{n: v for n, v in each.items() if n not in given} for each in self.configs],
        )

    def only(self, kept: list[int]) -> "Autotune":
        """Return this tuner with some of its configs, and with no pruner."""
        configs, hooks = [self.configs[i] for i in kept], [self.config_hooks[i] for i in kept]
        return replace(self, configs=configs, config_hooks=hooks, pruner=None)


def plain_tuner(configs: list[Config], **more: Any) -> Autotune:
    """Return a tuner whose configs have no hooks."""
    names = list(dict.fromkeys(name for config in configs for name in config))
    return Autotune(names, configs, config_hooks=[None] * len(configs), **more)


def _read_tuner(tuner: Any) -> Autotune:
    def names(attribute: str, older: str) -> list[str]:
        if hasattr(tuner, older):
            return [tuner.arg_names[index] for index in getattr(tuner, older)]
        return list(getattr(tuner, attribute))

    def trial(arguments: Mapping[str, object]) -> None:
        tuner.pre_hook(arguments)
        tuner.post_hook(arguments, exception=None)

    configs = [_read_config(config).values for config in tuner.configs]
    early, model = tuner.early_config_prune, tuner.perf_model
    pruner = Pruner(early, model, tuner.configs_top_k, tuple(map(_copy, tuner.configs)), {}, {})
    keys, reset = names("keys", "key_idx"), names("reset_to_zero", "reset_idx")
    restore = names("restore_value", "restore_idx")
    pruning = {"early_config_prune": early, "perf_model": model, "top_k": tuner.configs_top_k}
    hooks = {"pre_hook": tuner.pre_hook, "post_hook": tuner.post_hook}
    hooks = {n: h for n, h in hooks.items() if getattr(h, "__module__", "") != autotuner.__name__}
    optional = {
        "reset_to_zero": reset,
        "restore_value": restore,
        "prune_configs_by": (early or model) and pruning,
    }
    return Autotune(
        given={"configs": list(tuner.configs), "key": keys, **hooks}
        | {n: v for n, v in optional.items() if v},
        names=list(dict.fromkeys(name for config in configs for name in config)),
        configs=configs,
        keys=keys,
        reset=reset,
        restore=restore,
        config_hooks=[config.pre_hook for config in tuner.configs],
        trial=trial if hooks else None,
        last_reset=functools.partial(tuner.pre_hook, reset_only=True),
        overrides_ir=any(_read_config(config).overrides_ir for config in tuner.configs),
        # Triton does not prune a list of one config.
        pruner=pruner if (early or model) and len(configs) > 1 else None,
    )


class DecoratedKernel(NamedTuple):
    function: JitFunction
    layers: list[Autotune | Heuristics]  # The outermost first.
    declared: Declared | None = None
    unknown: str = ""  # Describes a part of a wrapper that a launcher cannot repeat.
    wrappers: int = 0  # The number of times that `.fn` leads to the function.

    @property
    def heuristics(self) -> list[str]:
        layers = [layer.functions for layer in self.layers if isinstance(layer, Heuristics)]
        return list(dict.fromkeys(name for layer in layers for name in layer))


def unwrap(kernel: object) -> DecoratedKernel | None:
    """Unwrap the kernel's decorators. Each decorator keeps the object that it wraps in .fn."""
    chain = [kernel]
    while not is_jit_function(chain[-1]):
        chain.append(inspect.getattr_static(chain[-1], "fn", None))
        if chain[-1] is None or len(chain) > _MOST_WRAPPERS:
            return None
    function, declared = JitFunction(chain[-1]), None
    layers: list[Autotune | Heuristics] = []
    unknown = list(filter(None, map(unknown_method, chain)))
    for wrapper in chain:
        if isinstance(wrapper, autotuner.Autotuner):
            layers.append(_read_tuner(wrapper))
        elif isinstance(wrapper, autotuner.Heuristics):
            layers.append(Heuristics(dict(wrapper.values)))
        elif inductor := read_inductor(wrapper, function):
            layers.append(plain_tuner(inductor.configs, reset=inductor.reset, yields=True))
            declared = inductor.declared
            unknown += [f"{name} in Inductor's triton_meta" for name in inductor.unknown]
    return DecoratedKernel(function, layers, declared, "".join(unknown[:1]), len(chain) - 1)
