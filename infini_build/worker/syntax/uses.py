"""Finds the names, and their attributes, that a piece of code uses."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass, field

# The methods of Python's containers that change nothing.
_READERS = {"copy", "count", "get", "index", "items", "keys", "values"}


@dataclass
class Uses:
    """How a value is used. `a.b.c` uses only the attribute b of a, and all of a.b.c."""

    whole: bool = False
    assigned: bool = False  # True for an attribute that the code sets or deletes.
    changed: bool = False  # True if the code calls it, passes it, or sets one of its items.
    attributes: dict[str, "Uses"] = field(default_factory=dict)
    only_in_annotations: bool = True


def chain(node: ast.AST) -> list[str] | None:
    """The names in `a.b.c`, or in `getattr(a, "b")`."""
    match node:
        case ast.Name(name, ast.Load()):
            return [name]
        case ast.Attribute(owner, name) | ast.Call(
            ast.Name("getattr" | "hasattr"), [owner, ast.Constant(str(name)), *_]
        ):
            return (start := chain(owner)) and [*start, name]
    return None


def _note(node: ast.AST, names: Uses, *, annotation: bool, changed: bool = False) -> None:
    is_target = isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)
    if not (path := chain(node)):
        annotations = getattr(node, "annotation", None), getattr(node, "returns", None)
        callee = getattr(node, "func", None)
        aliased = node.value if isinstance(node, ast.Assign) else getattr(node, "iter", None)
        for child in ast.iter_child_nodes(node):
            changes = changed or is_target or isinstance(node, ast.Call) or child is aliased
            changes &= child is not getattr(node, "slice", None) and not (
                child is callee and getattr(child, "attr", "") in _READERS
            )
            in_annotation = annotation or child in annotations
            _note(child, names, annotation=in_annotation, changed=changes)
        return
    uses = names
    for name in path:
        uses = uses.attributes.setdefault(name, Uses())
        uses.only_in_annotations &= annotation
    uses.whole = True
    uses.assigned |= is_target
    uses.changed |= changed
    while isinstance(node, ast.Attribute | ast.Call):
        for default in node.args[2:] if isinstance(node, ast.Call) else ():
            _note(default, names, annotation=annotation)
        node = node.args[0] if isinstance(node, ast.Call) else node.value


def used_names(nodes: Iterable[ast.AST]) -> dict[str, Uses]:
    names = Uses()
    for node in nodes:
        _note(node, names, annotation=False)
    return names.attributes


def assigned_names(definition: ast.AST) -> set[str]:
    nodes = list(ast.walk(definition))
    stored = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return stored | {node.arg for node in nodes if isinstance(node, ast.arg)}
