"""Finds the kernel and the named constants in the imported module."""

import ast
import contextlib
import sys
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from types import ModuleType

from ...model.failures import KernelError, listing
from ...model.signature import parse_constant
from ..triton import installation
from ..triton.decorators import DecoratedKernel, unwrap
from ..triton.functions import all_functions
from ..triton.values import to_triton
from .ninetoothed import unwrap_handle
from .sources import is_standard
from .statements import ITEM, path_of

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
    return found


def _file(module: ModuleType) -> str:
    return vars(module).get("__file__") or module.__name__


def find_object(module: ModuleType, name: str) -> object:
    return _find(module, name.split("."), "as KERNEL")


def as_kernel(found: object, module: ModuleType, name: str) -> DecoratedKernel:
    if kernel := unwrap(found) or unwrap_handle(found):
        return kernel
    if code := getattr(found, "__code__", None):
        raise KernelError(
            f"{code.co_filename}:{code.co_firstlineno}: {name} is a plain Python function.\n"
            "  Set KERNEL to the @triton.jit function itself, not to a wrapper that launches it."
        )
    dir(module)  # This makes a lean import create every global.
    values = dict(vars(module))
    for key, value in list(values.items()):
        if issubclass(type(value), type) and value.__module__ == module.__name__:
            values |= {f"{key}.{k}": getattr(v, "__func__", v) for k, v in vars(value).items()}
    kernels = [key for key, value in values.items() if unwrap(value) or unwrap_handle(value)]
    raise KernelError(
        f"{_file(module)}: there is no Triton kernel named {name} (given as KERNEL)."
        + listing("Its kernels", name, kernels)
    )


def _value(module: ModuleType, node: ast.expr, keyword: str) -> object:
    with contextlib.suppress(ValueError):
        return to_triton(parse_constant(ast.unparse(node)))
    if isinstance(node, ast.Tuple):
        items = tuple(_value(module, item, keyword) for item in node.elts)
        return _ABSENT if any(item is _ABSENT for item in items) else items
    path = path_of(node)
    return _find(module, path, f"in {keyword}") if path and ITEM not in path else _ABSENT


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


def files_imported_since(modules_before: Collection[str]) -> list[str]:
    imported = [sys.modules[name] for name in sys.modules.keys() - modules_before]
    names = {vars(module).get("__file__") for module in imported if isinstance(module, ModuleType)}
    # A module that was loaded by its path need not be in sys.modules.
    names |= {function.path for function in all_functions()}
    paths = {Path(name) for name in names if isinstance(name, str)}
    paths = {path for path in paths if not is_standard(path) and not installation.is_tritons(path)}
    paths.add(installation.DIRECTORY / "__init__.py")
    return sorted(str(path) for path in paths if path.is_absolute() and path.is_file())
