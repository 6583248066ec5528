"""A @triton.jit function."""

import gc
import hashlib
import inspect
import re
import sys
from collections.abc import Iterable, Mapping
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
    named_tuple: object  # The annotation, if that is the class of a named tuple.


def named_tuple_in(annotation: object, scope: Mapping[str, object]) -> object:
    """Return None unless the annotation is, or names, the class of a named tuple."""
    name = getattr(annotation, "__forward_arg__", None) if _is_typings(annotation) else annotation
    found: Any = scope.get(name) if type(name) is str else annotation
    is_one = type(found) is type and issubclass(found, tuple) and hasattr(found, "_fields")
    return found if is_one else None


def inner_named_tuples(kind: Any) -> dict[str, object]:
    """Return the class of each field of a named tuple that is itself annotated as a named tuple."""
    scope = getattr(sys.modules.get(kind.__module__), "__dict__", {})
    found = {n: named_tuple_in(a, scope) for n, a in getattr(kind, "__annotations__", {}).items()}
    return {name: inner for name, inner in found.items() if inner}


def field_names(kind: object) -> tuple[str, ...]:
    return tuple(getattr(kind, "_fields", ()))


def with_fields(kind: Any, value: object) -> object:
    """Turn a tuple into the named tuple `kind`. Raise ValueError if its length is wrong."""
    if kind is None or type(value) is not tuple:
        return value
    if len(value) != len(kind._fields):
        raise ValueError(
            f"a {kind.__name__} has the fields {', '.join(kind._fields)}. Pass one item for each."
        )
    inner = map(inner_named_tuples(kind).get, kind._fields)
    return kind._make(map(with_fields, inner, value))


def _is_typings(value: object) -> bool:
    return type(value).__module__ in {"typing", "annotationlib"}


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
    def scope(self) -> Mapping[str, object]:
        scope: Mapping[str, object] = self._function.fn.__globals__
        return scope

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
                named_tuple_in(self._function.signature.parameters[p.name].annotation, self.scope),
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

    def annotate(self, parameter: Parameter, kind: str) -> None:
        """`kind` is a type as Triton spells it, such as i64 or *fp32."""
        vars(self._function.params[parameter.position]).update(
            annotation=kind, annotation_type=kind
        )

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
