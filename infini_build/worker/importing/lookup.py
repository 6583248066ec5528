"""Finds the kernel and the named constants in the imported module."""

import ast
import contextlib
from collections.abc import Mapping, Sequence
from types import FunctionType, ModuleType

from ...model.failures import KernelError, listing
from ...model.signature import parse_constant
from ..syntax.uses import chain
from ..triton.decorators import DecoratedKernel, unwrap
from ..triton.values import to_triton
from .lean.placeholders import Placeholder, known
from .ninetoothed import unwrap_handle

_ABSENT = object()


def _find(module: ModuleType, path: Sequence[str], given_as: str) -> object:
    """Return _ABSENT if the first name is missing. Raise KernelError if a later name is missing."""
    found = getattr(module, path[0], _ABSENT)
    for count, name in enumerate(path[1:] if found is not _ABSENT else (), 1):
        owner = found
        if (found := getattr(owner, name, _ABSENT)) is _ABSENT:
            names = [each for each in dir(owner) if not each.startswith("__")]
            raise KernelError(
                f"{_file(module)}: {'.'.join(path[:count])} has no attribute {name} (given "
                f"{given_as})." + listing("Its attributes", name, names)
            )
    return known(found)


def _file(module: ModuleType) -> str:
    return vars(module).get("__file__") or module.__name__


def find_kernel(module: ModuleType, name: str) -> DecoratedKernel:
    found = _find(module, name.split("."), "as KERNEL")
    if kernel := unwrap(found) or unwrap_handle(found):
        return kernel
    if code := getattr(found, "__code__", None):
        raise KernelError(
            f"{code.co_filename}:{code.co_firstlineno}: {name} is a plain Python function.\n"
            "  Set KERNEL to the @triton.jit function itself, not to a wrapper that launches it."
        )
    values = {key: v for key, v in vars(module).items() if type(v) is not Placeholder}
    for key, value in list(values.items()):
        if issubclass(type(value), type) and value.__module__ == module.__name__:
            members = {k: v for k, v in vars(value).items() if type(v) is not Placeholder}
            values |= {f"{key}.{k}": getattr(v, "__func__", v) for k, v in members.items()}
    kernels = [key for key, value in values.items() if unwrap(value) or unwrap_handle(value)]
    raise KernelError(
        f"{_file(module)}: there is no Triton kernel named {name} (given as KERNEL)."
        + listing("Its kernels", name, kernels)
    )


def find_function(module: ModuleType, name: str) -> object:
    found = _find(module, name.split("."), "as FUNCTION")
    if unwrap(found):
        raise KernelError(
            f"{_file(module)}: {name} is a Triton kernel.\n"
            "  Set FUNCTION to the function that launches it, or use infini_add_jit_launcher."
        )
    if not callable(found):
        functions = [key for key, value in vars(module).items() if type(value) is FunctionType]
        raise KernelError(
            f"{_file(module)}: there is no function named {name} (given as FUNCTION)."
            + listing("Its functions", name, functions)
        )
    return found


def _value(module: ModuleType, node: ast.expr, keyword: str) -> object:
    with contextlib.suppress(ValueError):
        return to_triton(parse_constant(ast.unparse(node)))
    if isinstance(node, ast.Tuple):
        items = tuple(_value(module, item, keyword) for item in node.elts)
        return _ABSENT if any(item is _ABSENT for item in items) else items
    path = None if any(isinstance(part, ast.Call) for part in ast.walk(node)) else chain(node)
    return _find(module, path, f"in {keyword}") if path else _ABSENT


def find_constants(
    module: ModuleType, constants: Mapping[str, str], keyword: str
) -> dict[str, object]:
    """Return the constants whose values name something in the module. Evaluate no expression."""
    found = {}
    for name, text in constants.items():
        try:
            parse_constant(text)
        except ValueError:
            with contextlib.suppress(SyntaxError):
                node = ast.parse(text.replace("\0", "?").strip(), mode="eval").body
                found[name] = _value(module, node, keyword)
    return {name: value for name, value in found.items() if value is not _ABSENT}
