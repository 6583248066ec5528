"""Runs the statements that determine a global when it is first read, in Python's own order.

Each statement has a position, which is where a full import would run it. A global that has been
read is *wanted*, and every statement that binds or changes it is then *pending*. Before a statement
runs, the pending statements with earlier positions run. So each statement sees the values that it
would see in a full import.
"""

import __future__

import ast
import logging
import sys
import types
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from .effects import Kind
from .statements import Definition, Statement, Text, evaluated, mentioned_names

Position = tuple[int, ...]
_LAST = sys.maxsize
_ANNOTATIONS = __future__.annotations.compiler_flag
_UNCHANGING = (int, float, str, bytes, type(None), types.FunctionType, type)


class UnloadableError(BaseException):
    """A needed statement failed. A full import would have stopped there.

    This is a BaseException. Otherwise, the code that happened to read the global could catch it and
    continue with a different value.
    """

    def __init__(self, cause: BaseException) -> None:
        super().__init__(f"{type(cause).__name__}: {cause}")
        self.cause = cause


@dataclass(eq=False)
class Module:
    name: str
    text: Text
    values: dict[str, Any]
    position: Position = ()
    steps: list["Step"] = field(default_factory=list)
    wanted: set[str] = field(default_factory=set)
    # The globals that a failed statement should have bound.
    broken: dict[str, UnloadableError] = field(default_factory=dict)
    active: bool = False


@dataclass(eq=False)
class Step:
    """A statement, or some other work that is done in its place."""

    module: Module
    statement: Statement
    work: Callable[[], object] | None = None
    changes: list[tuple[Module, str, Kind]] = field(default_factory=list)
    reads: list[tuple[Module, str]] = field(default_factory=list)
    started: bool = False
    result: bool = False  # The result, if the statement is the test of an `if`.
    error: UnloadableError | None = None

    @property
    def position(self) -> Position:
        # A statement comes after the modules that it imports.
        return (*self.module.position, self.statement.index, _LAST)

    @property
    def binds(self) -> set[str]:
        return set() if self.work else self.statement.binds - {"*"}


def can_change(value: object, kind: Kind) -> bool:
    if kind is Kind.CHANGES:
        return True
    if issubclass(type(value), types.ModuleType | logging.Logger):
        return False
    if type(value) is tuple:
        return any(can_change(item, kind) for item in value)
    return kind is Kind.CALLS_METHOD or not issubclass(type(value), _UNCHANGING)


class Schedule:
    def __init__(self, want_for: Callable[[Step], None], tidy: Callable[[], None]) -> None:
        self._want_for = want_for
        self._tidy = tidy
        self.modules: dict[str, Module] = {}
        self.running: list[Step] = []
        self.done: list[Step] = []
        # For each step, the globals that it is pending for. None means that it must run in any
        # case.
        self._pending: dict[Step, list[tuple[Module, str, Kind]] | None] = {}
        self._reads: dict[Statement, set[str]] = {}

    @property
    def now(self) -> Position:
        return self.running[-1].position if self.running else (_LAST,)

    def add(self, step: Step, reason: tuple[Module, str, Kind] | None = None) -> None:
        if step.started:
            return
        if reason is None:
            self._pending[step] = None
        elif (reasons := self._pending.setdefault(step, [])) is not None:
            reasons.append(reason)

    def is_ahead(self, step: Step) -> bool:
        """Whether an earlier statement of its module has yet to finish."""
        index = step.statement.index
        return any(s.module is step.module and s.statement.index < index for s in self.running)

    def catch_up(self) -> None:
        while due := [s for s in self._pending if s.position < self.now and not self.is_ahead(s)]:
            step = min(due, key=lambda step: step.position)
            reasons = self._pending.pop(step)
            if reasons is None or any(can_change(m.values.get(n), kind) for m, n, kind in reasons):
                self.run(step)

    def run(self, step: Step) -> None:
        """A failure is stored, and raised when code reads a global that the statement sets."""
        tests = (step.module.steps[test.index] for test, _ in step.statement.conditions)
        if step.started or any(test in self.running for test in tests):
            return
        step.started = True
        self._pending.pop(step, None)
        self.running.append(step)
        try:
            if self._is_reached(step):
                self._prepare(step)
                step.result = bool(step.work() if step.work else self._execute(step))
                self.done.append(step)
                for name in step.binds:
                    step.module.broken.pop(name, None)
        except UnloadableError as error:
            step.error = error
        except (Exception, SystemExit) as error:
            step.error = UnloadableError(error)
        finally:
            self.running.pop()
            self._tidy()
        for name in step.binds if step.error else ():
            step.module.values.pop(name, None)
            step.module.broken[name] = step.error  # type: ignore[assignment]

    def _is_reached(self, step: Step) -> bool:
        for test, result in step.statement.conditions:
            self.run(tested := step.module.steps[test.index])
            if tested.error:
                raise tested.error
            if tested.result != result:
                return False
        return True

    def _prepare(self, step: Step) -> None:
        module, node = step.module, step.statement.node
        self._want_for(step)
        self.catch_up()
        written = [(module, name) for name in sorted(step.binds)]
        written += [(owner, name) for owner, name, _ in step.changes]
        if not isinstance(node, ast.Import):
            for owner, name in dict.fromkeys(written):
                if name in owner.values and (name in step.binds or self._holds_data(owner, name)):
                    self._run_readers(step, owner, name)

    def _holds_data(self, owner: Module, name: str) -> bool:
        return not issubclass(type(owner.values[name]), types.ModuleType | logging.Logger)

    def _run_readers(self, step: Step, owner: Module, name: str) -> None:
        """Run earlier statements that read the value, because this step is about to change it."""
        # If a module changes its own global, only that module and the modules that it imports can
        # read the global earlier.
        within = owner.position if owner is step.module else ()
        modules = [
            m for m in self.modules.values() if m.active and m.position[: len(within)] == within
        ]
        earlier = [
            other
            for module in modules
            for other in module.steps
            if not other.started
            and (other.position < step.position or module is owner is not step.module)
            and (other.binds or other.changes or isinstance(other.statement.node, ast.expr))
            and name in self._names_read(other)
        ]
        for other in sorted(earlier, key=lambda other: other.position):
            if not self.is_ahead(other):
                self.run(other)

    def _names_read(self, step: Step) -> set[str]:
        """Return the names that are read by the statement, or by functions that it may call.

        Only functions of the same module count.
        """
        if step.statement not in self._reads:
            names = mentioned_names(evaluated(step.statement.node))
            queue = list(names)
            for name in queue:
                for binder in step.module.text.binders.get(name, ()):
                    inner = mentioned_names(ast.walk(binder.node)) - names
                    names |= inner
                    queue += inner
            self._reads[step.statement] = names
        return self._reads[step.statement]

    def _execute(self, step: Step) -> object:
        node, module = step.statement.node, step.module
        flags = _ANNOTATIONS if "annotations" in module.text.futures else 0
        if isinstance(node, ast.expr):
            code = compile(ast.Expression(node), module.text.path, "eval", flags, dont_inherit=True)
            return eval(code, module.values)
        try:
            execute(module, [node], flags)
        except UnloadableError:
            # Perhaps only an annotation needs what is missing.
            if flags or not isinstance(node, Definition | ast.AnnAssign):
                raise
            execute(module, [node], _ANNOTATIONS)
        return None


def execute(module: Module, nodes: Iterable[ast.stmt], flags: int = 0) -> None:
    tree = ast.Module(list(nodes), [])
    exec(compile(tree, module.text.path, "exec", flags, dont_inherit=True), module.values)
