"""Writes each distinct launch to a file immediately, so that a later crash loses nothing."""

import collections
import contextlib
import hashlib
import sys
import threading
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from types import FrameType
from typing import Any

from ...model.launches import Copy, Launch, Passed, Watch
from ..importing import naming
from ..triton import watching
from ..triton.decorators import Autotune, DecoratedKernel, unwrap
from ..triton.functions import is_jit_function
from ..triton.settings import changed_since, read_settings
from ..triton.watching import PythonCall
from .arguments import RefusedError, describe, tensors
from .copying import copy_kernel
from .on_cpu import CpuDevice
from .saving import SavedCall, UnsavedError, append_line

# The limit for calls that differ only in their numbers, such as the steps of an inference engine.
_MOST_SAVED_ALIKE = 4


@dataclass
class _Pending:
    """A launch that has not been seen before, and that is in progress."""

    launch: Launch
    call: PythonCall
    kernel: DecoratedKernel
    name: str
    has_run: bool = False
    saved: SavedCall | None = None


def _tuner(kernel: DecoratedKernel) -> Autotune:
    return next((each for each in kernel.layers if isinstance(each, Autotune)), Autotune([]))


def _grid(
    call: PythonCall, kernel: DecoratedKernel, config: dict[str, object], derived: Container[str]
) -> tuple[dict[str, str], list[int]]:
    grid, read = watching.grid_of(call, kernel, config)
    texts = {n: naming.plain_constant(value) for n, value in read.items() if n in derived}
    for name in (name for name, text in texts.items() if text is None):
        raise RefusedError(f"its grid function reads {name}, whose value C++ cannot test")
    return {name: str(text) for name, text in texts.items()}, grid


def _derived(kernel: DecoratedKernel) -> set[str]:
    return {*kernel.heuristics, *_tuner(kernel).names}


def _grids(call: PythonCall, kernel: DecoratedKernel) -> list[tuple[dict[str, str], list[int]]]:
    found = []
    for config in _tuner(kernel).configs or [{}]:
        # The grid function may fail for a config that a pruner would drop.
        with contextlib.suppress(ArithmeticError, AssertionError, ValueError):
            found.append(_grid(call, kernel, config, _derived(kernel)))
    return found


def _card() -> dict[str, str]:
    facts = {"architecture": watching.current_architecture()}
    if torch := sys.modules.get("torch"):
        with contextlib.suppress(AssertionError, RuntimeError):
            card = torch.cuda.get_device_properties(torch.cuda.current_device())
            facts |= {
                "name": card.name,
                "processors": str(card.multi_processor_count),
                "memory": str(card.total_memory),
            }
    return facts


def _without_numbers(launch: Launch) -> str:
    arguments = {name: Passed(passed.item) for name, passed in launch.arguments.items()}
    return replace(launch, arguments=arguments, grids=[], unsaved="").encode()


def _site(frame: FrameType) -> str:
    return f"{frame.f_code.co_filename}:{frame.f_lineno}"


class _Recorder:
    def __init__(self, watch: Watch) -> None:
        self._watch = watch
        self._cpu = CpuDevice(watch.cpu, watch.directory) if watch.cpu else None
        self._thread = threading.local()
        self._kernels: dict[int, tuple[object, DecoratedKernel, naming.Origin | None]] = {}
        self._copies: dict[str, Copy] = {}
        self._settings = read_settings(dict(entry.split("=", 1) for entry in watch.variables))
        self._seen: set[bytes] = set()
        self._alike: collections.Counter[str] = collections.Counter()

    def _write(self, launch: Launch) -> None:
        append_line(self._watch.directory, launch.encode())

    def _is_new(self, launch: Launch) -> str:
        """Return a name for the launch, or an empty string if it has been seen before."""
        digest = hashlib.sha256(launch.encode().encode()).digest()[:8]
        if digest in self._seen:
            return ""
        self._seen.add(digest)
        return digest.hex()

    def _refuse(self, launch: Launch, why: str) -> None:
        refusal = Launch(launch.site, launch.name, why)
        if self._is_new(refusal):
            self._write(refusal)

    def _know(
        self, kernel: object, caller: FrameType
    ) -> tuple[DecoratedKernel, naming.Origin | None]:
        if id(kernel) not in self._kernels:
            if (decorated := unwrap(kernel)) is None:
                raise RefusedError(
                    "the launched object does not have a @triton.jit function in its .fn attribute"
                )
            origin = naming.find_origin(kernel, decorated.function, caller)
            # Keep the kernel alive, so that no other object reuses its id.
            self._kernels[id(kernel)] = kernel, decorated, origin
        return self._kernels[id(kernel)][1:]

    def _describe(self, launch: Launch, call: PythonCall, caller: FrameType) -> DecoratedKernel:
        kernel, origin = self._know(call.kernel, caller)
        launch.name = kernel.function.name
        if kernel.unknown:
            raise RefusedError(f"it is launched through {kernel.unknown}, which C++ cannot repeat")
        if origin:
            launch.file, launch.module = str(origin.file), origin.installed_name
            launch.kernel = origin.kernel
        objects: dict[str, object] = {}
        parameters = {parameter.name: parameter for parameter in kernel.function.parameters}
        decorated = _derived(kernel)
        for name, value in call.arguments(kernel.function).items():
            try:
                if name in decorated:
                    continue
                if name not in parameters:
                    launch.options[name] = naming.object_constant(value, None)
                    if not launch.options[name]:
                        raise RefusedError(f"is a {type(value).__name__}, which no option accepts")
                elif not (parameter := parameters[name]).is_constexpr and not is_jit_function(
                    value
                ):
                    launch.arguments[name] = describe(
                        value, as_float=parameter.is_float, named_tuple=parameter.named_tuple
                    )
                elif text := naming.plain_constant(value):
                    launch.constants[name] = text
                else:
                    launch.objects[name] = naming.object_constant(value, origin)
                    objects |= {} if naming.is_literal(launch.objects[name]) else {name: value}
            except RefusedError as error:
                raise RefusedError(f"its argument {name} {error}") from None
        # Python reads a kernel's values when it compiles a variant, so copy it for each variant.
        items = [passed.item for passed in launch.arguments.values()]
        variant = repr([id(call.kernel), items, launch.constants, launch.options, objects])
        if variant not in self._copies:
            settings, directory = changed_since(self._settings), Path(self._watch.directory)
            self._copies[variant] = copy_kernel(
                unwrap(call.kernel) or kernel, objects, settings, directory
            )
        launch.copy = self._copies[variant]
        launch.code = naming.call_text(caller)
        launch.grids = _grids(call, kernel)
        return kernel

    @contextlib.contextmanager
    def outer(self, call: PythonCall) -> Iterator[None]:
        caller = naming.calling_frame()
        launch = Launch(_site(caller), type(call.kernel).__name__)
        pending = None
        try:
            kernel = self._describe(launch, call, caller)
            if name := self._is_new(launch):
                pending = _Pending(launch, call, kernel, f"{name}.call")
        except RefusedError as error:
            self._refuse(launch, str(error))
        except Exception as error:  # Watching must never stop the program.
            self._refuse(
                launch, f"the launch could not be recorded ({type(error).__name__}: {error})"
            )
        self._thread.pending = pending
        self.tuned()
        try:
            yield
        except Exception as error:
            self._refuse(launch, f"the launch failed in Python, with {type(error).__name__}")
            raise
        finally:
            self._thread.pending = None
        if pending:
            if self._watch.saved_bytes and not pending.has_run:
                launch.unsaved = "a wrapper launched the kernel without Triton's JIT"
            self._write(launch)

    def _run(self, call: PythonCall, run: Callable[[], Any]) -> tuple[object, Callable[[], str]]:
        """Return the launch's result, and a function that returns its IR."""
        if self._cpu:
            ir = self._cpu.run(call)
            return None, lambda: ir
        compiled = run()
        return compiled, lambda: watching.first_ir_of(compiled)

    def _note_derived(self, pending: _Pending, call: PythonCall) -> None:
        launch, function = pending.launch, pending.kernel.function
        ordinary = {p.name for p in function.parameters if not p.is_constexpr}
        given = {*launch.arguments, *launch.constants, *launch.objects, *launch.options}
        for name, value in call.arguments(function).items():
            text = naming.plain_constant(value)
            if name not in given and text:
                with contextlib.suppress(RefusedError):
                    launch.derived[name] = describe(value) if name in ordinary else Passed(text)
        # A pruner may have made a config that is not in the list.
        with contextlib.suppress(RefusedError):
            launch.grids.append(
                _grid(call, DecoratedKernel(function, []), {}, _derived(pending.kernel))
            )
        launch.card = {} if self._cpu else _card()

    def _start_saving(self, pending: _Pending) -> SavedCall:
        launch = pending.launch
        if self._alike[_without_numbers(launch)] >= _MOST_SAVED_ALIKE:
            raise UnsavedError(
                f"{_MOST_SAVED_ALIKE} calls are already saved that differ only in their numbers, "
                "such as sizes and scalar values"
            )
        given = pending.call.arguments(pending.kernel.function)
        found = tensors({name: given[name] for name in launch.arguments})
        return SavedCall(found, Path(self._watch.directory), self._watch.saved_bytes)

    @contextlib.contextmanager
    def _noting_why(self, launch: Launch) -> Iterator[None]:
        try:
            yield
        except UnsavedError as error:
            launch.unsaved = str(error)
        except Exception as error:
            launch.unsaved = f"saving failed ({type(error).__name__}: {error})"

    def tuned(self) -> None:
        """Read the buffers before a config's pre_hook runs. Timing may have changed them."""
        pending: _Pending | None = getattr(self._thread, "pending", None)
        if pending and self._watch.saved_bytes and not pending.has_run:
            pending.saved = None
            with self._noting_why(pending.launch):
                pending.saved = self._start_saving(pending)

    def inner(self, call: PythonCall, run: Callable[[], Any]) -> object:
        pending: _Pending | None = self._thread.pending
        if pending is None or pending.has_run or call.kernel is not pending.kernel.function.value:
            return self._run(call, run)[0]
        pending.has_run, launch, saved = True, pending.launch, pending.saved
        self._alike[_without_numbers(launch)] += bool(saved)
        self._note_derived(pending, call)
        result, first_ir = self._run(call, run)
        if saved:
            with self._noting_why(launch):
                saved.finish(pending.name, launch.name, first_ir(), {})
                launch.saved = pending.name
        return result

    def trial(self, call: PythonCall, run: Callable[[], Any]) -> object:
        return self._cpu.variant(call) if self._cpu else run()

    def unseen(self, name: str) -> None:
        why = (
            "the kernel is launched as already compiled code, so the values of its constants are "
            "unknown"
        )
        self._refuse(Launch(_site(naming.calling_frame()), name), why)


def begin_recording(watch: Watch) -> None:
    if watch.cpu:
        watching.choose_first_usable_config()
    watching.watch(_Recorder(watch))
