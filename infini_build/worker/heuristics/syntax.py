"""Finds a function's syntax tree. Python keeps only the line on which it starts."""

import ast
import functools
import linecache
import warnings
from collections.abc import Iterator
from types import CodeType

Definition = ast.Lambda | ast.FunctionDef

_FAR_LINE = 10**7


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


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
def _lambda_meanings(text: str) -> dict[int, object]:
    """Compile the file with a unique line number for each lambda, to identify each one's code."""
    tree = ast.parse(text)
    for number, node in enumerate(_definitions(tree)):
        if isinstance(node, ast.Lambda):
            node.lineno, node.end_lineno = _FAR_LINE + number, _FAR_LINE + number + 1
    module = compile(tree, "", "exec", dont_inherit=True)
    return {code.co_firstlineno - _FAR_LINE: _meaning(code) for code in _codes(module)}


def find_definition(code: CodeType) -> Definition | None:
    text = "".join(linecache.getlines(code.co_filename))
    with warnings.catch_warnings():
        # The import has already shown these warnings.
        warnings.simplefilter("ignore")
        found = {
            number: node
            for number, node in enumerate(_read(text))
            if _first_line(node) == code.co_firstlineno
            and getattr(node, "name", "<lambda>") == code.co_name
        }
        if len(found) > 1:
            meanings = _lambda_meanings(text)
            found = {n: node for n, node in found.items() if meanings.get(n) == _meaning(code)}
    return next(iter(found.values()), None)
