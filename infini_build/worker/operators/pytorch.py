"""Leads PyTorch's functions to the stand-ins. Only this file uses PyTorch's private interfaces."""

import functools
import importlib
import math
import operator
import pickle
import sys
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ..triton.launches import Patch
from .sizes import numbers
from .sizes.numbers import expression_of, is_symbolic, number
from .sizes.path import Path, TensorError, is_users, refuse
from .tensors import copies, elementwise, reductions, views
from .tensors.tensor import OPERATIONS, SESSION, Tensor, call, torch

# Importing these modules fills OPERATIONS.
_MODULES = (copies, elementwise, reductions, views)
_RANDOM = "manual_seed initial_seed seed rand randn randint randperm normal bernoulli multinomial"


def _has_stand_in(value: object) -> bool:
    if isinstance(value, list | tuple):
        return any(map(_has_stand_in, value))
    return type(value) is Tensor


def _leading(name: str, real: Callable[..., Any]) -> Callable[..., Any]:
    """PyTorch would reject a stand-in for a size, before it asks the stand-in for a tensor."""

    def function(*given: Any, **named: Any) -> Any:
        is_ours = _has_stand_in([given, list(named.values())])
        if name in copies.FACTORIES and is_users(sys._getframe(1)):
            is_ours |= copies.is_here(named.get("device"))
        return call(name, *given, **named) if is_ours else real(*given, **named)

    return function


def _refusing(name: str, *_: object, **__: object) -> None:
    refuse(f"an operator cannot repeat {name}.\nName the function that calls it in EXTERNAL.")


def patches() -> Iterator[Patch]:
    module = torch()
    for name in {*OPERATIONS, *SESSION.externals}:
        if callable(real := vars(module).get(name)):
            yield module, name, _leading(name, real)
    yield module, "is_tensor", lambda value: isinstance(value, Tensor | module.Tensor)
    nothing = [
        (module.autograd.function.FunctionCtx, "save_for_backward save_for_forward mark_dirty"),
        (module.autograd.function.FunctionCtx, "mark_non_differentiable"),
        (module.cuda.device, "__init__ __enter__ __exit__"),
        (getattr(module.cuda, "_DeviceGuard", None), "__init__ __enter__ __exit__"),
        (getattr(getattr(module, "accelerator", None), "device_index", None), "__enter__ __exit__"),
        (module.cuda, "set_device synchronize empty_cache"),
    ]
    for owner, names in nothing:
        for name in names.split() if owner else ():
            yield owner, name, lambda *_, **__: None
    for name in ("current_stream", "stream", "is_current_stream_capturing", "mem_get_info"):
        yield module.cuda, name, functools.partial(_refusing, f"torch.cuda.{name}")
    for name in _RANDOM.split():
        yield module, name, functools.partial(_refusing, f"the random function torch.{name}")


def random_state() -> bytes:
    """Return the state of PyTorch's and NumPy's generators on the host."""
    numpys = sys.modules.get("numpy.random")
    return pickle.dumps([torch().get_rng_state().tolist(), numpys and numpys.get_state()])


def parameter_names(function: Any) -> list[str]:
    """Return the names of an operator's parameters, for the header. They may be incomplete."""
    overload = getattr(function, "default", None) or getattr(function, function.overloads()[0])
    return [each.name for each in overload._schema.arguments]


class Layout(NamedTuple):
    """A tensor that an EXTERNAL function returns. A size that depends on data is None."""

    dtype: Any
    shape: list[Any]


_SYMPY: dict[str, Callable[..., Any]] = {
    "Add": lambda *terms: sum(terms),
    "Mul": lambda *factors: math.prod(factors),
    **dict.fromkeys(("FloorDiv", "CleanDiv"), operator.floordiv),
    **dict.fromkeys(("Mod", "PythonMod"), operator.mod),
    **dict.fromkeys(("Pow", "PowByNatural"), operator.pow),
    "Max": lambda *each: functools.reduce(numbers.larger, each),
    "Min": lambda *each: functools.reduce(numbers.smaller, each),
    "Equality": operator.eq,
    "Unequality": operator.ne,
    "Not": operator.not_,
    "LessThan": operator.le,
    "StrictLessThan": operator.lt,
    "GreaterThan": operator.ge,
    "StrictGreaterThan": operator.gt,
    "And": lambda *each: all(each),
    "Or": lambda *each: any(each),
}


class FakeCall:
    """Runs a function on PyTorch's fake tensors, to find the shapes of its results."""

    def __init__(self, *, is_operator: bool) -> None:
        self._is_operator = is_operator
        self._shapes = importlib.import_module("torch.fx.experimental.symbolic_shapes")
        self._environment = self._shapes.ShapeEnv()
        fake = importlib.import_module("torch._subclasses.fake_tensor")
        self._mode = fake.FakeTensorMode(shape_env=self._environment)
        self._symbols: dict[Any, Any] = {}  # For each expression, its SymInt.
        self._sizes: dict[Any, Any] = {}  # For each symbol, its size.
        self._tensors: list[tuple[Any, Tensor]] = []

    def _size(self, size: Any) -> Any:
        # PyTorch assumes that a symbol is at least 2.
        if not is_symbolic(size := number(expression_of(size))) or -1 <= size <= 1:
            return int(size)
        if size < 0:
            return -self._size(-size)
        if (node := expression_of(size)) not in self._symbols:
            low, high = Path.current.facts.range(node)
            hint = int(min(max(low, 1920), high))
            name = importlib.import_module("torch._dynamo.source").ConstantSource(
                f"n{len(self._symbols)}"
            )
            symbol = self._environment.create_symbol(hint, name, self._shapes.DimDynamic.DYNAMIC)
            self._symbols[node] = self._environment.create_symintnode(symbol, hint=hint)
            self._sizes[symbol] = size
        return self._symbols[node]

    def _fake(self, value: Any) -> Any:
        if type(value) is Tensor:
            shape = list(map(self._size, value.shape))
            with self._mode:
                self._tensors.append((torch().empty(shape, dtype=value.dtype), value))
            return self._tensors[-1][0]
        if isinstance(value, list | tuple):
            return (list if type(value) is list else tuple)(map(self._fake, value))
        if is_symbolic(value):
            if value.kind is not float:
                return self._size(value) if value.kind is int else bool(value)
            # A shape that depends on this float must not get a value.
            return math.nan if self._is_operator else self._environment.create_unbacked_symfloat()
        return value

    def _ours(self, formula: Any) -> Any:
        """Raise KeyError for a formula that depends on data."""
        if formula.is_Integer or formula.is_Symbol:
            return int(formula) if formula.is_Integer else self._sizes[formula]
        return _SYMPY[type(formula).__name__](*map(self._ours, formula.args))

    def _result_size(self, size: Any) -> Any:
        try:
            return size if type(size) is int else self._ours(size.node.expr)
        except KeyError:
            return None

    def _result(self, value: Any) -> Any:
        if isinstance(value, list | tuple):
            items = list(map(self._result, value))
            return type(value)(*items) if hasattr(value, "_fields") else type(value)(items)
        if not isinstance(value, torch().Tensor):
            if value is not None:
                refuse("an EXTERNAL function may return only tensors and None.")
            return None
        for fake, given in self._tensors:
            if value is fake and call("is_contiguous", given):
                return given
            if value is fake:
                refuse("an EXTERNAL function may return its argument only if that is contiguous.")
            if value.untyped_storage()._cdata == fake.untyped_storage()._cdata:
                refuse("an EXTERNAL function may not return a view of its argument.")
        return Layout(value.dtype, list(map(self._result_size, value.shape)))

    def run(self, function: Callable[..., Any], given: Any, named: dict[str, Any]) -> Any:
        """Return the results, with a Layout for each new tensor."""
        given, named = self._fake(given), {n: self._fake(v) for n, v in named.items()}
        with self._mode:
            result = function(*given, **named)
        for guard in self._environment.guards:
            if not self._ours(guard.expr):
                raise TensorError("the shapes of this EXTERNAL call are not known for these sizes")
        return self._result(result)
