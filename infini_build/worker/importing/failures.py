"""Turns an exception in the user's code into a message that starts with the file and line."""

import linecache
import re
import traceback
from collections.abc import Iterable
from pathlib import Path
from types import FrameType

from ...model.card import UnknownFactError
from ..triton.installation import is_tritons
from .sources import is_installed, is_standard, package_of

NO_CARD = (
    "Kernels are compiled with no card. A kernel's file can ask Triton or PyTorch about the "
    "target, or read an environment variable that you set with ENVIRONMENT. It cannot run "
    "anything on the device."
)


def probes_hardware(text: str) -> bool:
    words = r"cuda|nvidia|gpu|\bhip|rocm|nvml|device|driver|accelerator"
    return re.search(words, text, re.IGNORECASE) is not None


def at(path: str, line: int, message: str) -> str:
    code = linecache.getline(path, line).strip()
    return f"{path}:{line}: {message}" + (f"\n    {code}" if code else "")


def explain_exception(error: BaseException) -> str:
    if isinstance(error, SyntaxError) and error.filename:
        return at(error.filename, error.lineno or 1, f"{type(error).__name__}: {error.msg}")
    return _at_fault(traceback.walk_tb(error.__traceback__), f"{type(error).__name__}: {error}")


def explain_question(error: UnknownFactError) -> str:
    cause, _, fix = str(error).partition("\n")
    return f"{_at_fault(error.stack, cause)}\n{fix}"


def _at_fault(stack: Iterable[tuple[FrameType, int]], message: str) -> str:
    frames = [
        (path, line or 1, package_of(frame))
        for frame, line in stack
        if (path := frame.f_code.co_filename).startswith("/")
        and not path.startswith(str(Path(__file__).parents[2]))
        and frame.f_globals.get("__name__") != "__main__"
        and not is_standard(Path(path))
        and not is_tritons(path)
    ]
    own = [(path, line) for path, line, _ in frames if not is_installed(Path(path))]
    # For an installed kernel, the first frame is in the kernel's package. Point at that package,
    # not at a library that it calls, such as PyTorch.
    own = own or [(path, line) for path, line, package in frames if package == frames[0][2]]
    return at(*own[-1], message) if own else message
