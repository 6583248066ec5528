"""Finds the names by which a build can import the objects of a running program."""

import ast
import contextlib
import enum
import functools
import inspect
import linecache
import sys
from collections.abc import Iterator
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any, NamedTuple

from ...model.signature import DType, constant_text, parse_constant
from ..triton import installation
from ..triton.functions import JitFunction
from ..triton.values import from_triton
from .modules.sources import is_installed, is_standard

_OURS = str(Path(__file__).parents[2])


def calling_frame() -> FrameType:
    """Return the innermost frame that is not in our code, Triton or the standard library."""
    frame = sys._getframe(1)
    while frame.f_back and _is_machinery(frame.f_code.co_filename):
        frame = frame.f_back
    return frame


@functools.cache
def _is_machinery(file: str) -> bool:
    return file.startswith(_OURS) or installation.is_tritons(file) or is_standard(Path(file))


def call_text(frame: FrameType) -> str:
    """The first line of the call that a frame is making."""
    return linecache.getline(frame.f_code.co_filename, frame.f_lineno).strip()


def _members(module: ModuleType) -> Iterator[tuple[str, Any]]:
    """Yield the module's globals, then the members of the classes and modules among them."""
    top = list(vars(module).items())
    yield from top
    for name, owner in top:
        if issubclass(type(owner), type | ModuleType) and not name.startswith("__"):
            for key, value in list(vars(owner).items()):
                is_static = type(value) is staticmethod
                yield f"{name}.{key}", value.__func__ if is_static else value


def _name_in(module: ModuleType, wanted: object) -> str:
    members = list(_members(module))
    # A program may launch the function that a decorator wraps.
    for _ in range(4):
        for name, value in members:
            if value is wanted:
                return name
        inner = ((name, inspect.getattr_static(value, "fn", None)) for name, value in members)
        members = [(f"{name}.fn", value) for name, value in inner if value is not None]
    return ""


class Origin(NamedTuple):
    module: ModuleType
    kernel: str

    @property
    def file(self) -> Path:
        return Path(str(self.module.__file__)).absolute()

    @property
    def installed_name(self) -> str:
        spec = self.module.__spec__
        return spec.name if spec and is_installed(self.file) else ""


def find_origin(kernel: object, function: JitFunction, caller: FrameType) -> Origin | None:
    """Return None if no module, other than the program's script, has a name for the kernel."""
    for name in (function.module_name, caller.f_globals.get("__name__", "")):
        module = None if name in {"__main__", "__mp_main__"} else sys.modules.get(name)
        has_file = module and Path(vars(module).get("__file__") or "").is_file()
        if module and has_file and (found := _name_in(module, kernel)):
            return Origin(module, found)
    return None


def plain_constant(value: object) -> str | None:
    """Return the constant's text, or None if a C++ call cannot pass the constant."""
    value = from_triton(value)
    items = value if type(value) is tuple else (value,)
    is_object = any(
        isinstance(i, enum.Enum) or (isinstance(i, DType) and i.of_torch) for i in items
    )
    return None if is_object else constant_text(value)


def object_constant(value: object, origin: Origin | None) -> str:
    """Return the value's text, in the form that CONSTANTS accepts. It is empty if there is none."""
    if text := plain_constant(value) or (origin and _name_in(origin.module, value)):
        return text
    value = from_triton(value)
    if isinstance(value, DType):
        return str(constant_text(value))
    if origin and isinstance(value, enum.Enum) and (name := _name_in(origin.module, type(value))):
        return f"{name}.{value.name}"
    if type(value) is tuple:
        items = [object_constant(item, origin) for item in value]
        return f"({''.join(f'{item}, ' for item in items)})" if all(items) else ""
    with contextlib.suppress(ValueError, SyntaxError):
        if ast.literal_eval(repr(value)) == value:
            return repr(value)
    return ""


def is_literal(text: str) -> bool:
    """Whether a constant's text has the same meaning in any module."""
    with contextlib.suppress(ValueError):
        parse_constant(text)
        return True
    return False
