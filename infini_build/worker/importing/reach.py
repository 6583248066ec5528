"""Creates the globals that a kernel can read, in a lean import.

Triton looks them up without running any code, so they must already exist.
"""

import ast
import contextlib
import functools
import inspect
from collections.abc import Callable, Iterable
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from ..triton.functions import is_jit_function
from .schedule import UnloadableError
from .statements import ITEM, Path, Text, path_of


def _is_tritons(kind: type) -> bool:
    return any(str(base.__module__).partition(".")[0] == "triton" for base in kind.__mro__)


def _names(code: CodeType) -> set[str]:
    inner = (_names(each) for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*inner)


class Reach:
    def __init__(
        self,
        text_of: Callable[[str], Text | None],
        read_global: Callable[[str, str], object],
    ) -> None:
        self._text_of = text_of  # None for a module that is not lean.
        self._read_global = read_global
        self._seen: dict[tuple[int, bool], object] = {}
        # The names in the functions seen so far. No other member of a class can be called.
        self._words: set[str] = set()
        self._members: list[tuple[str, object]] = []
        # Each key is a Python function's location, and the global that the function reads.
        self.missing: dict[tuple[str, str], UnloadableError] = {}

    def load(self, value: object) -> None:
        """Raise UnloadableError if a Triton function reads a global that cannot be created.

        A Python function gets that error only if it runs and really reads the global.
        """
        self._load(value)
        while named := [pair for pair in self._members if self._may_be_used(pair[0])]:
            self._members = [pair for pair in self._members if not self._may_be_used(pair[0])]
            for _, member in named:
                self._load(member)

    def _may_be_used(self, member: str) -> bool:
        return member in self._words or member.startswith("__")

    def _load(self, value: Any, *, compiled: bool = False) -> None:
        if (id(value), compiled) in self._seen:
            return
        self._seen[id(value), compiled] = value
        if type(value) is FunctionType:
            self._load_function(value, compiled=compiled)
            return
        for part in self._parts(value):
            self._load(part, compiled=is_jit_function(value) and type(part) is FunctionType)

    def _parts(self, value: Any) -> Iterable[object]:
        kind = type(value)
        if issubclass(kind, dict):
            return () if "__builtins__" in value else list(value.values())
        if issubclass(kind, list | tuple | set | frozenset):
            return list(value)
        if kind is functools.partial:
            return [value.func, value.args, value.keywords]
        if kind in {MethodType, staticmethod, classmethod}:
            return [value.__func__, getattr(value, "__self__", None)]
        if kind is property:
            return [value.fget]
        if issubclass(kind, ModuleType):
            return ()
        is_class = issubclass(kind, type)
        own = dict(vars(value)) if inspect.getattr_static(value, "__dict__", None) else {}
        if not is_class and _is_tritons(kind):
            return own.values()
        bases = [b for b in (value if is_class else kind).__mro__ if self._text_of(b.__module__)]
        members = [*own.items(), *(pair for base in bases for pair in vars(base).items())]
        self._members += members if bases else ()
        # Follow the function that the value wraps, and the members that Triton can compile.
        return [v for name, v in members if name in {"fn", "__wrapped__"} or _is_tritons(type(v))]

    def _load_function(self, function: FunctionType, *, compiled: bool) -> None:
        code, values = function.__code__, function.__globals__
        nodes: list[ast.AST] = []
        if text := self._text_of(values.get("__name__", "")):
            # Use the source text, because bytecode does not keep the annotations of local
            # variables.
            nodes = [n for found in text.functions_at(code.co_firstlineno) for n in ast.walk(found)]
            self._words |= _names(code)
            local = {*code.co_varnames, *code.co_cellvars, *code.co_freevars}
            paths = {path for path in map(path_of, nodes) if path and path[0] not in local}
        else:
            paths = {(name,) for name in code.co_names} if compiled else set()
        for path in sorted(paths):
            try:
                self._load_path(values, path)
            except UnloadableError as error:
                if compiled:
                    raise
                self.missing[f"{code.co_filename}:{code.co_firstlineno}", path[0]] = error
        for node in nodes:
            if text and isinstance(node, ast.ImportFrom):
                self._load_imported(".".join(text.imported(node)[:-1]), node)
        for cell in function.__closure__ or ():
            with contextlib.suppress(ValueError):  # An empty cell.
                self._load(cell.cell_contents)
        for more in (function.__defaults__, function.__kwdefaults__, vars(function)):
            self._load(more)

    def _load_imported(self, module: str, node: ast.ImportFrom) -> None:
        for alias in node.names if self._text_of(module) else ():
            with contextlib.suppress(UnloadableError):  # The function may handle this failure.
                self._load(self._read_global(module, alias.name))

    def _load_path(self, values: dict[str, Any], path: Path) -> None:
        if self._text_of(module := values.get("__name__", "")):
            self._read_global(module, path[0])
        self._load(value := values.get(path[0]))
        for name in path[1:]:
            if name == ITEM:
                break
            if type(value) is ModuleType and self._text_of(value.__name__):
                value = getattr(value, name, None)
            else:
                value = inspect.getattr_static(value, name, None)
            self._load(value)
