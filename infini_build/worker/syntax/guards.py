"""Rewrites a module so that it calls the lean import wherever a placeholder can arise or hide."""

import ast
import bisect
import re
from typing import Any, TypeVar

# The name, among the builtins, of the object that the rewritten code calls.
HOOK = "__infini_lean__"

# Python tells an object about each use of it, except these.
_SILENT_CALLS = ("callable", "id", "type")
_WORDS = re.compile(rf"\b(import|is|match|{'|'.join(_SILENT_CALLS)})\b|:|->")
# Most annotations use only these, and need no change.
_ALWAYS_THERE = {"bool", "dict", "float", "int", "list", "str", "tl", "tuple"}
_Node = TypeVar("_Node", bound=ast.AST)


class ImportGuard(ast.Try):
    """A try statement that the user did not write."""


def _like(old: ast.AST, new: _Node) -> _Node:
    return ast.fix_missing_locations(ast.copy_location(new, old))


def _call(method: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Attribute(ast.Name(HOOK, ast.Load()), method, ast.Load()), [*arguments], [])


def _known(node: ast.expr) -> ast.expr:
    return node if isinstance(node, ast.Constant) else _like(node, _call("known", node))


def _annotation(node: ast.expr | None) -> ast.expr | None:
    """An annotation that names a placeholder becomes its text, like a forward reference."""
    parts = list(ast.walk(node)) if node else []
    names = [n for n in parts if isinstance(n, ast.Name) and n.id not in _ALWAYS_THERE]
    if not node or not names or any(isinstance(n, ast.Starred | ast.Lambda) for n in parts):
        return node
    return _like(node, ast.IfExp(_call("all_known", *names), node, ast.Constant(ast.unparse(node))))


def _import(node: ast.Import | ast.ImportFrom, alias: ast.alias) -> ast.stmt:
    """Import one name. If that fails, the hook raises the error again or returns a placeholder."""
    name = alias.asname or alias.name.partition(".")[0]
    one: ast.stmt
    if isinstance(node, ast.Import):
        one, module = ast.Import([alias]), alias.name
    else:
        one = ast.ImportFrom(node.module, [alias], node.level)
        module = "" if node.level else node.module or ""
    binds_package = isinstance(node, ast.Import) and not alias.asname
    value = _call("failed_import", ast.Constant(module), ast.Constant(binds_package))
    handler = ast.ExceptHandler(None, None, [ast.Assign([ast.Name(name, ast.Store())], value)])
    return _like(node, ImportGuard([one], [handler], [], []))


class _Guards(ast.NodeTransformer):
    def __init__(self, text: str, *, lazy_annotations: bool) -> None:
        self._lines = [i for i, line in enumerate(text.split("\n"), 1) if _WORDS.search(line)]
        self._lazy_annotations = lazy_annotations

    def visit(self, node: ast.AST) -> Any:
        # Most code needs no change, and a large package has a million nodes.
        if isinstance(node, ast.stmt | ast.expr) and not hasattr(node, "decorator_list"):
            first = bisect.bisect_left(self._lines, node.lineno)
            if first == bisect.bisect_right(self._lines, node.end_lineno or 0):
                return node
        self.generic_visit(node)
        match node:
            case ast.Import() | ast.ImportFrom() if node.names[0].name != "*":
                if getattr(node, "module", "") != "__future__":
                    return [_import(node, alias) for alias in node.names]
            case ast.Compare(left, kinds, others):
                if any(isinstance(kind, ast.Is | ast.IsNot) for kind in kinds):
                    node.left, node.comparators = _known(left), list(map(_known, others))
            case ast.Call(ast.Name(name), [only]) if name in _SILENT_CALLS:
                node.args = [only if isinstance(only, ast.Starred) else _known(only)]
            case ast.Match(subject):
                node.subject = _known(subject)
            case ast.arg() | ast.AnnAssign() if not self._lazy_annotations:
                node.annotation = _annotation(node.annotation)
            case ast.FunctionDef() | ast.AsyncFunctionDef() if not self._lazy_annotations:
                node.returns = _annotation(node.returns)
        return node


def guard_placeholders(tree: ast.Module, text: str) -> ast.Module:
    futures = [n for n in tree.body if isinstance(n, ast.ImportFrom) and n.module == "__future__"]
    lazy = any(alias.name == "annotations" for node in futures for alias in node.names)
    _Guards(text, lazy_annotations=lazy).generic_visit(tree)
    return tree


def guard_statements(body: list[ast.stmt], found: list[ast.stmt]) -> None:
    """Let each top-level statement fail alone. The hook receives its index in `found`."""
    for index, node in enumerate(body):
        is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if is_text or getattr(node, "module", "") == "__future__":
            continue
        begin = _like(node, ast.Expr(_call("begin", ast.Constant(len(found)))))
        found.append(node)
        hook = _like(node, ast.Name(HOOK, ast.Load()))
        body[index] = ast.copy_location(ast.With([ast.withitem(hook)], [begin, node]), node)
        # Packages define their kernels under `if HAS_TRITON:`.
        rest = [node]
        while len(rest) == 1 and isinstance(rest[0], ast.If):
            guard_statements(rest[0].body, found)
            rest = rest[0].orelse
        if isinstance(node, ast.If):
            guard_statements(rest, found)
