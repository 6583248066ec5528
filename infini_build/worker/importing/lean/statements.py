"""The lean import: it runs every statement that can run, and continues after one that cannot."""

import ast
import builtins
import collections
import contextlib
import logging
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any, NamedTuple, NoReturn

from ....model.failures import KernelError
from ....model.job import Source
from ....model.variables import compiler_variables
from ....platforms.common.card import Card
from ...syntax.guards import HOOK, guard_placeholders, guard_statements
from ...triton.watching import before_launches
from ..modules.failures import at, explain_import, explain_question, users_line
from ..modules.reads import before_each_call
from ..modules.sources import caller, is_installed, package_of, stack
from .placeholders import USES, Cause, Placeholder, PlaceholderError, fail, known
from .scripts import FileGuard, only_defines
from .spoiling import Spoiler


class Lessons(NamedTuple):
    """What a lean import found out too late. The import must then start again with this."""

    packages: frozenset[str]  # The installed packages whose full import fails.
    # The missing modules that some code cannot do without, with the failure of that code.
    required: dict[str, Cause]


@dataclass
class _Module:
    tree: ast.Module
    is_projects: bool
    has_ended: bool  # From now on, only the statements that define something run.
    statements: list[ast.stmt] = field(default_factory=list)


def _catchers(node: ast.AST, line: int, outer: list[ast.expr | None]) -> list[ast.expr | None]:
    """Return the classes that the code around a line catches. None means any class."""
    for name in ("body", "handlers", "orelse", "finalbody", "cases"):
        for child in reversed(getattr(node, name, ())):
            if isinstance(child, ast.match_case) or child.lineno <= line <= child.end_lineno:
                if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                    outer = []
                elif type(node) is ast.Try and name == "body":
                    outer = [*outer, *(handler.type for handler in node.handlers)]
                elif isinstance(node, ast.With):
                    calls = [item.context_expr for item in node.items]
                    outer = outer + [
                        kind
                        for call in calls
                        if isinstance(call, ast.Call)
                        and ast.unparse(call.func).endswith("suppress")
                        for kind in call.args
                    ]
                return _catchers(child, line, outer)
    return outer


def _catches(kind: ast.expr | None, frame: FrameType, error: BaseException) -> bool:
    with contextlib.suppress(Exception):
        code = compile(ast.Expression(kind), "", "eval") if kind else "BaseException"
        return isinstance(error, eval(code, frame.f_globals, frame.f_locals))
    return False


class LeanImport:
    """The rewritten code calls this object's public methods. See syntax/guards.py."""

    known = staticmethod(known)

    def __init__(self, lessons: Lessons, card: Card, project: list[str], *, no_work: bool) -> None:
        """With `no_work`, the project's modules only define things."""
        self.lessons = lessons._replace(required=dict(lessons.required))
        self.must_restart = False
        self.has_skipped = False
        self._card, self._no_work = card, no_work
        self._modules: dict[str, _Module] = {}
        self._scopes: dict[int, dict[str, Any]] = {}
        self._running: list[tuple[_Module, ast.stmt, dict[str, Any], int]] = []
        self._sought: collections.Counter[str] = collections.Counter()
        self._unknown_variables: dict[str, Cause] = {}
        self._unknown_modules: dict[str, Cause] = {}
        self._files = FileGuard(project, self._refuse)
        # Packages warn of each missing dependency, often with a traceback. Here that is expected.
        logging.disable(logging.WARNING)
        setattr(builtins, HOOK, self)
        sys.meta_path.append(self)
        before_launches(self._launch)
        before_each_call(type(os.environ), "__getitem__", self._read_variable)

    def run(self, source: Source, module: ModuleType) -> None:
        if module.__name__ in self._unknown_modules:
            fail(self._unknown_modules[module.__name__])
        tree = guard_placeholders(ast.parse(source.text, source.path), source.text)
        is_projects = not is_installed(Path(source.path))
        lean = self._modules[source.path] = _Module(
            tree, is_projects, is_projects and self._no_work
        )
        guard_statements(tree.body, lean.statements)
        self._scopes[id(vars(module))] = vars(module)
        exec(compile(tree, source.path, "exec", dont_inherit=True), vars(module))

    def finish(self) -> None:
        self._files.active = False
        logging.disable(logging.NOTSET)
        for name, cause in self._unknown_variables.items():
            if compiler_variables({name: ""}):
                raise cause.refusal()

    # One top-level statement.

    def __enter__(self) -> None:
        pass

    def begin(self, index: int) -> None:
        frame = sys._getframe(1)
        module = self._modules[frame.f_code.co_filename]
        statement = module.statements[index]
        self._running.append((module, statement, frame.f_globals, len(USES)))
        defines = isinstance(statement, ast.FunctionDef | ast.ClassDef) and not self._no_work
        if module.has_ended and not (defines or only_defines(statement, frame.f_globals)):
            self.has_skipped = True
            self._refuse("may be a part of the script's work")

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> bool:
        module, statement, scope, earlier = self._running.pop()
        if self._card.unanswered:  # The statement may have caught the error, and guessed.
            cause = Cause(KernelError(explain_question(self._card.unanswered[0])))
            self._card.unanswered.clear()
        elif error and not isinstance(error, PlaceholderError) and self._is_caught(error):
            return False
        elif len(USES) > earlier:
            cause = USES[earlier]
        elif error:
            cause = Cause(explain_import(error))
        else:
            return False
        spoiler = Spoiler(self._scopes, Placeholder(cause))
        spoiler.spoil(statement, scope)
        del USES[earlier:]
        self._unknown_variables |= dict.fromkeys(spoiler.variables, cause)
        self._unknown_modules |= dict.fromkeys(spoiler.modules, cause)
        # With no card, a script often fails just before its launch.
        is_call = isinstance(statement, ast.Expr | ast.Assign | ast.For | ast.While | ast.With)
        module.has_ended |= module.is_projects and is_call and spoiler.reaches_kernel
        return True

    def _is_caught(self, error: BaseException) -> bool:
        frames = [frame for frame in stack() if frame.f_code.co_filename in self._modules]
        return any(
            _catches(kind, frame, error)
            for frame in frames
            for kind in _catchers(self._modules[frame.f_code.co_filename].tree, frame.f_lineno, [])
        )

    def _refuse(self, why: str) -> NoReturn:
        place = users_line(reversed([(frame, frame.f_lineno) for frame in stack()])) or ("", 0)
        message = at(*place, f"a lean import does not run this line, because it {why}.")
        fix = "Move the kernel and its values to a module that does no work, or use IMPORT full."
        USES.append(Cause(KernelError(f"{message}\n  {fix}")))
        raise PlaceholderError

    def _launch(self) -> None:
        if self._running:
            self._running[-1][0].has_ended = True
            self._refuse("launches a kernel")

    def _read_variable(self, _: object, name: str) -> None:
        # We and Triton copy the whole environment. `finish` checks what can change the code.
        if (
            name in self._unknown_variables
            and (reader := caller())
            and package_of(reader) != "triton"
        ):
            fail(self._unknown_variables[name])

    @staticmethod
    def all_known(*values: object) -> bool:
        return Placeholder not in map(type, values)

    # Missing modules.

    def failed_import(self, name: str, binds_package: bool) -> object:
        """Return the value for a name whose import has just failed."""
        error = sys.exc_info()[1]
        if not isinstance(error, Exception) or self._is_caught(error):
            raise  # noqa: PLE0704 - The caller is an exception handler.
        top, missing = name.partition(".")[0], str(getattr(error, "name", None))
        cause = Cause(explain_import(error))
        if isinstance(error, ModuleNotFoundError) and missing == top:
            if self.lessons.required.get(top) in USES[-1:]:
                USES.pop()
            else:
                self.lessons.required[top] = cause
                self.must_restart |= self._sought[top] > 1
        elif top and top not in {*sys.modules, *sys.stdlib_module_names, *self.lessons.packages}:
            self.lessons = self.lessons._replace(packages=self.lessons.packages | {top})
            self.must_restart = True
        return sys.modules[top] if binds_package and top in sys.modules else Placeholder(cause)

    def find_spec(
        self, name: str, path: Sequence[str] | None, _: ModuleType | None = None
    ) -> ModuleSpec | None:
        """Python asks this finder last, so the module is missing."""
        asker = caller()
        if path is not None or not asker or id(asker.f_globals) not in self._scopes:
            return None
        # PyTorch requires setuptools, which has copies of some small packages.
        if name != "setuptools" and (setuptools := PathFinder.find_spec("setuptools")):
            places = [f"{place}/_vendor" for place in setuptools.submodule_search_locations or ()]
            if spec := PathFinder.find_spec(name, places):
                return spec
        self._sought[name] += 1
        # Python's answer is that of a machine that has this module. So the module's absence must
        # not decide anything.
        if name in self.lessons.required:
            USES.append(self.lessons.required[name])
        return None
