"""Catches the launches of a function that is being traced, so that nothing is compiled or run."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import triton
from triton.runtime import autotuner
from triton.runtime.jit import JITFunction, KernelInterface

from .watching import PythonCall, is_users_wrapper, python_call

# An owner, the name of its attribute, and the value to put there.
Patch = tuple[object, str, object]
NEXT_POWER_OF_2: Any = triton.next_power_of_2


def catching_launches(
    launch: Callable[[PythonCall], object], next_power_of_2: object
) -> Iterator[Patch]:
    """A wrapper with code of its own runs as Python, and the launches that it makes are caught."""
    index = KernelInterface.__getitem__

    def indexed(kernel: Any, grid: Any) -> Any:
        if is_users_wrapper(kernel):
            return index(kernel, grid)
        return lambda *given, **named: launch(PythonCall(kernel, grid, given, named))

    def run(kernel: Any, *given: Any, **named: Any) -> object:
        call = python_call(kernel, given, named)
        return launch(call._replace(grid=None) if named.get("warmup") else call)

    yield KernelInterface, "__getitem__", indexed
    for kind in (JITFunction, autotuner.Autotuner, autotuner.Heuristics):
        yield kind, "run", run
    with contextlib.suppress(AttributeError):
        # The launchers allocate scratch memory themselves.
        yield triton, triton.set_allocator.__name__, lambda _: None
    yield triton, "next_power_of_2", next_power_of_2
