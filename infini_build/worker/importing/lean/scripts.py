"""Keeps a lean import from doing a script's work, or harming the script's files."""

import ast
import builtins
import functools
import inspect
import os
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from ...simulated_card.listing_program import is_listing_program
from ...syntax.uses import chain
from ...triton.import_hook import after_import
from ..modules.reads import is_writing
from ..modules.sources import is_installed, is_plumbing, stack

# A call into these modules only makes a value.
_PLAIN_MODULES = {
    "abc", "builtins", "collections", "dataclasses", "enum", "functools", "itertools", "math",
    "operator", "triton", "typing",
}  # fmt: skip
_WORKING_BUILTINS = {"__import__", "eval", "exec", "input", "open", "print"}
# For each audit event that changes files: the positions of the paths among its arguments.
_CHANGES = {
    "os.remove": [0], "os.rmdir": [0], "os.truncate": [0], "os.rename": [0, 1], "os.mkdir": [0],
    "os.chmod": [0], "os.utime": [0], "os.link": [1], "os.symlink": [1], "shutil.rmtree": [0],
    "sqlite3.connect": [0],
}  # fmt: skip
_STARTS = {"os.exec": 1, "os.posix_spawn": 1, "os.system": 0, "subprocess.Popen": 1}
# These functions write from compiled code, which raises no audit event. The path is an argument.
_SAVERS = {"torch": "save", "safetensors": "serialize_file", "h5py": "File"}


def _evaluated(node: ast.AST) -> Iterator[ast.AST]:
    """Yield the nodes that run now. The statements under a top-level `if` are judged later."""
    yield node
    deferred = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda)
    for name, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and not (deferred and name == "body"):
                yield from _evaluated(child)


def _is_plain(callee: ast.AST, scope: Mapping[str, object]) -> bool:
    if isinstance(callee, ast.Call):  # Such as @triton.autotune(...), which is judged by itself.
        return True
    first, *attributes = chain(callee) or [""]
    value = scope.get(first, None if first in _WORKING_BUILTINS else vars(builtins).get(first))
    for name in attributes:
        value = inspect.getattr_static(value, name, None)
    owner = getattr(value, "__objclass__", value)
    module = str(getattr(owner, "__module__", None))
    return module.partition(".")[0] in {*_PLAIN_MODULES, __name__.partition(".")[0]}


def only_defines(statement: ast.stmt, scope: Mapping[str, object]) -> bool:
    """Whether a statement only imports, defines, or computes with Triton and simple arithmetic."""
    for node in _evaluated(statement.test if isinstance(statement, ast.If) else statement):
        callees = [*getattr(node, "decorator_list", ()), *getattr(node, "bases", ())]
        callees += [node.func] if isinstance(node, ast.Call) else []
        if isinstance(node, ast.While) or not all(_is_plain(each, scope) for each in callees):
            return False
    return True


class FileGuard:
    """Refuses what a statement of the project's own code would do to the user's files.

    Such a statement may create a file outside the project, and may change what it has created.
    """

    def __init__(self, project: list[str], refuse: Callable[[str], NoReturn]) -> None:
        self.active = True
        self._project, self._refuse = [Path(place).resolve() for place in project], refuse
        self._own = {Path(tempfile.gettempdir()).resolve(), Path("/dev")}
        self._unwritten: set[Path] = set()
        sys.addaudithook(self._audit)
        for module, name in _SAVERS.items():
            after_import(module, functools.partial(self._watch_saver, name))

    def _watch_saver(self, name: str, module: ModuleType) -> None:
        def watched(*given: object, **named: object) -> object:
            if name != "File" or {*given[1:2], named.get("mode")} - {"r", None}:
                for value in [*given, *named.values()]:
                    if isinstance(value, str | os.PathLike):
                        sys.audit("os.truncate", value, 0)
                        break
            return real(*given, **named)

        real: Any = vars(module).get(name)
        if real:
            vars(module)[name] = functools.wraps(real, updated=())(watched)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not self.active or not (event == "open" or event in _CHANGES or event in _STARTS):
            return
        frames = [frame for frame in stack() if not is_plumbing(frame)]
        statement = next((frame for frame in frames if frame.f_code.co_name == "<module>"), None)
        if statement is None or is_installed(Path(statement.f_code.co_filename)):
            return
        if event in _STARTS:
            is_direct = not is_installed(Path(frames[0].f_code.co_filename))
            if is_direct and not is_listing_program(arguments[_STARTS[event]]):
                self._refuse("would start a program, which may change files")
            return
        changes = event != "open" or is_writing(arguments[2])
        for name in (arguments[index] for index in _CHANGES.get(event, [0])):
            if not isinstance(name, int) and name != ":memory:":
                self._check(event, Path(os.fsdecode(name)), changes=changes)

    def _check(self, event: str, name: Path, *, changes: bool) -> None:
        path = name.resolve()
        if path in self._unwritten:
            self._refuse(f"needs {path}, which an earlier line would have changed")
        if not changes or not self._own.isdisjoint([path, *path.parents]):
            return
        if event == "os.mkdir" and path.exists():
            return
        if path.exists() or any(map(path.is_relative_to, self._project)):
            self._unwritten.add(path)
            self._refuse(f"would change {path}")
        self._own.add(path)
