"""The errors with which the worker rejects a request."""

import difflib
from collections.abc import Iterable


class KernelError(Exception):
    """The request or the kernel is wrong. The same request would fail again."""


class UnfitError(KernelError):
    """The kernel rejects these constants, or they need more resources than the target has."""


class UntranslatedError(KernelError):
    """C++ cannot compute a heuristic. See protocol.UNTRANSLATED."""


class ToolError(KernelError):
    """A tool that the worker ran has failed. This does not show that the kernel is wrong."""


class UnavailableError(Exception):
    """This machine does not have the Triton, package or compiler that the request needs."""


def listing(kind: str, wrong: str, names: Iterable[str]) -> str:
    """Return the second line of a message about an unknown name. It lists the valid names."""
    names = list(names)
    close = difflib.get_close_matches(wrong, names, 1) if len(names) > 8 else []
    guess = f"Did you mean {close[0]}? " if close else ""
    return f"\n  {guess}{kind} are: {', '.join(names) or 'none'}."
