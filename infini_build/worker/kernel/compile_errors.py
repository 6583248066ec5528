"""Turns an error of Triton's compiler into a message that starts with the user's file and line."""

import os
import re

from ..importing.modules.failures import at
from ..triton.errors import captured_output, source_fault
from ..triton.functions import JitFunction
from ..triton.installation import is_tritons

_OUTPUT_LINES = 15
_OUTPUT_WIDTH = 300


def output_size() -> int:
    return os.fstat(2).st_size


def _output_since(start: int) -> str:
    """The worker's stderr is a file. MLIR and the assemblers print the real cause there."""
    return os.pread(2, max(output_size() - start, 0), start).decode(errors="replace")


def explain_compile(error: Exception, kernel: JitFunction, output_start: int) -> str:
    if fault := source_fault(error, kernel):
        calls = "".join(f"\n  called from {path}:{line}" for path, line in fault.callers)
        return at(*fault.place, fault.message) + calls

    output = _output_since(output_start)
    for found in re.finditer(r"^(.+?): error: (.*)", output, re.MULTILINE):
        # One source location, or nested locations with the innermost call first.
        for place in re.finditer(r'([^"]+\.py)"?:(\d+):\d+', found.expand(r"\1")):
            if not is_tritons(path := place.expand(r"\1")):
                return at(path, int(place.expand(r"\2")), found.expand(r"\2"))
    path, line = kernel.place
    return f"{path}:{line}: {explain_tool(error, output_start)}"


def explain_tool(error: Exception, output_start: int) -> str:
    """Return the error of a compiler pass or of an external compiler, with its output."""
    printed = "\n".join([*captured_output(error), _output_since(output_start)]).strip().splitlines()
    # After a failed pass, MLIR prints a long reproducer, which does not help a kernel's author.
    lines = (
        [line for line in printed if "error" in line.lower()]
        if len(printed) > _OUTPUT_LINES
        else printed
    )
    detail = "".join(f"\n    {line[:_OUTPUT_WIDTH]}" for line in lines[:_OUTPUT_LINES])
    return f"{type(error).__name__}: {str(error).strip()}{detail}"
