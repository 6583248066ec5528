"""Works out from its text what a statement may change, besides the names that it binds."""

import ast
import enum
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from .statements import (
    ITEM,
    Definition,
    Function,
    Path,
    Statement,
    Text,
    bound_names,
    evaluated,
    path_of,
)

_MUTATORS = {
    *("append", "extend", "insert", "remove", "pop", "clear", "sort", "reverse", "update"),
    *("setdefault", "popitem", "add", "discard", "appendleft", "__setitem__", "__setattr__"),
}
# Calls whose result contains the same objects as their arguments, not copies.
_VIEWS = {"get", "values", "items", "enumerate", "zip", "reversed", "sorted", "list", "getattr"}
_SELF = {"self", "cls"}
# How many modules deep a call is followed.
_HOPS = 2
# The items of a longer table are not followed to their modules, because that would read a whole
# package.
_LONG_TABLE = 16
ANY_NAME = "*"


class Kind(enum.Enum):
    CHANGES = enum.auto()
    CALLS_METHOD = enum.auto()  # It calls an unknown method, and does not use the result.
    MAY_CHANGE = enum.auto()  # It passes the object to other code, or changes an alias.
    READS = enum.auto()  # No change: a function that it calls reads the global.


class Change(NamedTuple):
    module: str  # Empty for a module that is imported whole; `name` is then a dotted name.
    name: str
    kind: Kind


@dataclass
class _Actions:
    """What a piece of code does, in terms of the names that it uses."""

    changed: list[tuple[Path, Kind]] = field(default_factory=list)
    calls: list[tuple[Path, list[Path]]] = field(default_factory=list)
    # The callees whose result is also called, such as a decorator with arguments.
    factories: set[Path] = field(default_factory=set)
    aliases: dict[str, list[Path]] = field(default_factory=dict)


def _held(node: ast.AST) -> list[Path]:
    """Return the named objects that an expression's value may be or may contain."""
    if path := path_of(node):
        return [path]
    parts: Iterable[ast.AST] = ()
    if isinstance(node, ast.Call):
        if (callee := path_of(node.func)) and callee[-1] in _VIEWS:
            parts = [
                *node.args,
                *([node.func.value] if isinstance(node.func, ast.Attribute) else []),
            ]
    elif not isinstance(node, ast.Lambda | ast.Compare | ast.JoinedStr):
        parts = ast.iter_child_nodes(node)
    return [path for part in parts for path in _held(part)]


def _literal(node: ast.AST | None) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ITEM


def _place(node: ast.AST) -> Path:
    """Like path_of, but also accepts calls of globals() and vars()."""
    if isinstance(node, ast.Call) and path_of(node.func) in {("globals",), ("vars",)}:
        return path_of(node.args[0]) if node.args else (ANY_NAME,)
    return path_of(node)


def _read_call(call: ast.Call, actions: _Actions, *, for_effect: bool) -> None:
    callee = path_of(call.func)
    if isinstance(call.func, ast.Call):
        actions.factories.add(path_of(call.func.func))
    arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
    given = [path for argument in arguments for path in _held(argument)]
    first = call.args[0] if call.args else None
    if (callee == ("exec",) and len(arguments) == 1) or (ANY_NAME,) in map(_place, arguments):
        actions.changed.append(((ANY_NAME,), Kind.CHANGES))
    elif callee in {("setattr",), ("delattr",)} and first and (owner := path_of(first)):
        actions.changed.append(((*owner, _literal(call.args[:2][-1])), Kind.CHANGES))
    elif callee:
        actions.calls.append((callee, given))
    if isinstance(call.func, ast.Attribute) and (owner := _place(call.func.value)):
        if call.func.attr in _MUTATORS:
            actions.changed.append(((*owner, ITEM, _literal(first)), Kind.CHANGES))
            return
        if for_effect:
            actions.changed.append(((*owner, ITEM), Kind.CALLS_METHOD))
    if for_effect and callee != ("print",):
        actions.changed += [((*path, ITEM), Kind.MAY_CHANGE) for path in given]


def _actions(nodes: Iterable[ast.AST]) -> _Actions:
    actions = _Actions()
    for_effect: set[ast.AST] = set()
    for node in nodes:
        if isinstance(node, ast.Expr):
            for_effect.add(node.value)
        elif isinstance(node, ast.Call):
            _read_call(node, actions, for_effect=node in for_effect)
        elif isinstance(node, Definition):
            for decorator in node.decorator_list:
                path = path_of(decorator.func if isinstance(decorator, ast.Call) else decorator)
                actions.calls += [(path, [])] if path else []
                actions.factories |= {path} if isinstance(decorator, ast.Call) else set()
                actions.changed += [((*path[:-1], ITEM), Kind.CALLS_METHOD)] if path[1:] else []
            for base in filter(None, map(path_of, getattr(node, "bases", ()))):
                actions.calls.append(((*base, "__init_subclass__"), []))
        elif isinstance(node, ast.Attribute | ast.Subscript):
            if not isinstance(node.ctx, ast.Load) and (owner := _place(node.value)):
                step = (
                    [node.attr] if isinstance(node, ast.Attribute) else [ITEM, _literal(node.slice)]
                )
                actions.changed.append(((*owner, *step), Kind.CHANGES))
        elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            actions.changed.append(((node.target.id, ITEM), Kind.MAY_CHANGE))
        elif isinstance(node, ast.Assign | ast.AnnAssign | ast.For | ast.comprehension):
            source = getattr(node, "iter", None) or getattr(node, "value", None)
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                for name in bound_names(target):
                    actions.aliases.setdefault(name, []).extend(_held(source) if source else ())
    return actions


class _Global(NamedTuple):
    """The global variable that a path refers to."""

    module: str
    name: str
    statement: Statement | None  # A statement that binds the global.
    rest: Path


class _Summary(NamedTuple):
    changes: set[Change]
    changed_parameters: set[str]


class Effects:
    def __init__(self, text_of: Callable[[str], Text | None]) -> None:
        self._text_of = text_of  # None for a module that is imported whole, or does not exist.
        self._summaries: dict[tuple[ast.AST, int, bool], _Summary] = {}

    def of(self, module: str, statement: Statement) -> set[Change]:
        if isinstance(statement.node, ast.Import | ast.ImportFrom):
            return set()
        return self._resolved(module, _actions(evaluated(statement.node)), set(), set(), 0).changes

    def _resolved(
        self, module: str, actions: _Actions, local: set[str], parameters: set[str], hops: int
    ) -> _Summary:
        changes: set[Change] = set()
        changed = list(actions.changed)
        for callee, given in actions.calls:
            if callee[0] in local:
                continue
            for owner, node in self._definitions(module, callee, hops):
                summary = self._summary(
                    owner, node, hops + (owner != module), callee in actions.factories
                )
                changes |= summary.changes
                if node.name == "__new__" and summary.changed_parameters:  # As in a singleton.
                    changed.append(((*callee, ITEM), Kind.CALLS_METHOD))
                if summary.changed_parameters & _SELF and callee[1:]:
                    changed.append(((*callee[:-1], ITEM), Kind.CALLS_METHOD))
                if summary.changed_parameters - _SELF:
                    changed += [((*path, ITEM), Kind.MAY_CHANGE) for path in given]
        seen = set()
        for path, kind in changed:
            if path[0] not in seen:
                seen.add(path[0])
                aliases = actions.aliases.get(path[0], ())
                changed += [((*alias, ITEM), Kind.MAY_CHANGE) for alias in aliases]
            if path[0] not in local:
                changes.update(self._owners(module, path, kind, set()))
        return _Summary(changes, seen & parameters)

    def _summary(self, module: str, node: Definition, hops: int, is_factory: bool) -> _Summary:
        key = node, hops, is_factory
        if key not in self._summaries:
            self._summaries[key] = _Summary(set(), set())  # This placeholder ends recursion.
            nodes = _run_by_a_call(node, is_factory=is_factory)
            shared = {name for n in nodes if isinstance(n, ast.Global) for name in n.names}
            functions = [n for n in [node, *nodes] if isinstance(n, Function)]
            parameters = {
                n.arg for f in functions for n in ast.walk(f.args) if isinstance(n, ast.arg)
            }
            stored = {
                n.id for n in nodes if isinstance(n, ast.Name) and type(n.ctx) is not ast.Load
            }
            actions = _actions(nodes)
            actions.changed += [((name,), Kind.CHANGES) for name in shared & stored]
            inner = {
                n.name for n in nodes if isinstance(n, Definition | ast.ExceptHandler) and n.name
            }
            local = (stored | parameters | inner) - shared
            summary = self._resolved(module, actions, local, parameters, hops)
            read = {n.id for n in nodes if isinstance(n, ast.Name)} - local
            summary.changes.update(Change(module, name, Kind.READS) for name in read)
            # The function may import os locally.
            summary.changes.update(
                Change("", ".".join(path), kind)
                for path, kind in actions.changed
                if path[:2] == ("os", "environ")
            )
            self._summaries[key] = summary
        return self._summaries[key]

    def _definitions(self, module: str, path: Path, hops: int) -> Iterator[tuple[str, Definition]]:
        """The functions that a call of `path` may run."""
        for owner, _, statement, rest in self._follow(module, path, set(), far=hops < _HOPS):
            node = statement.node if statement else None
            if isinstance(node, ast.ClassDef):
                yield from ((owner, m) for m in _methods(node, rest[:1] or ("__init__", "__new__")))
            elif isinstance(node, ast.FunctionDef) and not rest:
                yield owner, node
            elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Call) and rest:
                # A method of an instance. Each step is a hop, so that x = x.copy() ends.
                maker = path_of(node.value.func) if hops < _HOPS else ()
                yield from self._definitions(owner, (*maker, *rest), hops + 1) if maker else ()

    def _owners(self, module: str, path: Path, kind: Kind, seen: set[object]) -> Iterator[Change]:
        """The globals through which a change at `path` can be seen."""
        if len(path) == 1:
            yield Change(module, path[0], kind)
            return
        if path[0] == ANY_NAME:
            key = path[2] if path[2:] else ITEM
            yield Change(module, ANY_NAME if key == ITEM else key, kind)
            return
        for owner, name, statement, rest in self._follow(module, path, seen, far=True):
            if name != ITEM:
                yield Change(owner, name, kind)
            elif kind is Kind.CHANGES and not rest:  # setattr, with a computed name.
                yield Change(owner, ANY_NAME, kind)
            node = statement.node if statement else None
            if rest and isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
                held = _held(node.value)
                for alias in held:
                    if len(held) > _LONG_TABLE:
                        yield Change(owner, alias[0], Kind.MAY_CHANGE)
                    else:
                        yield from self._owners(owner, (*alias, ITEM), Kind.MAY_CHANGE, seen)

    def _follow(
        self, module: str, path: Path, seen: set[object], *, far: bool
    ) -> Iterator[_Global]:
        """Yield the bindings of the global that `path` starts with. With `far`, follow imports."""
        text = self._text_of(module)
        if text is None or (module, path[0]) in seen:
            return
        seen.add((module, path[0]))
        name, rest = path[0], path[1:]
        stars = [] if name in text.binders else text.binders.get("*", [])
        if name not in text.binders:
            yield _Global(module, name, None, rest)
        for statement in text.binders.get(name, stars):
            yield _Global(module, name, statement, rest)
            for node in _imports_of(statement, name if not stars else "*"):
                full = text.imported(node)
                if isinstance(node, ast.Import) and not node.names[0].asname:
                    full = full[:1]
                if full and far:
                    full = (*full[:-1], name) if stars else full
                    yield from self._enter((*full, *rest), seen)

    def _enter(self, path: Path, seen: set[object]) -> Iterator[_Global]:
        """`path` starts with the name of a top-level module."""
        if (text := self._text_of(path[0])) is None:
            yield _Global("", ".".join(path), None, ())
            return
        for count in range(1, len(path)):
            module = ".".join(path[:count])
            inner = self._text_of(f"{module}.{path[count]}") if path[count] != ITEM else None
            if inner is None or path[count] in text.binders:
                yield from self._follow(module, path[count:], seen, far=True)
            if (text := inner) is None:
                return


def _run_by_a_call(function: Definition, *, is_factory: bool) -> list[ast.AST]:
    """Return the nodes that a call runs.

    This includes the inner functions that the function calls, and all inner functions of a factory.
    """
    nodes = [node for part in function.body for node in evaluated(part)]
    entered: set[ast.AST] = set()
    ready = [node for node in nodes if is_factory and isinstance(node, Function)]
    while True:
        called = {path_of(node.func) for node in nodes if isinstance(node, ast.Call)}
        ready += [n for n in nodes if isinstance(n, ast.FunctionDef) and (n.name,) in called]
        if not (ready := [inner for inner in ready if inner not in entered]):
            return nodes
        entered.update(ready)
        for inner in ready:
            body = [inner.body] if isinstance(inner, ast.Lambda) else inner.body
            nodes += [node for part in body for node in evaluated(part)]


def _methods(node: ast.ClassDef, names: Iterable[str]) -> list[ast.FunctionDef]:
    """Return the methods with these names, and the methods that they call through self."""
    unseen = {method.name: method for method in node.body if isinstance(method, ast.FunctionDef)}
    found = [unseen.pop(name) for name in names if name in unseen]
    for method in found:
        for path in map(path_of, ast.walk(method)):
            if path[1:] and path[0] in _SELF and path[1] in unseen:
                found.append(unseen.pop(path[1]))
    return found


def _imports_of(statement: Statement, name: str) -> Iterator[ast.Import | ast.ImportFrom]:
    """Yield the statement's imports that bind `name`, each as an import of only that name."""
    for node in evaluated(statement.node):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                if name in bound_names(alias):
                    yield (
                        ast.Import([alias])
                        if isinstance(node, ast.Import)
                        else ast.ImportFrom(node.module, [alias], node.level)
                    )
