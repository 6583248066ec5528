"""A @triton.jit function."""

import gc
import hashlib
import inspect
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from triton.runtime.jit import JITFunction

# The path of a function ends with this if the function was made only to check a closure.
COPY_SUFFIX = ".copy"


class Place(NamedTuple):
    path: str
    line: int


class Parameter(NamedTuple):
    name: str
    position: int
    is_constexpr: bool
    is_annotated: bool
    is_float: bool  # True if the annotation is a float type.
    has_default: bool
    default: object


class JitFunction:
    def __init__(self, function: object) -> None:
        self._function: Any = function

    @property
    def value(self) -> object:
        """The function itself, to be frozen."""
        function: object = self._function
        return function

    @property
    def name(self) -> str:
        return str(self._function.fn.__name__)

    @property
    def module_name(self) -> str:
        return str(self._function.fn.__module__)

    @property
    def is_gluon(self) -> bool:
        return bool(getattr(self._function, "is_gluon", bool)())

    @property
    def parameters(self) -> list[Parameter]:
        return [
            Parameter(
                p.name,
                p.num,
                p.is_constexpr,
                bool(p.annotation),
                bool(re.match(r"(tl\.)?(fp|bf|float)", p.annotation or "")),
                p.has_default,
                p.default,
            )
            for p in self._function.params
        ]

    @property
    def is_variadic(self) -> bool:
        kinds = {p.kind for p in self._function.signature.parameters.values()}
        return bool(kinds & {inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD})

    @property
    def has_pre_run_hooks(self) -> bool:
        return bool(getattr(self._function, "pre_run_hooks", None))

    @property
    def text(self) -> str:
        return str(self._function.src)

    @property
    def path(self) -> str:
        return str(self._function.fn.__code__.co_filename)

    @property
    def place(self) -> Place:
        """The line of `def`, from which Triton counts a function's lines."""
        lines, first = inspect.getsourcelines(self._function.fn)
        offset = next(i for i, line in enumerate(lines) if line.lstrip().startswith("def "))
        return Place(self.path, first + offset)

    def do_not_specialize(self, parameter: Parameter) -> None:
        self._function.params[parameter.position].do_not_specialize = True

    def first_releases_key(self, constants: Iterable[object]) -> str:
        """Return the hash under which infini-build's first release stored tuning results.

        This hash does not detect some changes to the code.
        """
        text = ""
        given: list[Any] = list(filter(is_jit_function, constants))
        for function in [self._function, *given]:
            text += function.cache_key
            values = sorted(
                f"{name}={value!r}" for (name, _), (value, _) in function.used_global_vals.items()
            )
            text += re.sub(r" at 0x[0-9a-f]+", "", str(values))
        return hashlib.sha256(text.encode()).hexdigest()


def is_jit_function(value: object) -> bool:
    # isinstance would ask a lazy proxy for its class, and that would load the proxy.
    return issubclass(type(value), JITFunction)


def all_functions() -> list[JitFunction]:
    """Return every @triton.jit function, except those that Triton created during its own import."""
    functions = map(JitFunction, filter(is_jit_function, gc.get_objects()))
    return [function for function in functions if not function.path.endswith(COPY_SUFFIX)]
