"""Lets a kernel that was written for Hygon's Triton be imported under any Triton, with no card."""

import functools
import importlib.util
import inspect
import sys
from collections.abc import Callable, Mapping
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

import triton
from triton.runtime.autotuner import Autotuner

from ...platforms.common.card import Card
from ...platforms.hygon import PLATFORM
from .import_hook import after_import

# These only control how Hygon's tuner times configs, and what it prints.
_TIMING_ARGUMENTS = {"always_tuning", "cache_results", "do_bench", "perf_debug", "perf_profiling"}


def _without_timing(named: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in named.items() if name not in _TIMING_ARGUMENTS}


def _accept_options_in_config() -> None:
    """In Hygon's 3.0, triton.Config takes options such as num_ldmatrixes by keyword."""
    real = triton.Config.__init__
    lacking = PLATFORM.vendor_options.keys() - inspect.signature(real).parameters.keys()

    @functools.wraps(real)
    def initialise(self: Any, *given: object, **named: object) -> None:
        options = {name: named.pop(name) for name in list(named) if name in lacking}
        real(self, *given, **named)
        if options:
            self.kwargs = {**self.kwargs, **options}

    triton.Config.__init__ = initialise


def _accept_arguments_in_autotune() -> None:
    """Some of Hygon's releases give triton.autotune arguments such as perf_debug."""
    real = triton.autotune
    lacking = _TIMING_ARGUMENTS - inspect.signature(real).parameters.keys()

    @functools.wraps(real)
    def autotune(*given: object, **named: object) -> Any:
        return real(*given, **{name: named[name] for name in named.keys() - lacking})

    triton.autotune = autotune


def _make_plain(tuner: Any) -> None:
    """Skip the setup of Hygon's tuner, which needs a card only to name its result files."""

    def initialise(self: Any, *given: object, **named: object) -> None:
        Autotuner.__init__(self, *given, **_without_timing(named))

    if tuner.__name__ == "Hcutuner" and tuner.__module__.startswith("triton."):
        tuner.__init__ = initialise


def _hcutune(*given: object, **named: object) -> Callable[[object], object]:
    decorator: Callable[[object], object] = triton.runtime.autotuner.autotune(
        *given, **_without_timing(named)
    )
    return decorator


def _new_module(parent: ModuleType, name: str) -> ModuleType:
    spec = ModuleSpec(f"{parent.__name__}.{name}", None, is_package=True)
    module = sys.modules[spec.name] = vars(parent)[name] = importlib.util.module_from_spec(spec)
    return module


def _offer_tuner(card: Card) -> None:
    """Only some of Hygon's releases have triton.utils.hcutuner."""

    def add_to(utils: ModuleType) -> None:
        if hasattr(utils, "__path__") and not importlib.util.find_spec("triton.utils.hcutuner"):
            vars(_new_module(utils, "hcutuner")).update(
                hcutune=_hcutune,
                get_gpu_label=lambda: f"{card.architecture}_cu{card.ask('processors')}",
            )
            vars(utils).setdefault("hcutune", _hcutune)

    if importlib.util.find_spec("triton.utils") is None:
        _new_module(triton, "utils")
    after_import("triton.utils", add_to)


def accept_hygons_kernels(card: Card) -> None:
    _accept_options_in_config()
    _accept_arguments_in_autotune()
    for tuner in Autotuner.__subclasses__():
        _make_plain(tuner)
    Autotuner.__init_subclass__ = classmethod(_make_plain)
    _offer_tuner(card)
