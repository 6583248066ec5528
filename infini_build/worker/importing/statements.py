"""Splits a module's text into the smallest top-level statements that can run alone."""

import ast
import functools
import importlib.util
from collections.abc import Iterator
from dataclasses import dataclass

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
# A name and the attributes after it: a.b.c. An item, as in a["b"], is written ITEM.
Path = tuple[str, ...]
ITEM = "[]"


def evaluated(node: ast.AST) -> Iterator[ast.AST]:
    """The nodes that run when `node` does. A function's body runs only when it is called."""
    stack = [node]
    while stack:
        yield (node := stack.pop())
        if isinstance(node, Function):
            stack += [*getattr(node, "decorator_list", ()), node.args]
        else:
            stack += ast.iter_child_nodes(node)


def path_of(node: ast.AST) -> Path:
    """Return an empty path if the expression does not start with a name."""
    if isinstance(node, ast.Attribute | ast.Subscript):
        base = path_of(node.value)
        return base and (*base, getattr(node, "attr", ITEM))
    return (node.id,) if isinstance(node, ast.Name) else ()


def bound_names(node: ast.AST) -> Iterator[str]:
    """Yield the names that the node binds or deletes in its own scope."""
    if isinstance(node, Definition):
        yield node.name
    elif isinstance(node, ast.alias):
        yield node.asname or node.name.partition(".")[0]
    elif isinstance(node, ast.Name):
        if not isinstance(node.ctx, ast.Load):
            yield node.id
    elif isinstance(node, _Comprehension):
        yield from (n.target.id for n in ast.walk(node) if isinstance(n, ast.NamedExpr))
    elif not isinstance(node, ast.Lambda):
        if isinstance(node, ast.MatchAs | ast.MatchStar) and node.name:
            yield node.name
        for child in ast.iter_child_nodes(node):
            yield from bound_names(child)


def mentioned_names(nodes: Iterator[ast.AST]) -> set[str]:
    """Return the variable names, attribute names and imported names in the nodes."""
    fields: dict[type, str] = {ast.Name: "id", ast.Attribute: "attr", ast.alias: "name"}
    return {getattr(node, fields[type(node)]) for node in nodes if type(node) in fields}


@dataclass(eq=False)
class Statement:
    """A top-level statement, or the test of an `if`, whose branches are separate statements."""

    node: ast.stmt | ast.expr
    index: int
    # The tests of the enclosing `if`s, the outermost first, and the result that leads here.
    conditions: tuple[tuple["Statement", bool], ...]

    @functools.cached_property
    def binds(self) -> set[str]:
        return set(bound_names(self.node))


class Text:
    """One module's statements."""

    def __init__(self, text: str, path: str, package: str) -> None:
        self.path = path
        self.package = package
        self._tree = ast.parse(text, path)
        self.statements: list[Statement] = []
        self._split(self._tree.body, ())
        self.binders: dict[str, list[Statement]] = {}
        for statement in self.statements:
            for name in statement.binds:
                self.binders.setdefault(name, []).append(statement)
        self.futures = [
            s.node.names[0].name
            for s in self.statements
            if isinstance(s.node, ast.ImportFrom) and s.node.module == "__future__"
        ]

    def _split(self, body: list[ast.stmt], conditions: tuple[tuple[Statement, bool], ...]) -> None:
        def add(node: ast.stmt | ast.expr) -> Statement:
            self.statements.append(Statement(node, len(self.statements), conditions))
            return self.statements[-1]

        for node in body:
            if isinstance(node, ast.If):
                test = add(node.test)
                self._split(node.body, (*conditions, (test, True)))
                self._split(node.orelse, (*conditions, (test, False)))
            elif isinstance(node, ast.Import):
                for alias in node.names:
                    add(ast.copy_location(ast.Import([alias]), node))
            elif isinstance(node, ast.ImportFrom):
                for alias in node.names:
                    add(ast.copy_location(ast.ImportFrom(node.module, [alias], node.level), node))
            else:
                add(node)

    def imported(self, node: ast.AST) -> Path:
        """Return the full name that a one-name import statement imports, or () for other nodes."""
        if isinstance(node, ast.Import):
            return tuple(node.names[0].name.split("."))
        if not isinstance(node, ast.ImportFrom):
            return ()
        try:
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), self.package)
        except ImportError:
            return ()
        return (*base.split("."), node.names[0].name)

    def _around(self, line: int) -> Iterator[ast.AST]:
        """The nodes that cover a line, the outermost first."""
        nodes: list[ast.AST] = [self._tree]
        for node in nodes:
            for child in ast.iter_child_nodes(node):
                if first_line(child) <= line <= (getattr(child, "end_lineno", None) or line):
                    nodes.append(child)
                    yield child

    def functions_at(self, line: int) -> list[Function]:
        return [n for n in self._around(line) if isinstance(n, Function) and first_line(n) == line]

    def catches_at(self, line: int) -> bool:
        """Whether the line is in a block whose errors may be caught."""
        for node in self._around(line):
            if isinstance(node, ast.Try) and node.handlers:
                if line < node.handlers[0].lineno:
                    return True
            elif isinstance(node, ast.With) and "suppress" in ast.unparse(node.items[0]):
                return True
        return False


def first_line(node: ast.AST) -> int:
    decorators = getattr(node, "decorator_list", None)
    return int(getattr(decorators[0] if decorators else node, "lineno", 0))
