"""One run of the traced function. It takes one side of each branch, and notes its steps."""

import ast
import contextlib
import functools
import linecache
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from types import FrameType
from typing import Any, NoReturn

from ....model.operator import NOWHERE, Block, Expression, Place, Step, names_in
from ...importing.modules.failures import at
from ...importing.modules.sources import is_plumbing, package_of, stack
from .algebra import head
from .facts import Facts

_MOST_BRANCHES = 128
LIMIT_IT = 'Give that size a fixed value in ARGUMENTS, or a small range in WHERE, such as "N <= 8".'


class Refusal(BaseException):
    """The function does something that an operator cannot repeat. `except Exception` misses it."""


class Undecided(BaseException):
    """Code that may not branch has reached a condition that is not known."""


class RealError(Exception):
    """Python raises an exception here too. Each subclass has the class of the real exception."""


class TensorError(RealError, RuntimeError): ...


class PlaceError(RealError, IndexError): ...


class NumberError(RealError, ValueError): ...


class KindError(RealError, TypeError): ...


class DivisionError(RealError, ZeroDivisionError): ...


@contextlib.contextmanager
def unwatched() -> Iterator[None]:
    """The trace watches every call, which is slow. No code of the user's may run in here."""
    profile, trace = sys.getprofile(), sys.gettrace()
    sys.setprofile(None)
    sys.settrace(None)
    try:
        yield
    finally:
        sys.settrace(trace)
        sys.setprofile(profile)


def is_users(frame: FrameType) -> bool:
    is_file = frame.f_code.co_filename.startswith("/")
    return is_file and not is_plumbing(frame) and package_of(frame) not in {"torch", "triton"}


def place_of(frame: FrameType, line: int | None) -> Place:
    path = frame.f_code.co_filename
    return Place(path, line or 1, linecache.getline(path, line or 1).strip())


def here() -> Place:
    return next((place_of(f, f.f_lineno) for f in stack() if is_users(f)), NOWHERE)


@functools.cache
def is_logging(place: Place) -> bool:
    """Whether the line is a part of a statement that only prints or logs."""
    calls = (
        node.value
        for node in ast.walk(ast.parse("".join(linecache.getlines(place.path))))
        if isinstance(node, ast.Expr) and node.lineno <= place.line <= (node.end_lineno or 0)
    )
    names = r"print|.+\.(debug|info|warn|warning|error|critical|log)(_once)?"
    return any(isinstance(c, ast.Call) and re.fullmatch(names, ast.unparse(c.func)) for c in calls)


def message_at(place: Place, message: str) -> str:
    cause, _, fix = message.partition("\n")
    located = at(place.path, place.line, cause) if place.path else cause
    return f"{located}\n  {fix.strip()}" if fix else located


class Path:
    """Until it has used up `choices`, a path repeats the branches of an earlier path."""

    current: "Path"

    def __init__(self, choices: Sequence[bool]) -> None:
        self._given = choices
        self.choices: list[bool] = []
        self.facts = Facts()
        self.steps: Block = []
        self.refusal = ""
        self.may_branch = True
        # In a heuristic, a comparison gives a value and needs no branch.
        self.defers_comparisons = False
        # The numbers that became text, with the refusal that applies if no error has that text.
        self.texts: list[tuple[Expression, str]] = []
        self._counts = {"#": 0, "?": 0}
        Path.current = self

    def new_name(self, prefix: str) -> str:
        self._counts[prefix] += 1
        return f"{prefix}{self._counts[prefix] - 1}"

    def add(self, kind: str, *operands: Any) -> None:
        self.steps.append(Step(kind, here(), operands))

    def decide(self, condition: Expression) -> bool:
        condition = self.facts.simplified(condition)
        if isinstance(condition, bool):
            return condition
        if not self.may_branch:
            raise Undecided
        names = list(names_in(condition))
        if any(name[0] == "." for name in names):
            refuse(
                "this grid function branches on a value of the autotuner's config.\n"
                "Compute the grid with arithmetic, min and max."
            )
        if any(name[0] == "#" for name in names):
            refuse("this line depends on the address of a temporary tensor.")
        if len(self.choices) == _MOST_BRANCHES:
            refuse(f"one call has more than {_MOST_BRANCHES} branches on sizes here.\n{LIMIT_IT}")
        negated = head(condition) == "not"
        positive = condition[1] if negated else condition
        # Most calls have sizes that are large and not special, so that side comes first.
        choice = len(self.choices) < len(self._given) and self._given[len(self.choices)]
        self.choices.append(choice)
        self.add("if", positive, choice)
        self.facts.assume(positive, choice)
        return choice != negated

    def without_branches(self, work: Callable[[], Any]) -> Any:
        """Return None if the work would need a branch."""
        before, self.may_branch = self.may_branch, False
        try:
            return work()
        except Undecided:
            return None
        finally:
            self.may_branch = before


def refuse(message: str) -> NoReturn:
    path = Path.current
    path.refusal = path.refusal or message_at(here(), message)
    raise Refusal


def check_owner(owner: Path, what: str) -> None:
    if owner is not Path.current:
        refuse(
            f"this line uses {what} that an earlier call has stored. An operator keeps no state "
            "between calls.\nPass it as an argument, or name this function in EXTERNAL."
        )
