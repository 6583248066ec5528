"""Writes values, and all the code and values that they refer to, as JSON for `thawing.py`.

None, a bool, an integer and a string are written directly. Any other value is a list that starts
with its kind. A value that has an identity is a node, and is referred to as ["node", number].

A value that cannot be stored is written as ["outside", ...], with what is known about it. Such a
closure cannot be thawed, but its hash still shows whether the values that the code reads have
changed.
"""

import ast
import builtins
import contextlib
import enum
import functools
import hashlib
import inspect
import json
import linecache
import os
import sys
import textwrap
from collections.abc import Callable, Mapping
from pathlib import PurePath
from types import FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

from ...model.description import Frozen
from ..heuristics.syntax import find_definition
from ..triton import objects
from . import closure_reads as reads
from .closure_reads import Uses
from .freezing_classes import class_parts
from .freezing_rules import IMPURE_BUILTINS, Origin, importable_name, origin

# A kernel has tens of nodes. Code that reaches this many nodes refers to a whole framework.
_MOST_NODES = 5000
_CACHED_FUNCTION = type(functools.cache(len))
_EMPTY = inspect.Parameter.empty


def _name(value: object) -> str:
    named = value if hasattr(value, "__name__") else type(value)
    return f"{getattr(named, '__module__', None) or ''}.{getattr(named, '__name__', '')}".strip(".")


def _scope(function: FunctionType) -> dict[str, object]:
    """The variables of enclosing functions."""
    found = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):  # It was never set.
            found[name] = cell.cell_contents
    return found


class _Freezer:
    def __init__(self, words: set[str]) -> None:
        self.nodes: list[object] = []
        self.files: dict[str, int] = {}
        self.modules: dict[str, ModuleType] = {}  # The modules that values were read from.
        self.words = set(words)
        self.obstacle = ""
        self._known_words = words
        self.looked_up_words = False
        # Keep the values alive, so that no other object reuses their ids.
        self._numbers: dict[int, tuple[int, object]] = {}
        self._reader = "the kernel"

    def _outside(self, what: str, *facts: object) -> object:
        self.obstacle = self.obstacle or f"{self._reader} uses {what}"
        version = getattr(sys.modules.get(what.partition(".")[0]), "__version__", None)
        return ["outside", what, str(version), *facts]

    def _node(self, value: object, write: Callable[[Any], object]) -> object:
        if id(value) not in self._numbers:
            if len(self.nodes) >= _MOST_NODES:
                return self._outside(f"more than {_MOST_NODES} objects", _name(value))
            number = len(self.nodes)
            self._numbers[id(value)] = number, value
            self.nodes.append(None)
            self.nodes[number] = write(value)
        return ["node", self._numbers[id(value)][0]]

    def _each(self, values: Mapping[str, object]) -> dict[str, object]:
        return {name: self.value(value) for name, value in values.items()}

    def value(self, value: Any) -> object:
        kind = type(value)
        if value is None or kind in {bool, int, str}:
            return value
        if kind in {float, complex, bytes, type(...), type(NotImplemented)}:
            return ["literal", kind.__name__, value.hex() if kind is bytes else repr(value)]
        if kind is tuple:
            return ["tuple", *map(self.value, value)]
        if kind in {set, frozenset}:
            # A set's order depends on addresses, so sort the items.
            items = sorted(value, key=lambda item: freeze(item).identity)
            return [kind.__name__, *map(self.value, items)]
        if isinstance(value, ModuleType):
            return self._module(value, Uses(whole=True))
        if name := objects.name_in_triton(value):
            return ["shared", *name]
        return self._node(value, self._object)

    def _object(self, value: Any) -> object:
        kind = type(value)
        if kind is list:
            return ["list", *map(self.value, value)]
        if kind is dict:
            return ["dict", *map(self.value, value.items())]
        if call := self._as_call(value):
            return ["call", *map(self.value, call)]
        is_code = inspect.isroutine(value) or inspect.isclass(value) or kind is _CACHED_FUNCTION
        if is_code or objects.is_jit_callable(value):
            return self._code(value)
        if origin(kind.__module__) is Origin.OUTSIDE:
            # Only these have the same text in every process, unlike a logger or a lock.
            stable = isinstance(value, PurePath | enum.Enum) or _name(kind) == "torch.dtype"
            data = value.tolist() if hasattr(kind, "tolist") else str(value) if stable else None
            return self._outside(_name(kind), self.value(data))
        return self._instance(value)

    @staticmethod
    def _as_call(value: Any) -> tuple[object, ...] | None:
        """Return a function and the arguments that create the value again."""
        kind = type(value)
        if isinstance(value, enum.Enum) and origin(kind.__module__) is not Origin.OUTSIDE:
            return kind, value.value
        if kind in {staticmethod, classmethod}:
            return kind, value.__func__
        if kind is property:
            return kind, value.fget, value.fset
        if kind is functools.cached_property:
            return property, value.func
        if kind is MappingProxyType:
            return dict, dict(value)
        if kind is MethodType and origin(_name(value)) is Origin.USERS:
            return functools.partial, value.__func__, value.__self__
        owner = getattr(value, "__self__", None) if inspect.isroutine(value) else None
        if owner is not None and not isinstance(owner, ModuleType):
            return getattr, owner, value.__name__
        return None

    def _code(self, value: Any) -> object:
        name = importable_name(value)
        # A wrapper copies the name of the function that it wraps, but keeps its own globals.
        home = value.__globals__.get("__name__") if type(value) is FunctionType else None
        homes = {origin(module) for module in (home, getattr(value, "__module__", None)) if module}
        if name and homes == {Origin.SHARED} and name[1] not in IMPURE_BUILTINS:
            return ["shared", *name]
        if type(value) is _CACHED_FUNCTION:
            return ["call", self.value(functools.cache), self.value(value.__wrapped__)]
        if Origin.OUTSIDE in homes:
            return self._outside(_name(value))
        if parts := objects.take_apart(value):
            return self._triton_function(parts)
        if type(value) is FunctionType:
            return self._python_function(value)
        if inspect.isclass(value) and value.__flags__ & (1 << 9):  # It was not compiled from C.
            return self._class(value)
        return self._outside(_name(value))

    def _instance(self, value: object) -> object:
        try:
            reduced = value.__reduce_ex__(4)
        except Exception:
            return self._outside(_name(type(value)))
        if isinstance(reduced, str):  # A singleton, which is a global of its module.
            module = type(value).__module__
            shared = origin(module) is Origin.SHARED
            return ["shared", module, reduced] if shared else self._outside(f"{module}.{reduced}")
        make, arguments, state, items, pairs = (*reduced, None, None, None)[:5]
        parts = make, arguments, state, tuple(items or ()), tuple(pairs or ())
        return ["instance", *map(self.value, parts)]

    def _class(self, cls: type) -> object:
        if origin(type(cls).__module__) is not Origin.SHARED:
            self._outside(f"the metaclass of {cls.__name__}")
        self.looked_up_words = True
        form, bases, shape, attributes = class_parts(cls, self._known_words)
        names = [cls.__module__, cls.__name__, cls.__qualname__]
        return ["class", form, *names, self.value(bases), self.value(shape), self._each(attributes)]

    def _attributes(self, owner: object, uses: Uses) -> dict[str, object]:
        found = {}
        for name, inner in sorted(uses.attributes.items()):
            try:
                value = getattr(owner, name)
            except AttributeError:
                continue
            except Exception as error:
                found[name] = self._outside(f".{name}, which raises {type(error).__name__}")
            else:
                found[name] = self._part(value, inner)
        return found

    def _part(self, value: object, uses: Uses) -> object:
        """Freeze only the parts of the value that these uses need."""
        if isinstance(value, ModuleType):
            return self._module(value, uses)
        cls = value if isinstance(value, type) else type(value)
        if (
            uses.only_in_annotations
            and cls is value
            and origin(cls.__module__) is not Origin.SHARED
        ):
            return ["annotation", cls.__name__]
        holds_names = all(origin(base.__module__) is Origin.USERS for base in cls.__mro__[:-1])
        if holds_names and cls is not object and not uses.whole:
            return ["namespace", self._attributes(value, uses)]
        return self.value(value)

    def _module(self, module: ModuleType, uses: Uses) -> object:
        name = module.__name__
        if origin(name) is Origin.SHARED:
            return ["module", name, self._changes(module, uses), True]
        self.modules[name] = module
        if not uses.whole:
            return ["module", name, self._attributes(module, uses), False]
        # Any of its attributes may be read, so those that the code can name are hashed.
        self.looked_up_words = True
        named = self._known_words & vars(module).keys() if origin(name) is Origin.USERS else set()
        every = Uses(attributes={word: Uses(True, {}, only_in_annotations=False) for word in named})
        return self._node(
            module, lambda _: self._outside(f"{name} as a whole", self._attributes(module, every))
        )

    def _changes(self, module: ModuleType, uses: Uses) -> dict[str, object]:
        """The attributes that the user's code has set on one of Triton's modules."""
        changes = {}
        is_tritons = objects.is_tritons_module(module.__name__)
        for name, inner in sorted(uses.attributes.items()) if is_tritons else ():
            if not hasattr(module, name):
                continue
            value = getattr(module, name)
            inside = isinstance(value, ModuleType) and self._changes(value, inner)
            if inside or not objects.is_unchanged(module, name):
                changes[name] = self._part(value, inner)
        return changes

    def _function(
        self, function: FunctionType, text: str, line: int, names: dict[str, Uses]
    ) -> dict[str, object]:
        outer, self._reader = self._reader, function.__name__
        self.words.update(reads.words(reads.parse_definition(text)))
        cells = _scope(function)
        read: dict[str, dict[str, object]] = {"globals": {}, "cells": {}}
        for name, uses in sorted(names.items()):
            if name in cells:
                read["cells"][name] = self._part(cells[name], uses)
            elif name in function.__globals__:
                read["globals"][name] = self._part(function.__globals__[name], uses)
            elif name in IMPURE_BUILTINS:
                read["globals"][name] = self.value(getattr(builtins, name))
        self._reader = outer
        return {
            "module": function.__module__,
            "name": function.__name__,
            "qualname": function.__qualname__,
            "file": self.files.setdefault(function.__code__.co_filename, len(self.files)),
            "line": line,
            "text": text,
            **read,
        }

    def _triton_function(self, parts: objects.JitParts) -> object:
        function = parts.function
        definition = reads.parse_definition(parts.text)
        names = reads.read_names([definition])
        scope = function.__globals__ | _scope(function)
        # Unlike Python, Triton reads the global of a name until the function assigns that name.
        in_header = reads.read_names([definition.args])
        for name in reads.assigned_names(definition) - in_header.keys():
            if name in parts.signature.parameters or not objects.is_readable_global(
                scope.get(name)
            ):
                names.pop(name, None)
        text = textwrap.indent(parts.text, parts.indent)
        fields = self._function(function, text, parts.line, names)

        parameters = parts.signature.parameters.values()
        defaults = {p.name: p.default for p in parameters if p.default is not _EMPTY}
        # Up to 3.2, `NAME: tl.constexpr = 1` makes a global readable.
        declared = function.__globals__.get("__annotations__", {})
        fields |= {
            "defaults": self._each(defaults),
            "annotations": self._annotations({p.name: p.annotation for p in parameters}),
            "declared": self._annotations({n: declared[n] for n in sorted(names) if n in declared}),
        }
        return ["jit", self.value(parts.kind), fields, self._each(parts.settings)]

    def _annotations(self, annotations: Mapping[str, object]) -> dict[str, object]:
        """Triton reads only the name of an annotation that is not its own."""

        def frozen(value: object) -> object:
            if isinstance(value, type) or objects.is_tritons_module(type(value).__module__):
                return self._part(value, Uses(whole=True))
            return str(value)

        return {name: frozen(value) for name, value in annotations.items() if value is not _EMPTY}

    def _python_function(self, function: FunctionType) -> object:
        code = function.__code__
        definition = find_definition(code)
        if definition is None:
            what = f"{function.__name__}, which has no source text"
            return self._outside(what, code.co_code.hex(), self.value(code.co_names))
        lines = linecache.getlines(code.co_filename)
        text = "".join(lines[definition.lineno - 1 : definition.end_lineno])
        body: list[ast.AST] = (
            [definition.body] if isinstance(definition, ast.Lambda) else [*definition.body]
        )
        if isinstance(definition, ast.Lambda):
            text = ast.get_source_segment("".join(lines), definition) or ""
        outside = {*reads.global_names(code), *code.co_freevars}
        everything = reads.read_names(body)
        names = {name: uses for name, uses in everything.items() if name in outside}
        if "__class__" in code.co_freevars:  # super() reads it.
            names["__class__"] = Uses(True, {}, only_in_annotations=False)
        fields = self._function(function, text, definition.lineno, names)

        positional = code.co_varnames[: code.co_argcount]
        defaults = dict(zip(positional[::-1], (function.__defaults__ or ())[::-1], strict=False))
        fields["defaults"] = self._each(defaults | (function.__kwdefaults__ or {}))
        attributes = {n: v for n, v in vars(function).items() if n != "__signature__"}
        outer, self._reader = self._reader, function.__name__
        effects = [self._effect(node, function, everything) for node in ast.walk(definition)]
        self._reader = outer
        return ["function", fields, self._each(attributes), list(filter(None, effects))]

    def _effect(self, node: ast.AST, function: FunctionType, names: dict[str, Uses]) -> object:
        """Detect code that would behave differently in a copy of the function."""
        if isinstance(node, ast.Global | ast.Nonlocal):
            return self._outside(f"the shared variable {node.names[0]}")
        if isinstance(node, ast.Attribute) and node.attr[:2] == "__" != node.attr[-2:]:
            return self._outside(f"the private name {node.attr}")
        if not isinstance(node, ast.Import | ast.ImportFrom):
            return None
        relative = (
            "." * node.level + (node.module or "") if isinstance(node, ast.ImportFrom) else ""
        )
        modules = [relative] if relative else [alias.name for alias in node.names]
        if all(origin(module) is Origin.SHARED for module in modules):
            return None
        imported: dict[str, object] = {}
        with contextlib.suppress(Exception):
            statement = compile(ast.Module([node], []), "", "exec")
            exec(statement, function.__globals__, imported)
        values = {n: self._part(value, names.get(n, Uses())) for n, value in imported.items()}
        return self._outside(f"an import of {modules[0]}", values)


def _files_digest(paths: list[str]) -> str:
    texts = ("".join(linecache.getlines(path)) for path in paths)
    return hashlib.sha256("\0".join(texts).encode(errors="replace")).hexdigest()


def freeze(root: object, changes: Mapping[str, object] = MappingProxyType({})) -> Frozen:
    """`changes` are the user's patches to Triton, which a closure cannot store."""
    words: set[str] = set()
    while True:
        freezer = _Freezer(words)
        try:
            graph = [freezer.value(root), freezer._each(changes), freezer.nodes]
        except RecursionError:
            graph = [freezer._outside("objects that are nested too deeply"), freezer.nodes]
        # A method that a function names may name more methods, so repeat until no name is new.
        if freezer.words == words or not freezer.looked_up_words:
            break
        words = freezer.words
    obstacle = f"the import changes {min(changes)}" if changes else freezer.obstacle
    # Code that is not stored may read any environment variable that its text names.
    variables = {name: os.environ[name] for name in sorted(freezer.words & os.environ.keys())}
    identity = hashlib.sha256(json.dumps([graph, obstacle and variables]).encode()).hexdigest()
    text = "" if obstacle else json.dumps([graph[0], freezer.nodes])
    read = (vars(module).get("__file__") for module in freezer.modules.values())
    paths = [*freezer.files, *filter(None, read)]
    return Frozen(identity, text, obstacle, _files_digest(paths), list(freezer.files))
