"""Turns a launch that the function makes into a step, and into a launcher to generate."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

from ...model.operator import TracedKernel
from ...model.signature import constant_text
from ..closure.parts import KernelParts, freeze_whole
from ..importing.modules.sources import stack
from ..importing.naming import Origin, find_origin, is_literal, object_constant, plain_constant
from ..triton.decorators import Autotune, DecoratedKernel, Heuristics, unwrap
from ..triton.functions import is_jit_function
from ..triton.settings import changed_since
from ..triton.values import from_triton
from ..triton.watching import PythonCall
from .sizes.numbers import is_symbolic, kind_of, number
from .sizes.path import Path, is_users, refuse, unwatched
from .tensors import launching
from .tensors.tensor import SESSION


class _NeedsConfigError(BaseException):
    pass


class _Arguments(dict[str, Any]):
    """What a heuristic receives. It may not read a name whose value only the launcher knows."""

    later: set[str]

    def _check(self, name: object) -> None:
        if name in self.later:
            raise _NeedsConfigError

    def __getitem__(self, name: str) -> Any:
        self._check(name)
        return super().__getitem__(name)

    def __contains__(self, name: object) -> bool:
        self._check(name)
        return super().__contains__(name)

    def get(self, name: str, default: Any = None) -> Any:
        self._check(name)
        return super().get(name, default)

    def __getattribute__(self, name: str) -> Any:
        if name in {"copy", "items", "keys", "values"} and self.later:
            raise _NeedsConfigError
        return super().__getattribute__(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())


class _Compiled:
    """What a launch returns."""

    def __getattr__(self, name: str) -> Any:
        refuse(f"an operator cannot read {name} of a compiled kernel.")

    def __getitem__(self, _: object) -> Any:
        refuse("an operator cannot launch a compiled kernel.\nLaunch it as kernel[grid](...).")


def _run_heuristic(heuristic: Any, known: dict[str, Any], later: set[str]) -> Any:
    arguments = _Arguments(known)
    arguments.later = later
    Path.current.defers_comparisons = True
    try:
        return heuristic(arguments)
    finally:
        Path.current.defers_comparisons = False


def _kept_configs(
    tuner: Autotune, known: dict[str, Any], call: PythonCall, kernel: DecoratedKernel
) -> list[int] | None:
    """Return the configs that the launcher needs, or None if only its pruner can tell."""
    kept = list(range(len(tuner.configs)))
    if pruner := tuner.pruner:
        chosen = Path.current.without_branches(lambda: pruner.prune(known, call.grid))
        listed = [repr(each) for each in pruner.configs]
        if not chosen or any(repr(each) not in listed for each in chosen):
            return None
        kept = [listed.index(repr(each)) for each in chosen]
    if SESSION.is_host:
        # The CPU ignores options, so configs that differ only in options give the same code.
        own = [parameter.name for parameter in kernel.function.parameters]
        codes = [[tuner.config_hooks[i], *map(tuner.configs[i].get, own)] for i in kept]
        kept = [each for place, each in enumerate(kept) if codes.index(codes[place]) == place]
    return kept


def _is_object(value: Any) -> bool:
    """Whether only CONSTANTS can give this value."""
    if isinstance(value := from_triton(value), tuple) and not hasattr(value, "_fields"):
        return any(map(_is_object, value))
    return not is_symbolic(value) and plain_constant(value) is None


def _origin(call: PythonCall, kernel: DecoratedKernel) -> Origin:
    found = (find_origin(call.kernel, kernel.function, f) for f in stack() if is_users(f))
    return next(filter(None, found), None) or refuse(
        f"the kernel {kernel.function.name} is made during the call, so it has no name in a "
        "module.\nDefine the kernel at the top level of a module."
    )


class Launches:
    def __init__(self, settings_before: dict[str, object]) -> None:
        self._settings = settings_before
        # In this context, the user's modules are as they are without a trace.
        self.plainly: Callable[[], contextlib.AbstractContextManager[object]] = (
            contextlib.nullcontext
        )
        self.are_ignored = False

    def _identity(self, kernel: DecoratedKernel, objects: dict[str, object]) -> str:
        with self.plainly():
            parts = KernelParts(kernel, objects, {}, {}, changed_since(self._settings))
            return freeze_whole(parts).identity

    def add(self, call: PythonCall) -> object:
        kernel = unwrap(call.kernel)
        if self.are_ignored:
            return None
        if kernel is None or call.grid is None:
            refuse("an operator can only launch a kernel, and cannot compile it with warmup().")
        parameters = {each.name: each for each in kernel.function.parameters}
        if len(call.positional) > len(parameters):
            refuse(f"this launch passes too many arguments to {kernel.function.name}.")
        known = call.arguments(kernel.function)
        later: set[str] = set()  # The names that the launcher sets.
        configs = None
        for layer in kernel.layers:
            if not isinstance(layer, Heuristics):
                configs = _kept_configs(layer, known, call, kernel)
                for name in known.keys() & layer.names if not layer.yields else ():
                    refuse(f"this launch passes {name}, which the autotuner sets too.")
                later |= set(layer.names) - known.keys()
                continue
            for name, heuristic in layer.functions.items():
                try:
                    if name in later:
                        raise _NeedsConfigError
                    known[name] = _run_heuristic(heuristic, known, later)
                except _NeedsConfigError:
                    if name in known:
                        refuse(f"this launch passes {name}, which a heuristic sets too.")
                    later.add(name)
        defaults = {n: p.default for n, p in parameters.items() if p.has_default and n not in later}
        for name in parameters.keys() - known.keys() - defaults.keys() - later:
            refuse(f"this launch of {kernel.function.name} has no value for {name}.")
        grid = call.grid
        if callable(grid):
            grid = grid(defaults | known | {name: number(f".{name}") for name in later})
        if not 1 <= len(grid) <= 3 or any(kind_of(size) not in {int, bool} for size in grid):
            refuse("a grid must have one to three integers.")
        with unwatched():
            self._add(call, kernel, known, configs, grid)
        return _Compiled()

    def _add(
        self,
        call: PythonCall,
        kernel: DecoratedKernel,
        known: dict[str, Any],
        configs: list[int] | None,
        grid: Any,
    ) -> None:
        origin = _origin(call, kernel)
        plain = {each.name for each in kernel.function.parameters if not each.is_constexpr}
        own = {each.name for each in kernel.function.parameters}
        passed, constants = {}, {}
        objects: dict[str, object] = {}
        for name, value in known.items():
            if name in plain and not is_jit_function(value):
                passed[name] = launching.argument(value)
            elif not _is_object(value) and (each := launching.constant(value)):
                passed[name] = each
            elif name in own and (spelled := object_constant(value, origin)):
                constants[name] = spelled
                objects |= {} if is_literal(spelled) else {name: value}
            elif name in own or constant_text(value) is None:
                refuse(
                    f"the value of {name} has no name in the kernel's module, and C++ cannot pass "
                    "it.\nPass a number, a string, a dtype, or a global of that module."
                )
        from_caller = sorted(n for n in passed if n not in own or n in kernel.heuristics)
        name = origin.kernel.replace(".fn", "").rpartition(".")[2]
        found = f"{origin.module.__name__}:{origin.kernel}"
        identity = self._identity(kernel, objects)
        traced = TracedKernel(name, found, identity, constants, from_caller, configs, [])
        launching.add_launch(traced, list(grid), passed)
