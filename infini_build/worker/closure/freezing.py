"""Writes values, and all the code and values that they refer to, as JSON for `thawing.py`.

None, a bool, an integer and a string are written directly. Any other value is a list that starts
with its kind. A value that has an identity is a node, and is referred to as ["node", number].

Only what is simple to copy can be thawed. Any other value is an obstacle, and is written as
["outside", ...], with what can be seen of it. The hash then still shows most changes of the value.

The hash is a part of the cache keys, so the form of a simple value must not change.
"""

import ast
import builtins
import collections
import contextlib
import dis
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
from types import FunctionType, MappingProxyType, ModuleType
from typing import Any, NamedTuple

from ...model.description import Frozen
from ..syntax.definitions import cells_of, codes, find_definition, parse_definition
from ..syntax.uses import Uses, assigned_names, used_names
from ..triton import objects
from ..triton.functions import inner_named_tuples, named_tuple_in

# A kernel has tens of nodes. Code that reaches this many nodes refers to a whole framework.
_MOST_NODES = 5000
_CACHED_FUNCTION = type(functools.cache(len))
_EMPTY = inspect.Parameter.empty
# These see more than the values that they are given.
_IMPURE_BUILTINS = {
    "__import__",
    "dir",
    "eval",
    "exec",
    "globals",
    "hash",
    "id",
    "input",
    "open",
    "vars",
}
# The Python code of these packages only wraps compiled code, so its text shows nothing.
_COMPILED_PACKAGES = {"numpy", "torch", __name__.partition(".")[0]}


def _name(value: object) -> str:
    named = value if inspect.isroutine(value) or inspect.isclass(value) else type(value)
    return f"{getattr(named, '__module__', None) or ''}.{getattr(named, '__name__', '')}".strip(".")


def _is_users(module: object) -> bool:
    package = str(module).partition(".")[0]
    is_standard = package in sys.stdlib_module_names and package != "__main__"
    return not (is_standard or package in _COMPILED_PACKAGES or package == "triton")


def _shared_name(value: object) -> tuple[str, str] | None:
    """Return the shared module and the dotted name that lead to exactly this object."""
    module, name = getattr(value, "__module__", ""), getattr(value, "__qualname__", "")
    # A wrapper copies the name of the function that it wraps, but keeps its own globals.
    home = value.__globals__.get("__name__") if type(value) is FunctionType else module
    is_base = module == "enum" and inspect.isclass(value)
    if not is_base and not all(map(objects.is_shared_module, (module, home))):
        return None
    found: object = sys.modules[module]
    for part in name.split("."):
        found = getattr(found, part, None)
    return (module, name) if found is value and name not in _IMPURE_BUILTINS else None


def _outer_names(function: FunctionType) -> set[str]:
    steps = (step for code in codes(function.__code__) for step in dis.get_instructions(code))
    loaded = {step.argval for step in steps if step.opname in {"LOAD_GLOBAL", "LOAD_NAME"}}
    return loaded | {*function.__code__.co_freevars}


@functools.cache
def _bare(cls: Any) -> Any:
    """Return the same enum or named tuple, with none of the user's additions."""
    if issubclass(cls, enum.Enum):
        return cls.__base__("Bare", {name: each.value for name, each in cls.__members__.items()})
    return collections.namedtuple("Bare", cls._fields)


def _is_plain(cls: Any) -> bool:
    """Whether a class is an enum or a named tuple that has only its members."""
    if issubclass(cls, enum.Enum):
        states = (name for member in cls.__members__.values() for name in vars(member))
        if cls.__base__.__module__ != "enum" or any(name[0] != "_" for name in states):
            return False
        if len(cls.__bases__) > 1 or type(cls) is not type(enum.Enum):
            return False
    elif cls.__bases__ != (tuple,) or "_fields" not in vars(cls):
        return False
    for name, member in vars(cls).items():
        function = getattr(member, "__func__", member)
        is_own = _is_users(getattr(function, "__globals__", {"__name__": "enum"})["__name__"])
        is_added = name not in vars(_bare(cls)) and (name[:2] != "__" or callable(member))
        if is_added or (is_own and name != "__new__" and "annotate" not in name):
            return False
    return True


class _Freezer:
    def __init__(self) -> None:
        self.nodes: list[object] = []
        self.files: dict[str, int] = {}
        self.strings: set[str] = set()
        self.obstacle = ""
        self.outsiders: list[str] = []
        self.functions: list[FunctionType] = []
        self.runs_python = self.has_set = False
        self.opaque: type | None = None
        # Keep the values alive, so that no other object reuses their ids.
        self._numbers: dict[int, tuple[int, object]] = {}
        self._reader = "the kernel"

    def outside(self, what: str, describe: Callable[[], object] = tuple) -> object:
        self.obstacle = self.obstacle or f"{self._reader} uses {what}"
        self.outsiders.append(what)
        package = sys.modules.get(what.partition(".")[0])
        version = str(vars(package).get("__version__")) if package else ""
        return ["outside", what, version, describe()]

    def _node(self, value: object, write: Callable[[Any], object]) -> object:
        if id(value) not in self._numbers:
            if len(self.nodes) >= _MOST_NODES:
                return self.outside(f"more than {_MOST_NODES} objects")
            number = len(self.nodes)
            self._numbers[id(value)] = number, value
            self.nodes.append(None)
            self.nodes[number] = write(value)
        return ["node", self._numbers[id(value)][0]]

    def each(self, values: Mapping[str, object]) -> dict[str, object]:
        return {name: self.value(value) for name, value in values.items()}

    def value(self, value: Any) -> object:
        kind = type(value)
        if value is None or kind in {bool, int, str}:
            return value
        if kind in {float, complex, bytes, type(...), type(NotImplemented)}:
            return ["literal", kind.__name__, value.hex() if kind is bytes else repr(value)]
        if kind is self.opaque:
            return self.outside(kind.__name__)
        if kind is tuple:
            return ["tuple", *map(self.value, value)]
        if kind in {set, frozenset}:
            return self._set(value)
        if isinstance(value, ModuleType):
            return self._module(value, Uses(whole=True))
        if name := objects.name_in_triton(value):
            return ["shared", *name]
        return self._node(value, self._object)

    def _set(self, value: Any) -> object:
        """Code can see a set's order, so a copy must have the same order in every process."""
        self.has_set = True
        items = list(value)
        kinds = {bool, int, float} if sys.flags.hash_randomization else {bool, int, float, str}
        if {*map(type, items)} <= kinds and list(type(value)(items)) == items:
            return [type(value).__name__, *map(self.value, items)]
        items.sort(key=lambda item: freeze(item).identity)
        return self.outside("a set whose copy may have another order", lambda: self.value(items))

    def _object(self, value: Any) -> object:
        kind = type(value)
        if kind is list:
            return ["list", *map(self.value, value)]
        if kind is dict:
            return ["dict", *map(self.value, value.items())]
        if kind is _CACHED_FUNCTION:
            return ["call", self.value(functools.cache), self.value(value.__wrapped__)]
        if inspect.isroutine(value) or inspect.isclass(value) or objects.is_jit_callable(value):
            return self._code(value)
        if isinstance(value, enum.Enum):
            return ["call", self.value(kind), self.value(value.value)]
        if objects.is_tritons_module(kind.__module__) or (
            isinstance(value, tuple) and _is_plain(kind)
        ):
            return self._instance(value)
        return self.outside(_name(value), lambda: self._state(value))

    def _instance(self, value: object) -> object:
        """Take an object apart as copy and pickle do."""
        try:
            reduced = value.__reduce_ex__(4)
        except Exception:
            return self.outside(_name(value), lambda: self.value(getattr(value, "__dict__", None)))
        if isinstance(reduced, str):  # A singleton, which is a global of its module.
            return self.outside(f"{type(value).__module__}.{reduced}")
        make, arguments, state, items, pairs = (*reduced, None, None, None)[:5]
        parts = make, arguments, state, tuple(items or ()), tuple(pairs or ())
        return ["instance", *map(self.value, parts)]

    def _state(self, value: Any) -> object:
        if value is os.environ:
            return None
        if isinstance(value, property | functools.cached_property):
            return self.value(value.fget if isinstance(value, property) else value.func)
        if hasattr(type(value), "tolist"):
            with contextlib.suppress(RuntimeError):
                return hashlib.sha256(repr(value.tolist()).encode()).hexdigest()
        return self.value(dict(value)) if type(value) is MappingProxyType else self._instance(value)

    def _code(self, value: Any) -> object:
        if name := _shared_name(value):
            return ["shared", *name]
        is_function = type(value) is FunctionType
        module = (
            value.__globals__.get("__name__") if is_function else getattr(value, "__module__", "")
        )
        if parts := objects.take_apart(value):
            return self._triton_function(parts)
        if is_function and _is_users(module):
            return self._python_function(value)
        if inspect.isclass(value) and _is_users(module):
            return self._class(value)
        inner = [getattr(value, name, None) for name in ("__func__", "__self__", "__wrapped__")]
        inner = [part for part in inner if not isinstance(part, ModuleType)]
        return self.outside(_name(value), lambda: self.value(tuple(inner)))

    def _class(self, cls: Any) -> object:
        if not _is_plain(cls):
            members = {n: v for n, v in vars(cls).items() if n[:2] != "__" or inspect.isfunction(v)}
            return self.outside(_name(cls), lambda: [self.value(cls.__bases__), self.each(members)])
        names = [cls.__module__, cls.__name__, cls.__qualname__]
        if issubclass(cls, tuple):
            shape = self.value((cls._fields, cls._field_defaults))
            inner = self.each(inner_named_tuples(cls))
            return ["class", "namedtuple", *names, self.value(()), shape, inner]
        members = {name: (member.value, {}) for name, member in cls.__members__.items()}
        return ["class", "enum", *names, self.value(cls.__bases__), self.value(members), {}]

    def _part(self, value: object, uses: Uses) -> object:
        """Freeze only the parts of the value that these uses need."""
        if type(value) is self.opaque:
            return self.value(value)
        if isinstance(value, ModuleType):
            return self._module(value, uses)
        only_a_name = uses.only_in_annotations and not named_tuple_in(value, {})
        if only_a_name and isinstance(value, type) and not _shared_name(value):
            return ["annotation", value.__name__]
        return self.value(value)

    def _module(self, module: ModuleType, uses: Uses) -> object:
        name = module.__name__
        if objects.is_shared_module(name) and module is sys.modules.get(name):
            return ["module", name, self._changes(module, uses), True]
        if uses.whole:
            names = [n for n in vars(module) if n[:2] != "__" and _is_users(name)]
            values = {n: v for n in names if not isinstance(v := vars(module)[n], ModuleType)}
            return self._node(
                module, lambda _: self.outside(f"{name} as a whole", lambda: self.each(values))
            )
        found = {}
        for attribute, inner in sorted(uses.attributes.items()):
            try:
                value = getattr(module, attribute)
            except AttributeError:
                continue
            except Exception as error:
                found[attribute] = self.outside(
                    f".{attribute}, which raises {type(error).__name__}"
                )
            else:
                found[attribute] = self._part(value, inner)
        return ["module", name, found, False]

    def _changes(self, module: ModuleType, uses: Uses) -> dict[str, object]:
        """The attributes that the user's code has set on a shared module."""
        self.runs_python |= not objects.is_tritons_module(module.__name__)
        changes = {}
        names = (
            dict.fromkeys(vars(module), Uses(True, only_in_annotations=False)) if uses.whole else {}
        )
        for name, inner in sorted((names | uses.attributes).items()):
            if not hasattr(module, name) or name[:2] == "__":
                continue
            value = getattr(module, name)
            is_inner = isinstance(value, ModuleType) and name in uses.attributes
            if (is_inner and self._changes(value, inner)) or not objects.is_unchanged(module, name):
                changes[name] = self._part(value, inner)
        return changes

    def _function(
        self, function: FunctionType, text: str, line: int, names: dict[str, Uses]
    ) -> dict[str, object]:
        outer, self._reader = self._reader, function.__name__
        cells = cells_of(function)
        read: dict[str, dict[str, object]] = {"globals": {}, "cells": {}}
        for name, uses in sorted(names.items()):
            if name in cells:
                read["cells"][name] = self._part(cells[name], uses)
            elif name in function.__globals__:
                read["globals"][name] = self._part(function.__globals__[name], uses)
            elif name in _IMPURE_BUILTINS or (
                name in vars(builtins) and not objects.is_unchanged(builtins, name)
            ):
                read["globals"][name] = self.value(getattr(builtins, name))
        self._reader = outer
        return {
            # In a child process of multiprocessing, the script has another name.
            "module": "__main__" if function.__module__ == "__mp_main__" else function.__module__,
            "name": function.__name__,
            "qualname": function.__qualname__,
            "file": self.files.setdefault(function.__code__.co_filename, len(self.files)),
            "line": line,
            "text": text,
            **read,
        }

    def _triton_function(self, parts: objects.JitParts) -> object:
        function = parts.function
        definition = parse_definition(parts.text)
        names = used_names([definition])
        scope = function.__globals__ | cells_of(function)
        effects = []
        if objects.is_python(parts.kind):
            effects = self._effects(definition, function)
            read = _outer_names(function) | used_names([definition.args]).keys()
            names = {name: uses for name, uses in names.items() if name in read}
        else:
            # Unlike Python, Triton reads the global of a name until the function assigns that name.
            for name in assigned_names(definition) - used_names([definition.args]).keys():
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
            "defaults": self.each(defaults),
            "annotations": self._annotations({p.name: p.annotation for p in parameters}),
            "declared": self._annotations({n: declared[n] for n in sorted(names) if n in declared}),
        }
        return ["jit", self.value(parts.kind), fields, self.each(parts.settings), *effects]

    def _annotations(self, annotations: Mapping[str, object]) -> dict[str, object]:
        """Triton reads only the name of an annotation that is not its own."""

        def frozen(value: object) -> object:
            if isinstance(value, type) or objects.is_tritons_module(type(value).__module__):
                return self._part(value, Uses(whole=True))
            return str(value)

        return {name: frozen(value) for name, value in annotations.items() if value is not _EMPTY}

    def _python_function(self, function: FunctionType) -> object:
        self.functions.append(function)
        code = function.__code__
        definition = find_definition(code)
        if definition is None:
            what = f"{function.__name__}, which has no source text"
            return self.outside(what, lambda: [code.co_code.hex(), self.value(code.co_names)])
        lines = linecache.getlines(code.co_filename)
        text = "".join(lines[definition.lineno - 1 : definition.end_lineno])
        if isinstance(definition, ast.Lambda):
            text = ast.get_source_segment("".join(lines), definition) or ""
        body = definition.body if isinstance(definition.body, list) else [definition.body]
        outer = _outer_names(function)
        names = {name: uses for name, uses in used_names(body).items() if name in outer}
        fields = self._function(function, text, definition.lineno, names)

        positional = code.co_varnames[: code.co_argcount]
        defaults = dict(zip(positional[::-1], (function.__defaults__ or ())[::-1], strict=False))
        fields["defaults"] = self.each(defaults | (function.__kwdefaults__ or {}))
        attributes = {n: v for n, v in vars(function).items() if n != "__signature__"}
        return ["function", fields, self.each(attributes), self._effects(definition, function)]

    def _effects(self, definition: ast.AST, function: FunctionType) -> list[object]:
        """Find the code that would behave differently in a copy of a Python function."""
        outer, self._reader, self.runs_python = self._reader, function.__name__, True
        found = []
        for node in ast.walk(definition):
            match node:
                case ast.Constant(str(text)):
                    self.strings.add(text)
                case ast.Global([name, *_]) | ast.Nonlocal([name, *_]):
                    found.append(self.outside(f"the shared variable {name}"))
                case ast.Attribute(_, name) if name[:2] == "__" and name != "__name__":
                    found.append(self.outside(f"the special name {name}"))
                case ast.Attribute(ast.Name(owner), name, ast.Store() | ast.Del()):
                    if isinstance(function.__globals__.get(owner), ModuleType):
                        found.append(self.outside(f"the shared variable {owner}.{name}"))
                case ast.Import() | ast.ImportFrom():
                    found += self._import(node, function, used_names([definition]))
        self._reader = outer
        return found

    def _import(
        self, node: ast.Import | ast.ImportFrom, function: FunctionType, names: dict[str, Uses]
    ) -> list[object]:
        """Run the import now, so that its module travels with the kernel."""
        imported: dict[str, object] = {}
        with contextlib.suppress(Exception):
            exec(compile(ast.Module([node], []), "", "exec"), function.__globals__, imported)
        source = "." * getattr(node, "level", 0) + (getattr(node, "module", "") or "")
        owners = [source] if source else [alias.name for alias in node.names]
        if all(map(objects.is_shared_module, owners)) and imported:
            modules = [value for value in imported.values() if isinstance(value, ModuleType)]
            modules += [sys.modules[owner] for owner in owners]
            if not any(self._changes(module, Uses(whole=True)) for module in modules):
                return []
        return [
            self.outside(
                f"an import of {owners[0]}",
                lambda: {n: self._part(v, names.get(n, Uses())) for n, v in imported.items()},
            )
        ]


class Survey(NamedTuple):
    """All that some Python code can reach, apart from its arguments."""

    state: str  # This text changes if any of those values changes.
    outsiders: list[str]  # Describes each thing that is not simple to copy.
    functions: list[FunctionType]


def survey(code: object, opaque: type | None = None) -> Survey:
    """A value of the type `opaque` is not looked into."""
    freezer = _Freezer()
    freezer.opaque = opaque
    try:
        state = json.dumps([freezer.value(code), freezer.nodes])
    except RecursionError:
        state = str(freezer.outside("objects that are nested too deeply"))
    return Survey(state, freezer.outsiders, freezer.functions)


def freeze(root: object, changes: Mapping[str, object] = MappingProxyType({})) -> Frozen:
    """`changes` are the user's patches to Triton, which a closure cannot store."""
    freezer = _Freezer()
    try:
        graph = [freezer.value(root), freezer.each(changes), freezer.nodes]
    except RecursionError:
        graph = [freezer.outside("objects that are nested too deeply"), freezer.nodes]
    obstacle = f"the import changes {min(changes)}" if changes else freezer.obstacle
    # Code that is not stored may read any environment variable that its text names.
    named = sorted(filter(str.isidentifier, freezer.strings)) if obstacle else []
    variables = {name: os.environ[name] for name in named if name in os.environ}
    identity = hashlib.sha256(json.dumps([graph, obstacle and variables]).encode()).hexdigest()
    text = "" if obstacle else json.dumps([graph[0], freezer.nodes])
    return Frozen(
        identity, text, obstacle, list(freezer.files), freezer.runs_python, freezer.has_set, named
    )
