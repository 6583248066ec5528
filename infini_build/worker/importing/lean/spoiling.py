"""Replaces, by a placeholder, everything that a failed statement may have changed.

The statement may have run any function that it can reach, and changed any mutable value that those
functions can reach. A value is replaced wherever it is stored, so no alias keeps it.

An installed package's code can reach nearly all of that package. So there, a value counts only if
the code assigns to it, calls one of its methods, or passes it to a call.
"""

import ast
import contextlib
import dis
import enum
import functools
import gc
import inspect
import logging
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import Field
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import resolve_name
from pathlib import Path, PurePath
from types import FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any, NamedTuple

from ...syntax.definitions import cells_of, find_definition
from ...syntax.uses import Uses, chain, used_names
from ...triton.objects import is_fixed, is_kernel
from ..modules.sources import is_installed, is_standard, read_source
from .placeholders import Placeholder, PlaceholderError

# What happens to these cannot change a later result. The environment is tracked by name.
_INERT = (
    type(None), int, float, complex, str, bytes, range, enum.Enum, PurePath, re.Pattern, Field,
    logging.Logger, type(os.environ), ModuleSpec, Placeholder,
)  # fmt: skip
_INERT_NAMES = re.compile(
    r"(_thread|typing|typing_extensions)\..*|torch\.(dtype|device|[fi]info)|_abc\._abc_data"
    r"|types\.(GenericAlias|UnionType)|builtins\.(\w+_descriptor|code|frame)|\w+\._tuplegetter"
)
_CACHED: type[Any] = type(functools.cache(len))
# These only lead to a function.
_CALLERS = (
    functools.partial, functools.cached_property, staticmethod, classmethod, property, _CACHED,
)  # fmt: skip
# These cannot change, but their contents can.
_HOLDERS = (tuple, frozenset, MappingProxyType, MethodType, type(len), *_CALLERS)
_FUNCTIONS = {FunctionType, staticmethod, classmethod}
_STARTS = ("__new__", "__init__", "__post_init__", "__init_subclass__")
_ANY_GLOBAL = {"globals", "exec"}
_ANY_MODULE = {"__import__", "exec_module", "import_module", "run_module", "run_path"}

Scope = dict[str, Any]


def _has_no_state(kind: type) -> bool:
    name = f"{kind.__module__}.{kind.__name__}"
    return kind is object or issubclass(kind, _INERT) or _INERT_NAMES.fullmatch(name) is not None


_is_inert: Callable[[type], bool] = functools.cache(_has_no_state)


def _is_mutable(kind: type) -> bool:
    is_frozen = getattr(getattr(kind, "__dataclass_params__", None), "frozen", False)
    return not (is_frozen or issubclass(kind, (type, *_HOLDERS)))


def _is_projects(scope: Scope) -> bool:
    return not is_installed(Path(scope.get("__file__") or ""))


class _Code(NamedTuple):
    """What a statement or a function can touch."""

    names: dict[str, Uses]
    imports: list[ast.Import | ast.ImportFrom]
    rebound: set[str]  # The names that are declared global or nonlocal.
    attributes: set[str]  # The names of the attributes that it sets, on any object.
    variables: set[str]  # The environment variables that it sets.
    called: set[str]  # The last word in the name of each function that it calls.


@functools.cache
def _read(tree: ast.AST) -> _Code:
    code = _Code(used_names([tree]), [], set(), set(), set(), set())
    for node in ast.walk(tree):
        if isinstance(node, ast.Call):
            code.called.add(getattr(node.func, "attr", None) or getattr(node.func, "id", ""))
        match node:
            case ast.Import() | ast.ImportFrom():
                code.imports.append(node)
            case ast.Global(names) | ast.Nonlocal(names):
                code.rebound.update(names)
            case ast.AugAssign(ast.Name(name)):
                code.names[name] = Uses(whole=True, changed=True, only_in_annotations=False)
            case ast.Attribute(_, name, ast.Store() | ast.Del()):
                code.attributes.add(name)
            case ast.Subscript(owner, ast.Constant(str(name)), ast.Store() | ast.Del()) | ast.Call(
                ast.Attribute(owner, "pop" | "setdefault"), [ast.Constant(str(name)), *_]
            ) if "environ" in (chain(owner) or ()):
                code.variables.add(name)
    return code


def _bound_names(statement: ast.stmt) -> set[str]:
    code = compile(ast.Module([statement], []), "", "exec", dont_inherit=True)
    steps = dis.get_instructions(code)
    return {s.argval for s in steps if re.fullmatch("(STORE|DELETE)_(NAME|GLOBAL)", s.opname)}


def _variables(scope: Mapping[str, object]) -> list[str]:
    return [n for n, v in scope.items() if n[:2] != "__" and not issubclass(type(v), ModuleType)]


def _imported(node: ast.Import | ast.ImportFrom, scope: Scope) -> Iterator[tuple[str, object]]:
    """Yield what an import statement would bind, if its module has been imported already."""
    for alias in node.names:
        if isinstance(node, ast.Import):
            name = alias.name if alias.asname else alias.name.partition(".")[0]
            yield alias.asname or name, sys.modules.get(name)
        else:
            module = sys.modules.get(_module_name(node, scope))
            yield alias.asname or alias.name, inspect.getattr_static(module, alias.name, None)


def _module_name(node: ast.ImportFrom, scope: Scope) -> str:
    with contextlib.suppress(ImportError):
        return resolve_name("." * node.level + (node.module or ""), scope.get("__package__"))
    return ""


def _not_yet_imported(node: ast.Import | ast.ImportFrom, scope: Scope) -> Iterator[ModuleSpec]:
    """Yield the project's modules that an import statement would run."""
    package = f"{_module_name(node, scope)}." if isinstance(node, ast.ImportFrom) else ""
    for alias in node.names:
        name, path = "", None
        for part in (package + alias.name).split("."):
            name = f"{name}.{part}".lstrip(".")
            if name in sys.modules:
                path = inspect.getattr_static(sys.modules[name], "__path__", [])
            elif spec := PathFinder.find_spec(name, path):
                path, file = spec.submodule_search_locations or [], Path(spec.origin or "")
                if file.suffix == ".py" and not (is_installed(file) or is_standard(file)):
                    yield spec
            else:
                break


class Spoiler:
    """Handles one failed statement. `scopes` has the globals of each lean module, by their id."""

    def __init__(self, scopes: Mapping[int, Scope], placeholder: Placeholder) -> None:
        self._scopes, self._placeholder = scopes, placeholder
        self._seen: dict[object, object] = {}
        self._pending: list[object] = []
        self._mutable: list[object] = []
        self._assigned: list[tuple[Any, str]] = []  # A scope or an object, and a name in it.
        self._owners: list[object] = []  # The classes and functions that were reached.
        self._attributes: set[str] = set()
        self.variables: set[str] = set()
        self.modules: set[str] = set()  # A later import would miss what was done to these.
        self.reaches_kernel = False

    def spoil(self, statement: ast.stmt, scope: Scope) -> None:
        self._assigned += [(scope, name) for name in _bound_names(statement)]
        code = _read(statement)
        if any(node.names[0].name == "*" for node in code.imports):
            self._assigned += [(scope, name) for name in _variables(scope)]
        self._code(code, scope, {})
        while self._pending:
            if id(value := self._pending.pop()) not in self._seen:
                self._seen[id(value)] = value
                self._value(value)
        for owner in self._owners:
            self._assigned += [(owner, name) for name in self._attributes.intersection(vars(owner))]
        for owner, name in [*self._assigned, *self._aliases()]:
            # Python could not set it either, or its setter leaves an object that is replaced too.
            with contextlib.suppress(AttributeError, TypeError, PlaceholderError):
                if type(owner) is dict:
                    owner[name] = self._placeholder
                else:
                    base: Any = type if issubclass(type(owner), type) else object
                    base.__setattr__(owner, name, self._placeholder)

    def _is_lean(self, cls: type) -> bool:
        return id(vars(sys.modules.get(cls.__module__, sys))) in self._scopes

    def _code(self, code: _Code, scope: Scope, own: Mapping[str, object]) -> None:
        """`own` has the variables that hide a global."""
        self._attributes |= code.attributes
        self.variables |= code.variables
        self._assigned += [(scope, name) for name in code.rebound - own.keys()]
        if _is_projects(scope):
            self._other_code(code, scope)
        imported = dict(pair for node in code.imports for pair in _imported(node, scope))
        use = self._use if _is_projects(scope) else self._use_in_package
        for name, uses in code.names.items():
            use(imported.get(name, own.get(name, scope.get(name))), uses)

    def _other_code(self, code: _Code, scope: Scope) -> None:
        """Follow the code that runs through an import, or through a computed name."""
        if _ANY_GLOBAL & code.names.keys():
            self._whole_module(scope)
        if _ANY_MODULE & code.called:
            scopes = filter(_is_projects, self._scopes.values())
            self._pending += [each[name] for each in scopes for name in _variables(each)]
        for spec in (spec for node in code.imports for spec in _not_yet_imported(node, scope)):
            if spec.name not in self.modules:
                self.modules.add(spec.name)
                own = {"__file__": spec.origin, "__package__": spec.parent}
                with contextlib.suppress(SyntaxError):
                    text = read_source(Path(str(spec.origin)), None).text
                    self._code(_read(ast.parse(text)), own, {})

    def _use(self, value: Any, uses: Uses, *, is_foreign: bool = False) -> None:
        """The variables of a package that is not imported lean change only by assignment."""
        is_module = issubclass(type(value), ModuleType)
        if not is_foreign and (uses.whole or not (is_module or is_fixed(value))):
            self._pending.append(value)
            self.reaches_kernel |= is_kernel(value)
        if is_module:
            is_foreign = id(vars(value)) not in self._scopes
            if value.__name__.endswith("random") and any(map(str.islower, uses.attributes)):
                # All of this module's functions draw from one generator.
                self._assigned += [(value, n) for n in vars(value) if re.fullmatch("[a-z]\\w*", n)]
        for name, inner in uses.attributes.items() if type(value) is not Placeholder else ():
            if inner.assigned and value is not sys:
                self._assigned.append((value, name))
            self._use(inspect.getattr_static(value, name, None), inner, is_foreign=is_foreign)

    def _use_in_package(self, value: Any, uses: Uses) -> None:
        kind = type(value)
        if issubclass(kind, ModuleType) and id(vars(value)) not in self._scopes:
            self._use(value, uses, is_foreign=True)
            return
        if _is_inert(kind) or is_fixed(value):
            self.reaches_kernel |= is_kernel(value)
            return
        if kind is FunctionType or issubclass(kind, _CALLERS):
            self._pending += [value] * uses.whole
        elif issubclass(kind, type):
            starts = [inspect.getattr_static(value, name, None) for name in _STARTS]
            self._pending += [f for f in starts if uses.changed and type(f) in _FUNCTIONS]
        elif uses.changed and not issubclass(kind, ModuleType) and _is_mutable(kind):
            self._mutable.append(value)
        for name, inner in uses.attributes.items():
            member = inspect.getattr_static(value, name, None)
            if inner.assigned:
                self._assigned.append((value, name))
                self._mutable += [value] * (type(member) is property)
            method = getattr(member, "__func__", member) if type(member) is classmethod else member
            method = method.__wrapped__ if type(method) is _CACHED else method
            if type(method) is FunctionType and not issubclass(kind, ModuleType):
                if (id(value), name) not in self._seen:
                    self._seen[id(value), name] = value
                    self._function(method, value)
            elif inner.changed and inspect.ismethoddescriptor(member) and _is_mutable(kind):
                self._mutable.append(value)
            else:
                self._use_in_package(member, inner)

    def _whole_module(self, scope: Scope) -> None:
        names = _variables(scope)
        self._assigned += [(scope, name) for name in names]
        self._pending += [scope[name] for name in names]

    def _value(self, value: Any) -> None:
        kind = type(value)
        if _is_inert(kind) or is_fixed(value):
            return
        if issubclass(kind, ModuleType):
            if id(vars(value)) in self._scopes:
                self._whole_module(vars(value))
        elif kind is FunctionType:
            self._function(value)
        else:
            if issubclass(kind, type) and self._is_lean(value):
                self._owners.append(value)
            elif _is_mutable(kind):
                self._mutable.append(value)
            self._pending += self._parts(value)

    def _function(self, function: FunctionType, *receiver: object) -> None:
        cells = cells_of(function)
        if id(function.__globals__) not in self._scopes:
            # Another package's decorator may have wrapped a lean module's function.
            self._pending += [cell for cell in cells.values() if type(cell) is FunctionType]
            return
        self._owners.append(function)
        if _is_projects(function.__globals__):
            self._pending += [*(function.__defaults__ or ()), *vars(function).values()]
            self._pending += (function.__kwdefaults__ or {}).values()
        if definition := find_definition(function.__code__):
            code, own = _read(definition), dict.fromkeys(function.__code__.co_varnames) | cells
            own |= zip(function.__code__.co_varnames, receiver, strict=False)
            self._code(code, function.__globals__, own)
            named = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
            self._assigned += [(cell, "cell_contents") for n, cell in named if n in code.rebound]

    def _parts(self, value: Any) -> Iterable[object]:
        """Return what a value contains. The insides of other packages' objects are left out."""
        kind = type(value)
        if kind in {dict, list, tuple}:
            return gc.get_referents(value)
        if kind is FunctionType:
            defaults = value.__defaults__, value.__kwdefaults__
            return filter(None, [value.__closure__, *defaults, vars(value)])
        if issubclass(kind, type):
            if not self._is_lean(value):
                return ()
            members = [
                v for n, v in vars(value).items() if n[0] != "_" or n[-1] != "_" or callable(v)
            ]
            return [*members, *value.__bases__, kind]
        if _is_inert(kind) or issubclass(kind, ModuleType):
            return ()
        if kind is _CACHED:
            return [value.__wrapped__]
        if kind.__module__.partition(".")[0] in sys.stdlib_module_names:
            return gc.get_referents(value)
        if is_fixed(value):
            return [vars(value).get(name) for name in ("fn", "configs", "value", "values")]
        own = (
            vars(value).values()
            if inspect.getattr_static(value, "__dict__", None)
            else gc.get_referents(value)
        )
        return [kind, *own] if self._is_lean(kind) else ()

    def _aliases(self) -> list[tuple[Scope, str]]:
        """Return each global of a lean module that contains one of the mutable values."""
        holders: dict[int, list[int]] = {id(scope): [] for scope in self._scopes.values()}
        scopes = filter(_is_projects, self._scopes.values())
        found = [v for s in scopes for n, v in s.items() if n[:2] != "__"]
        found = list({id(value): value for value in found}.values()) if self._mutable else []
        holders |= {id(value): [] for value in found}
        for holder in found:
            for part in self._parts(holder):
                if not _is_inert(type(part)):
                    if id(part) not in holders:
                        holders[id(part)] = []
                        found.append(part)
                    holders[id(part)].append(id(holder))
        pending = list(map(id, self._mutable))
        for number in pending:
            pending += holders.pop(number, ())
        spoiled = set(pending)
        return (
            [(s, n) for s in self._scopes.values() for n in s if id(s[n]) in spoiled]
            if spoiled
            else []
        )
