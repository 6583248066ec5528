"""Reports each launch of a running program to a watcher."""

import contextlib
import functools
import threading
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Protocol

import triton
from triton.compiler.compiler import CompiledKernel
from triton.runtime import autotuner
from triton.runtime.jit import JITFunction, KernelInterface

from ...platforms import PLATFORMS
from .decorators import DecoratedKernel, Heuristics
from .functions import JitFunction
from .wrappers import unknown_method


class PythonCall(NamedTuple):
    kernel: object  # With its decorators, or without.
    grid: Any
    positional: tuple[object, ...]
    named: dict[str, object]

    def arguments(self, function: JitFunction) -> dict[str, object]:
        """Return the arguments by name. Options are included, and default values are not."""
        names = [parameter.name for parameter in function.parameters]
        return dict(zip(names, self.positional, strict=False)) | self.named


class Watcher(Protocol):
    def outer(self, call: PythonCall) -> contextlib.AbstractContextManager[None]:
        """Return a context that surrounds the call that the program makes."""

    def tuned(self) -> None:
        """A tuner has timed its configs and reset its buffers. Its last launch comes next."""

    def inner(self, call: PythonCall, run: Callable[[], Any]) -> object:
        """Handle the JIT's own launch, after the decorators have set their values."""

    def trial(self, call: PythonCall, run: Callable[[], Any]) -> object:
        """Handle a launch that a tuner makes only for timing."""

    def unseen(self, name: str) -> None:
        """Handle a launch of code that was compiled earlier."""


_thread = threading.local()


@contextlib.contextmanager
def _marked(mark: str) -> Iterator[None]:
    before = getattr(_thread, mark, False)
    setattr(_thread, mark, True)
    try:
        yield
    finally:
        setattr(_thread, mark, before)


def unwatched() -> contextlib.AbstractContextManager[None]:
    return _marked("unwatched")


def python_call(
    kernel: object, positional: tuple[object, ...], named: dict[str, Any]
) -> PythonCall:
    own = {name: value for name, value in named.items() if name not in {"grid", "warmup"}}
    return PythonCall(kernel, named.get("grid"), positional, own)


def _is_launch(named: dict[str, Any]) -> bool:
    return not named.get("warmup") and not getattr(_thread, "unwatched", False)


def is_users_wrapper(kernel: object) -> bool:
    """Such a wrapper is a part of the program, and the launches that it makes are recorded."""
    is_tritons = isinstance(kernel, JITFunction | autotuner.Autotuner | autotuner.Heuristics)
    return not is_tritons and bool(unknown_method(kernel))


def _outermost(watcher: Watcher, call: PythonCall, run: Callable[[], Any]) -> Any:
    if getattr(_thread, "inside", False) or is_users_wrapper(call.kernel):
        return run()
    with _marked("inside"), watcher.outer(call):
        return run()


def _watch_run(watcher: Watcher, kind: Any) -> None:
    original = kind.run

    @functools.wraps(original)
    def run(self: Any, *positional: Any, **named: Any) -> Any:
        real = functools.partial(original, self, *positional, **named)
        if not _is_launch(named):
            return real()
        call = python_call(self, positional, named)
        if kind is JITFunction:
            step = watcher.trial if getattr(_thread, "timing", False) else watcher.inner
            real = functools.partial(step, call, real)
        return _outermost(watcher, call, real)

    kind.run = run


def watch(watcher: Watcher) -> None:
    for kind in (JITFunction, autotuner.Autotuner, autotuner.Heuristics):
        _watch_run(watcher, kind)
    index, bench = KernelInterface.__getitem__, autotuner.Autotuner._bench
    index_compiled = CompiledKernel.__getitem__

    # A library's wrapper has its own run(), but it is still launched as kernel[grid].
    def indexed(self: Any, grid: Any) -> Any:
        def launch(*positional: Any, **named: Any) -> Any:
            real = functools.partial(index(self, grid), *positional, **named)
            return _outermost(watcher, PythonCall(self, grid, positional, named), real)

        return launch

    def timed(tuner: Any, *arguments: Any, **named: Any) -> Any:
        # After the last timing, the tuner calls its pre_hook once more, to reset its buffers.
        def reset(*given: Any, **keywords: Any) -> None:
            tuner.pre_hook = hook
            hook(*given, **keywords)
            watcher.tuned()

        hook = tuner.pre_hook = getattr(tuner.pre_hook, "real_hook", tuner.pre_hook)
        vars(reset)["real_hook"] = hook
        with _marked("timing"):
            times = bench(tuner, *arguments, **named)
        tuner.pre_hook = reset
        return times

    def indexed_compiled(self: Any, grid: Any) -> Any:
        if not getattr(_thread, "inside", False):
            watcher.unseen(str(self.name))
        return index_compiled(self, grid)

    KernelInterface.__getitem__ = indexed
    autotuner.Autotuner._bench = functools.wraps(bench)(timed)
    CompiledKernel.__getitem__ = indexed_compiled


def before_launches(note: Callable[[], None]) -> None:
    """Call `note` when a launch starts. For kernel[grid](...), that is before its arguments."""

    def watch_method(kind: Any, name: str) -> None:
        original = getattr(kind, name)

        @functools.wraps(original)
        def method(*positional: Any, **named: Any) -> Any:
            note()
            return original(*positional, **named)

        setattr(kind, name, method)

    watch_method(KernelInterface, "__getitem__")
    for kind in (JITFunction, autotuner.Autotuner, autotuner.Heuristics):
        watch_method(kind, "run")


def choose_first_usable_config() -> None:
    """Without a card, configs cannot be timed. Call this function before `watch`."""
    untried = [float("inf")] * 3

    def bench(self: Any, *positional: Any, config: Any, **named: Any) -> list[float]:
        # The tuner creates a new `nargs` for each launch.
        if getattr(_thread, "decided", None) is self.nargs:
            return untried
        try:
            self.fn.run(*positional, **named | config.all_kwargs())
        except triton.compiler.errors.CompileTimeAssertionFailure:
            return untried
        _thread.decided = self.nargs
        return [0.0] * 3

    autotuner.Autotuner._bench = bench
    # These are not real timings, so they must not be written to Triton's cache.
    autotuner.Autotuner.check_disk_cache = lambda self, key, configs, run: run()


class _Meta(dict[str, object]):
    """What a grid function receives. It notes the names that the function reads."""

    read: set[str]

    def __getitem__(self, name: str) -> object:
        self.read.add(name)
        return super().__getitem__(name)

    def __getattribute__(self, name: str) -> Any:
        # A method such as items() may read anything.
        if name in {"copy", "items", "keys", "values"}:
            self.read.update(dict.keys(self))
        return super().__getattribute__(name)

    def __iter__(self) -> Iterator[str]:
        """Without this method, **meta would copy the items unseen."""
        return iter(self.keys())

    def get(self, name: str, default: object = None) -> object:
        self.read.add(name)
        return super().get(name, default)


def grid_of(
    call: PythonCall, kernel: DecoratedKernel, config: dict[str, object]
) -> tuple[list[int], dict[str, object]]:
    """Return the call's grid if the tuner had chosen `config`, and the values that it came from."""
    grid, read = call.grid, {}
    if callable(grid):
        known = call.arguments(kernel.function)
        for layer in kernel.layers:
            if isinstance(layer, Heuristics):
                functions: dict[str, Any] = layer.functions
                for name, heuristic in functions.items():
                    known[name] = heuristic(dict(known))
            else:
                known |= config
        known = {p.name: p.default for p in kernel.function.parameters if p.has_default} | known
        meta = _Meta(known)
        meta.read = set()
        grid = grid(meta)
        read = {name: value for name, value in known.items() if name in meta.read}
    return [int(size) for size in (*grid, 1, 1)[:3]], read


def first_ir_of(compiled: Any) -> str:
    return str(compiled.asm["ttir"])


def current_architecture() -> str:
    target = triton.runtime.driver.active.get_current_target()
    owners = (each for each in PLATFORMS.values() if each.triton_backend == target.backend)
    return next((each.architecture_of(target.arch) for each in owners), str(target.arch))
