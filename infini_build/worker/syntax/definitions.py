"""Finds a function's syntax tree. Python keeps only the line on which it starts."""

import ast
import contextlib
import functools
import linecache
import warnings
from collections.abc import Iterator
from types import CodeType, FunctionType

from .guards import guard_placeholders

Definition = ast.Lambda | ast.FunctionDef

_FAR_LINE = 10**7


def codes(code: CodeType) -> Iterator[CodeType]:
    """Yield the code, and the code of everything that is defined in it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes(constant)


def _meaning(code: CodeType) -> object:
    constants = [_meaning(c) if isinstance(c, CodeType) else repr(c) for c in code.co_consts]
    return code.co_code, code.co_names, code.co_varnames, code.co_freevars, constants


def _first_line(node: Definition) -> int:
    return min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])


def _definitions(tree: ast.AST) -> list[Definition]:
    return [node for node in ast.walk(tree) if isinstance(node, Definition)]


@functools.cache
def _read(text: str) -> list[Definition]:
    return _definitions(ast.parse(text))


@functools.cache
def _lambda_meanings(text: str, *, lean: bool) -> dict[int, object]:
    """Compile the file with a unique line number for each lambda, to identify each one's code."""
    tree = ast.parse(text)
    definitions = _definitions(tree)
    tree = guard_placeholders(tree, text) if lean else tree
    for number, node in enumerate(definitions):
        if isinstance(node, ast.Lambda):
            node.lineno, node.end_lineno = _FAR_LINE + number, _FAR_LINE + number + 1
    module = compile(tree, "", "exec", dont_inherit=True)
    return {code.co_firstlineno - _FAR_LINE: _meaning(code) for code in codes(module)}


def find_definition(code: CodeType) -> Definition | None:
    text = "".join(linecache.getlines(code.co_filename))
    with warnings.catch_warnings():
        # The import has already shown these warnings.
        warnings.simplefilter("ignore")
        found = {
            number: node
            for number, node in enumerate(_read(text))
            if getattr(node, "name", "<lambda>") == code.co_name
            and _first_line(node) == code.co_firstlineno
        }
        for lean in (False, True) if len(found) > 1 else ():
            meanings = _lambda_meanings(text, lean=lean)
            if same := [node for n, node in found.items() if meanings.get(n) == _meaning(code)]:
                return same[0]
    return next(iter(found.values())) if len(found) == 1 else None


def parse_definition(text: str) -> Definition:
    """Parse one function. The text may be indented. The first line of the result is line 2."""
    if not text.lstrip().startswith("def "):
        return next(n for n in ast.walk(ast.parse(f"(\n{text}\n)")) if isinstance(n, ast.Lambda))
    tree = ast.parse(("if 1:\n" if text[0].isspace() else "\n") + text)
    return next(node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))


def cells_of(function: FunctionType) -> dict[str, object]:
    """The variables that a function takes from the functions around it."""
    found = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):  # It was never set.
            found[name] = cell.cell_contents
    return found
