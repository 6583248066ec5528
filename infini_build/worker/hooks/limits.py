"""Refuses a hook whose work the fake arguments would not show."""

import ast
import contextlib
import inspect
from collections.abc import Iterator
from types import FunctionType

from ..closure.freezing import survey
from ..syntax.definitions import find_definition
from .spies import RefusedError

# A closure cannot copy these, but they have no state.
_HARMLESS = {"functools.partial", "torch.Tensor", "torch.dtype", "torch.is_tensor"}
_NUMBERS = {"bool", "float", "int", "str", "tuple"}


def _check_tests(function: FunctionType) -> None:
    """A fake argument cannot see these tests."""
    definition = find_definition(function.__code__)
    for node in ast.walk(definition) if definition else ():
        match node:
            case ast.Compare(_, [ast.Is() | ast.IsNot()], [ast.Constant(None)]):
                continue
            case ast.Compare(_, kinds) if {ast.Is, ast.IsNot} & {*map(type, kinds)}:
                pass
            case ast.Call(ast.Name("isinstance"), [_, kinds]) if _NUMBERS & {
                getattr(each, "id", "") for each in ast.walk(kinds)
            }:
                pass
            case ast.Call(ast.Name("type" | "callable")) | ast.Match() | ast.Try():
                pass
            case _:
                continue
        text = ast.unparse(node).partition("\n")[0]
        raise RefusedError(f"has `{text}` ({inspect.getfile(function)}:{node.lineno})")


@contextlib.contextmanager
def seeing_all_work(hook: object) -> Iterator[None]:
    """The hook runs in this context. It may only compute with its arguments and simple values."""
    before = survey(hook)
    for outsider in before.outsiders:
        if outsider not in _HARMLESS:
            raise RefusedError(f"uses {outsider}")
    for function in before.functions:
        _check_tests(function)
    yield
    if survey(hook).state != before.state:
        raise RefusedError("changes an object that is not one of the kernel's arguments")
