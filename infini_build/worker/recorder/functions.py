"""Records the calls of one Python function, for `record --function`."""

import collections
import contextlib
import functools
import inspect
import os
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from ...model.failures import KernelError
from ...model.launches import FunctionCall, Given, Watch
from ..importing import naming
from ..importing.functions import flat_results, signature_of
from ..importing.lookup import find_function
from ..triton import watching
from ..triton.watching import PythonCall
from .arguments import RefusedError, Tensor
from .on_cpu import CpuDevice
from .saving import SavedCall, UnsavedError, append_line

# The limit for calls that differ only in their sizes and numbers.
_MOST_SAVED_ALIKE = 8


def _is_tensor(value: object) -> bool:
    return hasattr(value, "untyped_storage")


def _given(name: str, value: Any, origin: naming.Origin) -> Given:
    if _is_tensor(value):
        tensor = Tensor.of(value)
        return Given("tensor", tensor.dtype, tensor.shape, strided=not value.is_contiguous())
    if not (text := naming.object_constant(value, origin)):
        raise RefusedError(
            f"its argument {name} is a {type(value).__name__}, which is not a tensor and has no "
            "name in the module. Write a function that takes only tensors and numbers, and record "
            "that function"
        )
    return Given(type(value).__name__ if type(value) in {int, float, bool} else "constant", text)


def _arguments(function: Any, positional: Any, named: dict[str, Any]) -> dict[str, Any]:
    """Leave out nothing, so that calls agree on their names."""
    bound = signature_of(function).bind(*positional, **named)
    bound.apply_defaults()
    found: dict[str, Any] = {}
    for name, value in bound.arguments.items():
        kind = bound.signature.parameters[name].kind
        if kind == inspect.Parameter.VAR_POSITIONAL:
            found |= {f"{name}_{place}": each for place, each in enumerate(value)}
        else:
            found |= value if kind == inspect.Parameter.VAR_KEYWORD else {name: value}
    return found


class _FunctionRecorder:
    def __init__(self, watch: Watch, origin: naming.Origin) -> None:
        self._watch, self._origin = watch, origin
        self._cpu = CpuDevice(watch.cpu, watch.directory) if watch.cpu else None
        self._thread = threading.local()
        self._seen: set[str] = set()
        self._alike: collections.Counter[str] = collections.Counter()

    def outer(self, _: PythonCall) -> contextlib.AbstractContextManager[None]:
        return contextlib.nullcontext()

    def tuned(self) -> None: ...

    def unseen(self, _: str) -> None: ...

    def trial(self, call: PythonCall, run: Callable[[], Any]) -> object:
        return self._cpu.variant(call) if self._cpu else run()

    def inner(self, call: PythonCall, run: Callable[[], Any]) -> object:
        compiled = None if self._cpu else run()
        ir = self._cpu.run(call) if self._cpu else watching.first_ir_of(compiled)
        vars(self._thread).get("irs", set()).add(ir)
        return compiled

    def write(self, call: FunctionCall) -> None:
        if (line := call.encode()) not in self._seen:
            self._seen.add(line)
            append_line(self._watch.directory, line)

    def _describe(self, call: FunctionCall, function: Any, values: dict[str, Any]) -> None:
        call.file, call.module = str(self._origin.file), self._origin.installed_name
        parameters = signature_of(function).parameters
        for name, value in values.items():
            if name in parameters and value is parameters[name].default:
                call.defaults.append(name)
                with contextlib.suppress(RefusedError):
                    call.arguments[name] = _given(name, value, self._origin)
            else:
                call.arguments[name] = _given(name, value, self._origin)

    def _start_saving(self, call: FunctionCall, values: dict[str, Any]) -> SavedCall:
        kinds = [
            (name, each.kind, each.text if each.kind in {"tensor", "constant"} else "")
            for name, each in call.arguments.items()
        ]
        self._alike[repr(kinds)] += 1
        if self._alike[repr(kinds)] > _MOST_SAVED_ALIKE:
            raise UnsavedError(
                f"{_MOST_SAVED_ALIKE} calls are already saved that differ only in their numbers"
            )
        found = {name: Tensor.of(value) for name, value in values.items() if _is_tensor(value)}
        return SavedCall(found, Path(self._watch.directory), self._watch.saved_bytes)

    @contextlib.contextmanager
    def _noting_why(self, call: FunctionCall) -> Iterator[None]:
        try:
            yield
        except UnsavedError as error:
            call.unsaved = str(error)
        except Exception as error:  # Watching must never stop the program.
            call.refusal = str(error) if isinstance(error, RefusedError) else repr(error)

    def call(self, function: Any, *positional: Any, **named: Any) -> Any:
        if hasattr(self._thread, "irs"):
            return function(*positional, **named)
        frame = naming.calling_frame()
        call, saved = FunctionCall(f"{frame.f_code.co_filename}:{frame.f_lineno}"), None
        with self._noting_why(call):
            values = _arguments(function, positional, named)
            self._describe(call, function, values)
            key = repr(call.arguments)
            if key not in self._seen and self._watch.saved_bytes:
                self._seen.add(key)
                saved = self._start_saving(call, values)
        irs = self._thread.irs = set[str]()
        try:
            returned = function(*positional, **named)
        finally:
            del self._thread.irs
        results = list(flat_results(returned))
        call.results = list(map(_is_tensor, results))
        with self._noting_why(call):
            if saved:
                name = f"{os.getpid()}-{id(saved)}-{len(self._seen)}.call"
                tensors = {f"result_{n}": x for n, x in enumerate(results) if _is_tensor(x)}
                saved.finish(name, self._origin.kernel, "".join(irs), tensors)
                call.saved = name
        self.write(call)
        return returned


def record_function(watch: Watch, module: ModuleType) -> None:
    origin = naming.Origin(module, watch.function.partition(":")[2])
    recorder = _FunctionRecorder(watch, origin)
    if watch.cpu:
        watching.choose_first_usable_config()
    watching.watch(recorder)
    try:
        function: Any = find_function(module, origin.kernel)
    except KernelError as error:
        recorder.write(FunctionCall(str(origin.file), refusal=str(error)))
        return

    @functools.wraps(function)
    def watched(*positional: Any, **named: Any) -> Any:
        return recorder.call(function, *positional, **named)

    *path, name = origin.kernel.split(".")
    owner = functools.reduce(getattr, path, module)
    setattr(owner, name, staticmethod(watched) if isinstance(owner, type) else watched)
    # The module may have taken the function from another module.
    for each in list(sys.modules.values()):
        for key, value in list(getattr(each, "__dict__", {}).items()):
            if value is function:
                setattr(each, key, watched)
