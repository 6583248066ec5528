"""The functions that allocate, fill, copy and convert tensors."""

import functools
import math
from collections.abc import Sequence
from typing import Any

from ..sizes import algebra
from ..sizes.numbers import Size, expression_of, is_at_most, is_equal, kind_of, number, same
from ..sizes.path import Path, TensorError, refuse
from .kernels import cast, for_each, triton_type
from .tensor import (
    OPERATIONS,
    SESSION,
    Tensor,
    address,
    allocate,
    axis_of,
    call,
    is_surely_contiguous,
    operation,
    pointer,
    real,
    span,
    torch,
    unsupported,
)
from .views import expand, format_order, is_contiguous, listed, narrow, unsqueeze, view

_MOST_LISTED = 64


def is_fp8(dtype: Any) -> bool:
    return bool(dtype.is_floating_point and dtype.itemsize == 1)


def _is_outside(strides: Sequence[tuple[Size, Size]], shape: Sequence[Size]) -> bool | None:
    """Compare the strides of two axes in each operand. None means no answer."""
    for a, b in strides:
        if a == 0 or b == 0:
            continue
        # A multiple of a positive stride is not smaller, whatever the sizes are.
        for inner, outer, answer in ((b, a, True), (a, b, False)):
            times, rest = algebra.divide(expression_of(outer), expression_of(inner))
            if rest == 0 and times != 1:
                return answer
        if a != b:
            return bool(a > b)
        if shape[0] > shape[1]:
            return True
    return None


def order_like(shape: Sequence[Size], tensors: Sequence[Tensor]) -> list[int] | None:
    """PyTorch lays out a new tensor like its sources. Return its axes, the outermost first."""
    if all(map(is_contiguous, tensors)) or math.prod(shape) == 0:
        return None
    strides = [expand(x, shape).strides for x in tensors]
    order = list(reversed(range(len(shape))))
    for start in range(1, len(order)):
        moving = start
        for other in reversed(range(start)):
            a, b = order[other], order[moving]
            pairs = [(each[a], each[b]) for each in strides]
            found = _is_outside(pairs, (shape[a], shape[b]))
            if found is False:
                break
            if found:
                order[other], order[moving], moving = b, a, other
    return order[::-1]


def _same_view(a: Tensor, b: Tensor) -> bool:
    numbers = zip((a.offset, *a.strides), (b.offset, *b.strides), strict=True)
    return a.memory is b.memory and a.itemsize == b.itemsize and all(same(*n) for n in numbers)


def may_clash(out: Tensor, x: Tensor) -> bool:
    """Whether a kernel could write an element of `out` before it reads that memory from `x`."""
    if _same_view(out, x):
        return False
    if out.memory is x.memory:
        return True
    if not (out.memory.is_argument and x.memory.is_argument):
        return False
    ends = [(address(t), address(t) + span(t) * t.itemsize) for t in (out, x)]
    apart = (is_at_most(a[1], b[0]) for a, b in (ends, ends[::-1]))
    return not Path.current.decide(algebra.joined("or", *apart))


def store(label: str, out: Tensor, formula: str, operands: dict[str, Any]) -> Tensor:
    """Like `for_each`, but it broadcasts the operands, and they may overlap `out`."""
    may_repeat = out.memory.is_argument and not is_surely_contiguous(out)
    axes = [(n, s) for n, s in zip(out.shape, out.strides, strict=True) if may_repeat or same(s, 0)]
    repeats = (algebra.joined("and", is_equal(s, 0), is_at_most(2, n)) for n, s in axes)
    has_elements = is_at_most(1, out.shape.numel())
    if Path.current.decide(algebra.joined("and", algebra.joined("or", *repeats), has_elements)):
        raise TensorError("more than one element of the written-to tensor has the same address")
    operands = {n: expand(x, out.shape) if type(x) is Tensor else x for n, x in operands.items()}
    if any(may_clash(out, x) for x in operands.values() if type(x) is Tensor):
        between = allocate(out.shape, out.dtype)
        for_each(label, between, formula, operands)
        return copy_(out, between)
    for_each(label, out, formula, operands)
    return out


def _bits(x: Tensor) -> Tensor:
    """As integers, any type can be copied on any card."""
    return view(x, getattr(torch(), f"int{8 * x.itemsize}"))


def copy_apart(out: Tensor, x: Tensor) -> Tensor:
    """Copy between tensors of one shape and dtype that do not overlap. This never branches."""
    for_each("copy", _bits(out), "a", {"a": _bits(x)})
    return out


@operation()
def copy_(x: Tensor, src: Any, non_blocking: bool = False) -> Tensor:
    if kind_of(src):
        return fill_(x, src)
    if real(x).dtype == real(src).dtype:
        if not _same_view(x, expand(src, x.shape)):
            store("copy", _bits(x), "a", {"a": _bits(src)})
    elif is_fp8(x.dtype):
        # Triton clamps a large number, but PyTorch gives NaN.
        unsupported("to", f" for {x.dtype}")
    else:
        value = "a.to(tl.float32)" if is_fp8(src.dtype) else "a"
        store("convert", x, converted(value, src.dtype, x.dtype), {"a": src})
    return x


def converted(value: str, old: Any, new: Any) -> str:
    """Like PyTorch, go through fp32 to and from a 16-bit float."""
    if old == new:
        return value
    is_half = any(each.is_floating_point and each.itemsize == 2 for each in (old, new))
    value = f"{value}.to(tl.float32)" if is_half else value
    return cast(f"{value}.to(tl.int64)" if new == torch().uint8 else value, new)


def check_fits(value: Any, dtype: Any) -> None:
    """PyTorch rejects a number that is too large for the tensor that it goes into."""
    is_float = dtype.is_floating_point
    if kind_of(value) in {None, bool} or dtype == torch().bool or (is_float and dtype.itemsize > 2):
        return
    if is_float:
        size = abs(value * 1.0)
        fits = not size > torch().finfo(dtype).max or size == math.inf
    else:
        most = torch().iinfo(dtype).max
        fits = dtype.itemsize == 8 or -most - dtype.is_signed <= value <= most
    if not fits:
        raise TensorError(f"the value cannot be converted to {dtype} without overflow")


def scalar_type(value: Any) -> Any:
    """The dtype in which a kernel of ours receives a number."""
    return torch().float64 if kind_of(value) is float else torch().int64


@operation()
def fill_(x: Tensor, value: Any) -> Tensor:
    if not kind_of(value):
        return copy_(x, value)
    if type(value) in {bool, int, float}:
        # PyTorch converts the number, and raises its own error if the number does not fit.
        try:
            element = torch().ones(1, dtype=torch().float64).new_full([1], value, dtype=x.dtype)
        except RuntimeError as error:
            raise TensorError(str(error)) from None
        bits = _bits(x).dtype
        store("fill", _bits(x), cast("a", bits), {"a": element.view(bits).item()})
    elif is_fp8(x.dtype):
        unsupported("fill_", f" for {x.dtype}")
    else:
        check_fits(value, x.dtype)
        store("fill", x, converted("a", scalar_type(value), x.dtype), {"a": value})
    return x


def is_here(device: Any) -> bool:
    """Whether a `device` argument names the device that the operator runs on."""
    if device is None:
        return bool(SESSION.device.type == "cpu")
    named = SESSION.device if isinstance(device, int) else torch().device(device)
    if (device if isinstance(device, int) else named.index) not in {None, 0}:
        refuse(f"an operator runs on one device, and cannot use {device}.")
    return bool(named.type == SESSION.device.type or (SESSION.is_host and named.type != "cpu"))


def _checked(
    device: Any = None,
    layout: Any = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
    non_blocking: bool = False,
) -> None:
    if (device is not None and not is_here(device)) or pin_memory:
        refuse("an operator keeps its tensors on the device.\nName this function in EXTERNAL.")
    if requires_grad or layout not in {None, torch().strided}:
        refuse("an operator supports no gradients and no sparse tensors.")


def _natural_type(value: Any) -> Any:
    kinds = {bool: torch().bool, int: torch().int64, float: torch().get_default_dtype()}
    return value.dtype if type(value) is Tensor else kinds[kind_of(value) or float]


def _like_number(value: Any) -> Any:
    """Return a number of the kind that item() would give."""
    if type(value) is not Tensor:
        return value
    return 0.0 if value.dtype.is_floating_point else value.dtype == torch().bool or 0


def _dtype(given: Any, default: Any) -> Any:
    if isinstance(given, type):
        return {"bool": torch().bool, "int": torch().int64}.get(given.__name__, torch().float64)
    return given or default


def _made(value: Any, shape: Any, dtype: Any, order: Any = None, **more: Any) -> Tensor:
    _checked(**more)
    x = allocate([call("item", n) if type(n) is Tensor else n for n in shape], dtype, order)
    return x if value is None else fill_(x, value)


def _new(value: Any, *given: Any, size: Any = None, dtype: Any = None, **more: Any) -> Tensor:
    shape = listed(given or [size])
    order = format_order(more.pop("memory_format", None) or torch().contiguous_format, len(shape))
    return _made(value, shape, _dtype(dtype, torch().get_default_dtype()), order, **more)


def _new_from(value: Any, x: Tensor, *given: Any, dtype: Any = None, **more: Any) -> Tensor:
    return _new(value, *given, dtype=dtype or x.dtype, **more)


def _like(
    value: Any, x: Tensor, dtype: Any = None, memory_format: Any = None, **more: Any
) -> Tensor:
    is_kept = memory_format in {None, torch().preserve_format}
    order = order_like(real(x).shape, [x]) if is_kept else format_order(memory_format, x.ndim)
    return _made(value, x.shape, _dtype(dtype, x.dtype), order, **more)


for _name, _value in {"empty": None, "zeros": 0, "ones": 1}.items():
    OPERATIONS[_name] = functools.partial(_new, _value)
    OPERATIONS[f"new_{_name}"] = functools.partial(_new_from, _value)
    OPERATIONS[f"{_name}_like"] = functools.partial(_like, _value)
OPERATIONS.update(
    full=lambda size, fill_value, dtype=None, **more: _new(
        fill_value, size, dtype=dtype or _natural_type(_like_number(fill_value)), **more
    ),
    new_full=lambda x, size, fill_value, **more: _new_from(fill_value, x, size, **more),
    full_like=lambda x, fill_value, **more: _like(fill_value, x, **more),
    zero_=lambda x: fill_(x, 0),
    type_as=lambda x, other: call("to", x, other.dtype),
    cuda=lambda x, *_, **__: x,
)
# These functions take no tensor, so only their `device` says whether they are a part of the trace.
FACTORIES = ("empty", "zeros", "ones", "full", "arange", "tensor", "as_tensor", "empty_strided")


@operation()
def empty_strided(size: Any, stride: Any, dtype: Any = None, **more: Any) -> Tensor:
    count = span(_new(None, 0, dtype=dtype, **more).seen_as(size, stride))
    return _new(None, count, dtype=dtype).seen_as(size, stride)


@operation()
def clone(x: Tensor, memory_format: Any = None) -> Tensor:
    return copy_(_like(None, x, memory_format=memory_format), x)


@operation()
def contiguous(x: Tensor, memory_format: Any = None) -> Tensor:
    wanted = memory_format or torch().contiguous_format
    return x if is_contiguous(x, wanted) else clone(x, wanted)


@operation("type")
def to(
    x: Tensor,
    *given: Any,
    dtype: Any = None,
    copy: bool = False,
    memory_format: Any = None,
    **more: Any,
) -> Tensor:
    for each in given:
        if type(each) in {Tensor, torch().dtype}:
            dtype = getattr(each, "dtype", each)
        elif not isinstance(each, bool):
            more["device"] = each
    # The flags are non_blocking and copy.
    copy = copy or any([each for each in given if isinstance(each, bool)][1:])
    _checked(**more)
    if memory_format not in {None, torch().preserve_format} and not is_contiguous(x, memory_format):
        unsupported("to", " with a memory format")
    if _dtype(dtype, x.dtype) == x.dtype and not copy:
        return x
    return copy_(_like(None, x, dtype, memory_format), x)


for _name, _type in {
    "float": "float32",
    "double": "float64",
    "half": "float16",
    "bfloat16": "bfloat16",
    "long": "int64",
    "int": "int32",
    "short": "int16",
    "byte": "uint8",
    "bool": "bool",
}.items():
    OPERATIONS[_name] = lambda x, name=_type: to(x, getattr(torch(), name))


@operation()
def arange(start: Any, end: Any = None, step: Any = 1, dtype: Any = None, **more: Any) -> Tensor:
    start, end = (0, start) if end is None else (start, end)
    if {kind_of(start), kind_of(end), kind_of(step)} != {int}:
        unsupported("arange", " with floats or tensors")
    if step == 0 or (end < start if step > 0 else end > start):
        raise TensorError("upper bound and lower bound inconsistent with step sign")
    out = _new(None, -((start - end) // step), dtype=dtype or torch().int64, **more)
    formula = converted("(a + i * b)", torch().int64, out.dtype)
    for_each("arange", out, formula, {"a": start, "b": step})
    return out


@operation("as_tensor")
def tensor(data: Any, dtype: Any = None, **more: Any) -> Tensor:
    if type(data) is Tensor:
        unsupported("tensor", " of a tensor")
    items = list(data) if isinstance(data, list | tuple) else [data]
    if len(items) > _MOST_LISTED or not all(map(kind_of, items)):
        unsupported("tensor", f", except for a flat list of up to {_MOST_LISTED} numbers")
    widest = max(
        items, key=lambda each: [bool, int, float].index(kind_of(each) or int), default=0.0
    )
    shape = [] if kind_of(data) else [len(items)]
    out = _new(None, shape, dtype=dtype or _natural_type(widest), **more)
    formula = f"tl.zeros([1], {triton_type(out.dtype)})"
    for place, each in enumerate(items):
        value = converted(f"a{place}", scalar_type(each), out.dtype)
        formula = f"tl.where(i == {place}, {value}, {formula})"
    for_each("tensor", out, formula, {f"a{place}": each for place, each in enumerate(items)})
    return out


@operation("concat", "concatenate")
def cat(tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    dtype = functools.reduce(torch().promote_types, (real(x).dtype for x in tensors))
    rank = max(x.ndim for x in tensors)
    # PyTorch skips a tensor whose shape is [0].
    parts = [x for x in tensors if x.ndim == rank or x.shape != (0,)]
    axis, shape = axis_of(dim, rank), list(parts[0].shape)
    for x in parts:
        if not rank or [*x.shape[:axis], *x.shape[axis + 1 :]] != shape[:axis] + shape[axis + 1 :]:
            raise TensorError(f"Sizes of tensors must match except in dimension {axis}")
    if rank in {4, 5} and not any(map(is_contiguous, parts)):
        last = torch().channels_last if rank == 4 else torch().channels_last_3d
        if all(is_contiguous(x, last) for x in parts):
            unsupported("cat", " in the format channels_last")
    shape[axis], start = sum(x.shape[axis] for x in parts), 0
    out = allocate(shape, dtype)
    for x in parts:
        copy_(narrow(out, axis, start, x.shape[axis]), x)
        start += x.shape[axis]
    return out


@operation()
def stack(tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    return cat([unsqueeze(real(x), dim) for x in tensors], dim)


@operation("constant_pad_nd")
def pad(x: Tensor, pad: Sequence[Size], mode: Any = "constant", value: Any = None) -> Tensor:
    if mode != "constant":
        unsupported("pad", " with this mode")
    if x.ndim in {4, 5} and not is_contiguous(x):
        unsupported("pad", " for this layout")
    ends = []
    for axis, before, after in zip(reversed(range(x.ndim)), pad[::2], pad[1::2], strict=False):
        # A negative number removes elements.
        if before < 0:
            x, before = narrow(x, axis, -before, x.shape[axis] + before), 0  # noqa: PLW2901
        if after < 0:
            x, after = narrow(x, axis, 0, x.shape[axis] + after), 0  # noqa: PLW2901
        ends.append((axis, before, after))
    if all(before + after == 0 for _, before, after in ends):
        return clone(x)
    added = {axis: before + after for axis, before, after in ends}
    out = inner = _made(value or 0, [n + added.get(a, 0) for a, n in enumerate(x.shape)], x.dtype)
    for axis, before, _ in ends:
        inner = narrow(inner, axis, before, x.shape[axis])
    copy_(inner, x)
    return out


@operation()
def repeat(x: Tensor, *given: Any) -> Tensor:
    times = listed(given)
    while x.ndim < len(times):
        x = unsqueeze(x, 0)
    out = allocate([n * t for n, t in zip(x.shape, times, strict=True)], x.dtype)
    axes = [
        axis
        for size, count, source, target in zip(x.shape, times, x.strides, out.strides, strict=True)
        for axis in ((count, 0, size * target), (size, source, target))
        if not same(axis[0], 1)
    ]
    shape, sources, targets = ([axis[part] for axis in axes] for part in range(3))
    copy_apart(out.seen_as(shape, targets), x.seen_as(shape, sources))
    return out


@operation()
def item(x: Tensor) -> Any:
    if real(x).shape.numel() != 1:
        raise TensorError(f"a Tensor with {x.shape.numel()} elements cannot be converted to Scalar")
    if x.dtype.is_floating_point and x.itemsize < 4:
        x = to(x, torch().float32)
    path = Path.current
    path.add("read", name := path.new_name("?"), pointer(x.seen_as([], [])))
    if x.dtype.is_floating_point:
        return number(name, float)
    if x.dtype == torch().bool:
        return number(name) != 0
    limits = torch().iinfo(x.dtype)
    path.facts.limit(name, limits.min, limits.max)
    return number(name)


@operation()
def tolist(x: Tensor) -> Any:
    return list(map(tolist, x)) if x.ndim else item(x)
