"""Arithmetic on each element. PyTorch itself chooses the result's dtype."""

import functools
import re
from typing import Any

from ..sizes.numbers import kind_of
from ..sizes.path import TensorError
from .copies import check_fits, converted, copy_, is_fp8, order_like, scalar_type, store, to
from .kernels import cast
from .tensor import OPERATIONS, Tensor, allocate, operation, real, torch, unsupported
from .views import broadcast_shape

_NAN = "tl.where(a != a, a, tl.where(b != b, b, tl.{}(a, b)))"
# In Triton, // and % round towards zero.
_ROUNDED_UP = "((a % b != 0) & ((a < 0) != (b < 0)))"
_FLOAT_ONLY = {
    "true_divide": "DIVIDE(a, b)",
    "reciprocal": "DIVIDE(tl.full([1], 1, a.dtype), a)",
    "sqrt": "ROOT(a)",
    "rsqrt": "DIVIDE(tl.full([1], 1, a.dtype), ROOT(a))",
    "exp": "tl.exp(a)",
    "log": "tl.log(a)",
    "sigmoid": "DIVIDE(tl.full([1], 1, a.dtype), 1 + tl.exp(a * -1))",
}
_INTEGER_ONLY = {
    "floor_divide": f"a // b - {_ROUNDED_UP}.to(a.dtype)",
    "remainder": f"a % b + tl.where({_ROUNDED_UP}, b, b * 0)",
    "fmod": "a % b",
    "bitwise_and": "a & b",
    "bitwise_or": "a | b",
    "bitwise_xor": "a ^ b",
}
_COMPARISONS = {
    "eq": "a == b",
    "ne": "a != b",
    "lt": "a < b",
    "le": "a <= b",
    "gt": "a > b",
    "ge": "a >= b",
    "isnan": "a != a",
    "logical_not": "a == 0",
    "logical_and": "(a != 0) & (b != 0)",
    "logical_or": "(a != 0) | (b != 0)",
}
_FORMULAS = {
    "add": "a + b",
    "sub": "a - b",
    "mul": "a * b",
    "neg": "a * -1",
    "abs": "tl.abs(a)",
    "square": "a * a",
    "minimum": _NAN.format("minimum"),
    "maximum": _NAN.format("maximum"),
    "clamp_min": _NAN.format("maximum"),
    "clamp_max": _NAN.format("minimum"),
    "relu": "tl.where(a < 0, tl.zeros([1], a.dtype), a)",
    **_FLOAT_ONLY,
    **_INTEGER_ONLY,
    **_COMPARISONS,
}


def _sample(value: Any) -> Any:
    """Return a real value that has the same effect on the result's dtype."""
    if kind := kind_of(value):
        return kind(1)
    if is_fp8(real(value).dtype):
        unsupported("arithmetic", f" on {value.dtype}")
    return _one(value.dtype).reshape([1] * min(value.ndim, 1))


@functools.cache
def _one(dtype: Any) -> Any:
    return torch().FloatTensor([1]).to(dtype)


def _result_type(name: str, *operands: Any) -> Any:
    samples = list(map(_sample, operands))
    if kind_of(samples[0]):  # Most of PyTorch's functions take a number only as a later operand.
        samples[0] = _one(torch().result_type(*samples[:2])).clone()
    try:
        return getattr(torch(), name)(*samples).dtype
    except RuntimeError as error:
        raise TensorError(str(error)) from None


def _compute(
    label: str, formula: str, values: dict[str, Any], common: Any, dtype: Any, out: Tensor | None
) -> Tensor:
    """As in PyTorch, tensors are converted to `common`, and 16-bit floats are computed in fp32."""
    is_narrow = common.is_floating_point and common.itemsize == 2
    wide = torch().float32 if is_narrow else torch().int32 if common == torch().bool else common
    is_single = wide == torch().float32
    formula = formula.replace("ROOT", "tl.sqrt_rn" if is_single else "tl.sqrt")
    formula = formula.replace("DIVIDE", "tl.div_rn" if is_single else "tl.fdiv")

    def operand(found: re.Match[str]) -> str:
        name = found[0]
        value = values[name]
        if name == "condition":
            return name
        if type(value) is Tensor:
            return converted(converted(name, value.dtype, common), common, wide)
        first = common if dtype == torch().bool else wide
        return converted(converted(name, scalar_type(value), first), first, wide)

    formula = re.sub(rf"\b({'|'.join(values)})\b", operand, formula)
    tensors = [value for value in values.values() if type(value) is Tensor]
    shape = broadcast_shape(tensors)
    if out is None:
        out = allocate(shape, dtype, order_like(shape, tensors))
    elif not torch().can_cast(dtype, real(out).dtype) or list(out.shape) != shape:
        raise TensorError(f"a result of {dtype} and shape {shape} cannot be stored in {out}")
    return store(label, out, converted(cast(f"({formula})", dtype), dtype, out.dtype), values)


def _apply(name: str, *operands: Any, out: Tensor | None = None) -> Tensor:
    formula = _FORMULAS[name]
    if len(operands) != 1 + bool(re.search(r"\bb\b", formula)):
        unsupported(name, " with these arguments")
    common = dtype = _result_type(name, *operands)
    if name in _COMPARISONS:
        samples = list(map(_sample, operands))
        common = torch().result_type(samples[0], samples[-1])
    if name in {"clamp_min", "clamp_max"}:
        check_fits(operands[1], dtype)
    if name in _INTEGER_ONLY and common.is_floating_point:
        unsupported(name, " for floats")
    return _compute(name, formula, dict(zip("ab", operands, strict=False)), common, dtype, out)


def _with_alpha(name: str, a: Any, b: Any, alpha: Any = 1, out: Tensor | None = None) -> Tensor:
    if kind_of(alpha) and type(alpha) is int and alpha == 1:
        return _apply(name, a, b, out=out)
    dtype, values = _result_type(name, a, b), {"a": a, "b": b, "alpha": alpha}
    if kind_of(alpha) is float and not dtype.is_floating_point:
        raise TensorError("for integer tensors, alpha must not be a floating point number")
    return _compute(name, f"{_FORMULAS[name]} * alpha", values, dtype, dtype, out)


OPERATIONS.update({name: functools.partial(_apply, name) for name in _FORMULAS})
OPERATIONS.update({name: functools.partial(_with_alpha, name) for name in ("add", "sub")})


@operation("divide")
def div(a: Any, b: Any, rounding_mode: str | None = None, out: Tensor | None = None) -> Tensor:
    if rounding_mode != "trunc":
        return _apply("floor_divide" if rounding_mode else "true_divide", a, b, out=out)
    if (dtype := _result_type("mul", a, b)).is_floating_point:
        unsupported("div", " for floats, with this rounding")
    return _compute("div", "a // b", {"a": a, "b": b}, dtype, dtype, out)


@operation()
def _pow(a: Any, exponent: Any, out: Tensor | None = None) -> Tensor:
    if type(exponent) is not int or exponent != 2:
        unsupported("pow", ", except for squares")
    return _apply("square", a, out=out)


@operation("invert")
def bitwise_not(a: Tensor, out: Tensor | None = None) -> Tensor:
    if a.dtype == torch().bool:
        return _apply("logical_not", a, out=out)
    return _apply("bitwise_xor", a, -1, out=out)


@operation("clip")
def clamp(a: Tensor, min: Any = None, max: Any = None, out: Tensor | None = None) -> Tensor:
    if min is None:
        return _apply("clamp_max", a, max, out=out)
    if max is None:
        return _apply("clamp_min", a, min, out=out)
    a = to(a, torch().promote_types(*(_result_type("mul", a, bound) for bound in (min, max))))
    return _apply("clamp_max", _apply("clamp_min", a, min), max, out=out)


@operation()
def where(condition: Tensor, a: Any, b: Any, out: Tensor | None = None) -> Tensor:
    if real(condition).dtype != torch().bool:
        unsupported("where", " with a condition that is not a bool")
    dtype = torch().result_type(_sample(a), _sample(b))
    for each in (a, b):
        check_fits(each, dtype)
    values = {"condition": condition, "a": a, "b": b}
    return _compute("where", "tl.where(condition, a, b)", values, dtype, dtype, out)


@operation()
def masked_fill_(x: Tensor, mask: Tensor, value: Any) -> Tensor:
    check_fits(value, x.dtype)
    value = to(value, x.dtype) if type(value) is Tensor else value
    values = {"condition": real(mask), "a": value, "b": x}
    return _compute("masked_fill", "tl.where(condition, a, b)", values, x.dtype, x.dtype, x)


@operation()
def masked_fill(x: Tensor, mask: Tensor, value: Any) -> Tensor:
    return masked_fill_(copy_(allocate(broadcast_shape([x, mask]), x.dtype), x), mask, value)


def _in_place(function: Any, x: Tensor, *given: Any, **named: Any) -> Any:
    return function(x, *given, **named, out=x)


for _name in (*_FORMULAS, "div", "pow", "clamp", "clip", "bitwise_not"):
    OPERATIONS[f"{_name}_"] = functools.partial(_in_place, OPERATIONS[_name])
