"""Decides which code a closure refers to by name, and which code it must contain."""

import sys
from enum import Enum, auto

from ..triton.objects import is_tritons_module

# These modules' results depend only on their arguments, and every Python has them.
_PURE_MODULES = frozenset({
    "__future__", "_abc", "_collections", "_functools", "_operator", "_struct", "abc", "bisect",
    "builtins", "collections", "copy", "copyreg", "dataclasses", "decimal", "enum", "fractions",
    "functools", "heapq", "inspect", "itertools", "math", "numbers", "operator", "re", "string",
    "struct", "textwrap", "types", "typing", "warnings",
})  # fmt: skip
IMPURE_BUILTINS = frozenset({"__import__", "eval", "exec", "globals", "input", "open"})
# The Python code of these packages only wraps compiled code, so storing it is useless.
_COMPILED_PACKAGES = frozenset({"numpy", "torch", __name__.partition(".")[0]})


class Origin(Enum):
    SHARED = auto()  # The run-time worker has it too, so its name is enough.
    OUTSIDE = auto()  # The closure can neither refer to it by name nor contain it.
    USERS = auto()  # The closure contains it.


def origin(module: object) -> Origin:
    package = str(module).partition(".")[0]
    if package in _PURE_MODULES or is_tritons_module(package):
        return Origin.SHARED
    outside = package in sys.stdlib_module_names or package in _COMPILED_PACKAGES
    return Origin.OUTSIDE if outside else Origin.USERS


def importable_name(value: object) -> tuple[str, str] | None:
    """Return the module and the dotted name that lead to exactly this object."""
    module, name = getattr(value, "__module__", None), getattr(value, "__qualname__", None)
    name = name or getattr(value, "__name__", None)
    if not isinstance(module, str) or not isinstance(name, str):
        return None
    found: object = sys.modules.get(module)
    for part in name.split("."):
        found = getattr(found, part, None)
    return (module, name) if found is value else None
