"""Turns an exception in the user's code into a message that starts with the file and line."""

import linecache
import re
import sys
import traceback
from collections.abc import Iterable
from pathlib import Path
from types import FrameType

from ....model.failures import KernelError, UnavailableError
from ....platforms.common.card import UnknownFactError
from .sources import is_installed, is_plumbing, package_of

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


def explain_import(error: BaseException) -> KernelError | UnavailableError:
    if type(error) is KernelError:
        return error
    message = explain_exception(error)
    if isinstance(error, ImportError):
        package = f" {error.name.partition('.')[0]}" if error.name else ""
        return UnavailableError(
            f"{message}\n"
            f"  Check the imported name, or install the package{package} for {sys.executable} "
            "(INFINI_JIT_PYTHON selects this Python), or add its directory to PYTHONPATH."
        )
    if probes_hardware(message.partition(": ")[2]):
        message += f"\n  {NO_CARD}"
    return KernelError(message)


def _at_fault(stack: Iterable[tuple[FrameType, int]], message: str) -> str:
    place = users_line(stack)
    return at(*place, message) if place else message


def users_line(stack: Iterable[tuple[FrameType, int]]) -> tuple[str, int] | None:
    """Return the line to blame. `stack` starts with the outermost frame."""
    frames = [
        (path, line or 1, package_of(frame))
        for frame, line in stack
        if (path := frame.f_code.co_filename).startswith("/")
        and not is_plumbing(frame)
        and package_of(frame) != "triton"
    ]
    own = [(path, line) for path, line, _ in frames if not is_installed(Path(path))]
    # For an installed kernel, the first frame is in the kernel's package. Point at that package,
    # not at a library that it calls, such as PyTorch.
    own = own or [(path, line) for path, line, package in frames if package == frames[0][2]]
    return own[-1] if own else None
