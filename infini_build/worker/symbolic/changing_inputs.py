"""Notices when Python code reads something that may be different at a later launch."""

import contextlib
import os
import sys
import traceback
from collections.abc import Callable, Container, Iterator
from types import FrameType

# The compiled modules that have the clock, random numbers, and files.
_MODULES = {"_datetime", "_io", "_random", "datetime", "io", "posix", "random", "time"}
# What these packages read decides only how they work, and not what they return.
_FRAMEWORKS = {"logging", "torch", "triton"}
_WORKER = __name__.partition(".")[0]
_TRACER = f"{_WORKER}.worker.operators."


def _is_for_user(frame: FrameType) -> bool:
    """An import is an input of the build, so what it reads does not count."""
    names = [str(each.f_globals.get("__name__")) for each, _ in traceback.walk_stack(frame)]
    if any("importlib" in name or ".importing.lean." in name for name in names):
        return False
    for name in names:
        package = name.partition(".")[0]
        # The importer watches the same functions, through wrappers.
        if package in _FRAMEWORKS or (package == _WORKER and ".importing." not in name):
            # The translator makes a heuristic's calls.
            return name.endswith((".translate", ".library"))
        if package not in {*sys.stdlib_module_names, _WORKER}:
            return True
    return False


@contextlib.contextmanager
def watching_changing_inputs(
    fixed_variables: Container[str],
    found: Callable[[str, str, bool], None],
    see: Callable[[FrameType, str], None] = lambda _frame, _event: None,
) -> Iterator[None]:
    """`found` gets a description, the variable's name if it is a variable, and whether that is set.

    `see` gets each call and each return of a Python function.
    """

    def note(frame: FrameType, event: str, function: object) -> None:
        if str(frame.f_globals.get("__name__")).startswith(_TRACER):
            return
        if event in {"call", "return"}:
            see(frame, event)
        what = variable = ""
        if event == "c_call":
            owner: object = getattr(function, "__self__", None)
            module: object = getattr(function, "__module__", None)
            kind = owner if issubclass(type(owner), type) else type(owner)
            if (module or kind.__module__) in _MODULES:
                what = f"the result of {getattr(function, '__name__', '')}()"
        elif event == "call":
            place = frame.f_globals.get("__name__"), frame.f_code.co_name
            if place == ("os", "__getitem__"):
                variable = str(frame.f_locals["key"])
            elif place == ("triton.knobs", "__get__") and frame.f_back:
                variable, frame = frame.f_locals["self"].key, frame.f_back
        if variable and variable not in fixed_variables:
            what = f"the environment variable {variable}"
        if what and _is_for_user(frame):
            found(what, variable, variable in os.environ)

    earlier = sys.getprofile()
    sys.setprofile(note)
    try:
        yield
    finally:
        sys.setprofile(earlier)


def noting_changing_inputs(
    fixed_variables: Container[str], found: list[str]
) -> contextlib.AbstractContextManager[None]:
    """`found` gets a description of each such thing that the code in this context reads."""
    return watching_changing_inputs(fixed_variables, lambda what, _name, _set: found.append(what))
