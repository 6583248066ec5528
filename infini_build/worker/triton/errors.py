"""Reads the exceptions that Triton's compiler raises."""

from collections.abc import Iterator
from typing import NamedTuple

import triton

from .functions import JitFunction, Place, all_functions
from .installation import is_tritons


class SourceFault(NamedTuple):
    """A mistake that the front end found in a kernel's text."""

    message: str
    place: Place
    callers: list[Place]  # The innermost first.


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__


def is_unfit_config(error: BaseException) -> bool:
    """Return whether Triton's tuner, or Hygon's tuner, skips a config that has this error."""
    kinds = {"CompileTimeAssertionFailure", "OutOfResources", "PTXASError", "HSACOError"}
    return any(type(cause).__name__ in kinds for cause in _causes(error))


def is_from_front_end(error: BaseException) -> bool:
    return isinstance(error, triton.CompilationError)


def captured_output(error: BaseException) -> list[str]:
    """Return the output of an external compiler, if Triton kept it in the exception."""
    texts = [getattr(cause, "stderr", None) or "" for cause in (error, error.__context__)]
    return [text.decode(errors="replace") if isinstance(text, bytes) else text for text in texts]


def source_fault(error: BaseException, kernel: JitFunction) -> SourceFault | None:
    causes = list(_causes(error))
    located = list(filter(is_from_front_end, causes))
    if not located:
        return None
    functions = {function.text: function for function in [*all_functions(), kernel]}
    places = []
    for cause in located:
        function = functions.get(getattr(cause, "src", ""))
        if function is not None and not is_tritons(function.path):
            offset = getattr(getattr(cause, "node", None), "lineno", 1) - 1
            places.append(Place(function.path, function.place.line + offset))
    *callers, place = places or [kernel.place]
    root = causes[-1]
    if root in located:
        message = getattr(root, "error_message", None) or type(root).__name__
    else:
        message = f"{type(root).__name__}: {root}"
    return SourceFault(message, place, callers[::-1])
