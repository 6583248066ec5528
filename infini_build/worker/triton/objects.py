"""Distinguishes Triton's objects from the user's, and splits and rebuilds Triton functions.

This module records Triton's state when it is imported, which is before any of the user's code runs.
"""

import inspect
import sys
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import triton.language as tl
from triton.runtime import jit

from ..syntax.pure_modules import PURE_MODULES

_JIT_CALLABLE = getattr(jit, "JITCallable", jit.JITFunction)
# The constructor's arguments that can change code, and the attributes that keep them.
_SETTINGS = {
    name: name
    for name in ("do_not_specialize", "do_not_specialize_on_alignment", "debug", "noinline")
} | {"repr": "_repr"}
# A change to the top-level names of these packages affects only the kernels that read those names.
_FRONT_PAGES = ("triton.language", "triton.compiler")
_WORKER = __name__.partition(".")[0]


def is_tritons_module(name: object) -> bool:
    return isinstance(name, str) and name.partition(".")[0] == "triton"


def is_shared_module(name: object) -> bool:
    """Whether every worker has this module, so that a closure can refer to it by name."""
    return name in PURE_MODULES or is_tritons_module(name)


def _owner(value: object) -> object:
    named = inspect.isroutine(value) or inspect.isclass(value) or is_jit_callable(value)
    return getattr(value if named else type(value), "__module__", None)


def is_jit_callable(value: object) -> bool:
    """A @triton.jit function, or a constexpr_function."""
    return issubclass(type(value), _JIT_CALLABLE)


def is_python(kind: type) -> bool:
    """Whether Python itself runs a function of this kind, as it does a constexpr_function."""
    return not issubclass(kind, jit.JITFunction)


def is_kernel(value: object) -> bool:
    """A @triton.jit function, or a decorator's wrapper of one."""
    return issubclass(type(value), jit.KernelInterface)


def is_fixed(value: object) -> bool:
    """Whether this is a value of Triton's that changes only if code sets one of its attributes."""
    return issubclass(type(value), (jit.KernelInterface, _JIT_CALLABLE, tl.constexpr, tl.dtype))


_MODULES = {
    name: dict(vars(module))
    for name, module in sorted(sys.modules.items())
    if is_tritons_module(name) and isinstance(module, ModuleType)
}
_NAMES = {
    id(value): (module, name)
    for module, names in reversed(_MODULES.items())
    for name, value in sorted(names.items(), reverse=True)
    if is_tritons_module(_owner(value))
}
_COMPILER: list[tuple[Any, dict[str, object]]] = [
    (place, dict(vars(place)))
    for name, names in _MODULES.items()
    if name.startswith(_FRONT_PAGES) or name.endswith(".compiler")
    if name not in _FRONT_PAGES and ".extra" not in name
    for place in (sys.modules[name], *filter(inspect.isclass, names.values()))
    if getattr(place, "__module__", name) == name
]
# The compiler itself computes with these modules.
_COMPILER += [(sys.modules[name], PURE_MODULES[name]) for name in ("math", "operator")]


def name_in_triton(value: object) -> tuple[str, str] | None:
    """Return the Triton module and the attribute that have this object, such as tl.float32."""
    return _NAMES.get(id(value))


def is_unchanged(module: ModuleType, name: str) -> bool:
    """Whether an attribute of a shared module is as a fresh process would find it."""
    value = getattr(module, name)
    if module.__name__ in PURE_MODULES:
        return (
            PURE_MODULES[module.__name__].get(name, value if name not in vars(module) else None)
            is value
        )
    if name in (before := _MODULES.get(module.__name__, {})):
        return before[name] is value
    if isinstance(value, ModuleType):
        return value.__name__ == f"{module.__name__}.{name}"
    return not before and (is_tritons_module(_owner(value)) or not callable(value))


def changes_to_compiler() -> dict[str, object]:
    """Return the functions that the user's code has patched into Triton's compiler, by name."""
    changes = {}
    for place, before in _COMPILER:
        for name, value in vars(place).items():
            if before.get(name) is value or not (callable(value) or isinstance(value, property)):
                continue
            owner = str(_owner(value))
            added = name not in before and (inspect.ismodule(place) or is_tritons_module(owner))
            if not added and not owner.startswith(_WORKER):
                changes[f"{place.__name__}.{name}"] = value
    return changes


def is_readable_global(value: object) -> bool:
    """Whether a kernel may read a global that has this value."""
    return (
        isinstance(value, ModuleType | tl.constexpr | tl.dtype)
        or is_jit_callable(value)
        or bool(inspect.getattr_static(value, "__triton_builtin__", False))
    )


class JitParts(NamedTuple):
    """Everything that affects a Triton function's code, except the globals that it reads."""

    kind: type
    function: Any  # A Python function.
    signature: inspect.Signature
    text: str  # From `def`, with no indent. Some libraries edit it after decorating.
    line: int
    indent: str
    settings: dict[str, object]


def take_apart(value: Any) -> JitParts | None:
    """Return None unless the value is a function that one of Triton's own decorators made."""
    if not is_jit_callable(value) or not isinstance(vars(value).get("fn"), FunctionType):
        return None
    lines, first = vars(value).get("raw_src"), value.starting_line_number
    lines = lines or inspect.getsourcelines(value.fn)[0]
    offset = next(i for i, line in enumerate(lines) if line.lstrip().startswith("def "))
    indent = lines[offset][: lines[offset].index("def ")]
    settings = {name: vars(value)[kept] for name, kept in _SETTINGS.items() if kept in vars(value)}
    signature = vars(value).get("signature") or inspect.signature(value.fn)
    return JitParts(type(value), value.fn, signature, value.src, first + offset, indent, settings)


def put_together(blank: Any, function: FunctionType, settings: dict[str, object]) -> None:
    """`blank` is a new, empty instance of the function's kind."""
    type(blank).__init__(blank, function, **settings)
