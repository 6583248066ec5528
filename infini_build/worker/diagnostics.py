"""Turns what Python and Triton raise into a message that starts with the user's file and line."""

import linecache
import os
import re
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import triton_api
from .sources import is_installed, is_standard

_OUTPUT_LINES = 15
_OUTPUT_WIDTH = 300

NO_CARD = (
    "Kernels are compiled with no card in sight. Let the file take that fact from Triton's "
    "target, or from a variable that you set with ENVIRONMENT."
)


def probes_hardware(text: str) -> bool:
    words = r"cuda|nvidia|gpu|\bhip|rocm|nvml|device|driver|accelerator"
    return re.search(words, text, re.IGNORECASE) is not None


def is_unfit_config(error: BaseException) -> bool:
    """The failures for which Triton's tuner passes over a config."""
    kinds = {"CompileTimeAssertionFailure", "OutOfResources", "PTXASError"}
    return any(type(cause).__name__ in kinds for cause in _causes(error))


def output_size() -> int:
    return os.fstat(2).st_size


def _output_since(start: int) -> str:
    """The worker's stderr is a file, where MLIR and the assemblers leave the real cause."""
    return os.pread(2, max(output_size() - start, 0), start).decode(errors="replace")


def at(path: str, line: int, message: str) -> str:
    code = linecache.getline(path, line).strip()
    return f"{path}:{line}: {message}" + (f"\n    {code}" if code else "")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__


def _is_tritons(path: str) -> bool:
    return Path(path).is_relative_to(triton_api.DIRECTORY)


def explain_exception(error: BaseException) -> str:
    if isinstance(error, SyntaxError) and error.filename:
        return at(error.filename, error.lineno or 1, f"{type(error).__name__}: {error.msg}")
    message = f"{type(error).__name__}: {error}"
    frames = [
        (path, line or 1, str(frame.f_globals.get("__name__")).partition(".")[0])
        for frame, line in traceback.walk_tb(error.__traceback__)
        if (path := frame.f_code.co_filename).startswith("/")
        and not path.startswith(str(Path(__file__).parent))
        and not is_standard(Path(path))
        and not _is_tritons(path)
    ]
    own = [(path, line) for path, line, _ in frames if not is_installed(Path(path))]
    # An installed kernel's package is entered first. What it calls, as PyTorch, is not at fault.
    own = own or [(path, line) for path, line, package in frames if package == frames[0][2]]
    return at(*own[-1], message) if own else message


def explain_compile(error: Exception, kernel: Any, output_start: int) -> str:
    causes = list(_causes(error))
    located = [cause for cause in causes if isinstance(cause, triton_api.CompilationError)]
    if located:
        return _explain_front_end(located, causes[-1], kernel)

    output = _output_since(output_start)
    for location, message in re.findall(r"^(.+?): error: (.*)", output, re.MULTILINE):
        # A plain place, or a nest of them with the innermost call first.
        for path, line in re.findall(r'([^"]+\.py)"?:(\d+):\d+', location):
            if not _is_tritons(path):
                return at(path, int(line), message)
    path, line = triton_api.definition(kernel)
    return f"{path}:{line}: {explain_tool(error, output_start)}"


def explain_tool(error: Exception, output_start: int) -> str:
    """The error of a pass or of an outside compiler, with what that printed."""
    captured = [getattr(cause, "stderr", None) or "" for cause in (error, error.__context__)]
    texts = [
        text.decode(errors="replace") if isinstance(text, bytes) else text for text in captured
    ]
    printed = "\n".join([*texts, _output_since(output_start)]).strip().splitlines()
    # What follows a failed pass is a long reproducer, of no use to a kernel's author.
    lines = (
        [line for line in printed if "error" in line.lower()]
        if len(printed) > _OUTPUT_LINES
        else printed
    )
    detail = "".join(f"\n    {line[:_OUTPUT_WIDTH]}" for line in lines[:_OUTPUT_LINES])
    return f"{type(error).__name__}: {str(error).strip()}{detail}"


def _explain_front_end(located: list[Exception], root: BaseException, kernel: Any) -> str:
    functions = {function.src: function for function in [*triton_api.all_functions(), kernel]}
    places = []
    for error in located:
        function = functions.get(getattr(error, "src", None))
        if function is not None:
            path, line = triton_api.definition(function)
            if not _is_tritons(path):
                node = getattr(error, "node", None)
                places.append((path, line + getattr(node, "lineno", 1) - 1))
    *callers, place = places or [triton_api.definition(kernel)]
    if root in located:
        message = getattr(root, "error_message", None) or type(root).__name__
    else:
        message = f"{type(root).__name__}: {root}"
    calls = "".join(f"\n  called from {path}:{line}" for path, line in reversed(callers))
    return at(*place, message) + calls
