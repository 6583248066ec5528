"""Finds what a function's text reads from outside itself."""

import ast
import dis
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import CodeType


@dataclass
class Uses:
    """How a value is used. `a.b.c` uses only the attribute b of a, and all of a.b.c."""

    whole: bool = False
    attributes: dict[str, "Uses"] = field(default_factory=dict)
    only_in_annotations: bool = True

    def of(self, name: str) -> "Uses":
        return self.attributes.setdefault(name, Uses())


def parse_definition(text: str) -> ast.FunctionDef | ast.Lambda:
    """The text may be indented. The first line of the result is line 2."""
    if not text.lstrip().startswith("def "):
        return next(n for n in ast.walk(ast.parse(f"(\n{text}\n)")) if isinstance(n, ast.Lambda))
    tree = ast.parse(("if 1:\n" if text[0].isspace() else "\n") + text)
    return next(node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))


def _chain(node: ast.AST) -> list[str] | None:
    """The names in `a.b.c`, or in `getattr(a, "b")`."""
    match node:
        case ast.Name(name, ast.Load()):
            return [name]
        case ast.Attribute(owner, name, ast.Load()):
            return (start := _chain(owner)) and [*start, name]
        case ast.Call(ast.Name("getattr" | "hasattr"), [owner, ast.Constant(str(name)), *_]):
            return (start := _chain(owner)) and [*start, name]
    return None


def _note(node: ast.AST, names: Uses, *, annotation: bool) -> None:
    if chain := _chain(node):
        uses = names
        for name in chain:
            uses = uses.of(name)
            uses.only_in_annotations &= annotation
        uses.whole = True
        for call in (inner for inner in ast.walk(node) if isinstance(inner, ast.Call)):
            for default in call.args[2:]:
                _note(default, names, annotation=annotation)
        return
    for child in ast.iter_child_nodes(node):
        annotates = child in {getattr(node, "annotation", None), getattr(node, "returns", None)}
        _note(child, names, annotation=annotation or annotates)


def read_names(nodes: list[ast.AST]) -> dict[str, Uses]:
    names = Uses()
    for node in nodes:
        _note(node, names, annotation=False)
    return names.attributes


def assigned_names(definition: ast.AST) -> set[str]:
    nodes = list(ast.walk(definition))
    stored = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return stored | {node.arg for node in nodes if isinstance(node, ast.arg)}


def words(definition: ast.AST) -> Iterator[str]:
    """Yield its attribute names and strings. Any of them may name a method or a variable."""
    for node in ast.walk(definition):
        if isinstance(node, ast.Attribute):
            yield node.attr
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value


def global_names(code: CodeType) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        if instruction.opname in {"LOAD_GLOBAL", "LOAD_NAME"}:
            yield instruction.argval
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from global_names(constant)
