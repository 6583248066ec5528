"""The functions whose results need several elements: sums, scans and lookups."""

import functools
import math
from typing import Any

from ..sizes.numbers import is_symbolic, larger, same
from ..sizes.path import TensorError
from .copies import cat, contiguous, converted, is_fp8, item, to
from .kernels import BLOCK, Address, Kernel, cast, for_each, merged, triton_type
from .tensor import OPERATIONS, Tensor, allocate, axis_of, call, operation, real, torch, unsupported
from .views import expand, flatten, movedim, narrow, select, unsqueeze

# The first value, the step, and the function that joins the lanes. A NaN stays, as in PyTorch.
_WAYS = {
    "sum": ("0", "total + x", "tl.sum"),
    "amax": ("LOWEST", "tl.where((x > total) | (x != x), x, total)", "tl.max"),
    "amin": ("HIGHEST", "tl.where((x < total) | (x != x), x, total)", "tl.min"),
}


def _wide(dtype: Any) -> Any:
    if is_fp8(dtype) or dtype == torch().uint64:
        unsupported("sum", f" for {dtype}")
    if not dtype.is_floating_point:
        return torch().int64
    return torch().float64  # A long sum in fp32 would drift further than PyTorch's.


def _reduce(name: str, x: Tensor, dim: Any, keepdim: bool, dtype: Any) -> Tensor:
    dims = [dim] if isinstance(dim, int) else list(dim or range(x.ndim))
    reduced = sorted({axis_of(each, x.ndim) for each in dims} & set(range(x.ndim)))
    kept = [axis for axis in range(x.ndim) if axis not in reduced]
    count = math.prod(x.shape[axis] for axis in reduced)
    if name in {"amax", "amin"} and count == 0:
        raise TensorError(f"{name}: expected the reduced dimensions to have elements")
    out = allocate([x.shape[axis] for axis in kept], dtype)
    outer = merged(out.shape, [out.strides, [x.strides[axis] for axis in kept]])
    inner = merged([x.shape[a] for a in reduced], [[x.strides[a] for a in reduced]])
    # Neighbouring lanes should read neighbouring elements.
    steps = 16 if outer and same(outer[-1].strides[1], 1) else BLOCK
    steps = steps if is_symbolic(count) else min(steps, 1 << (max(count, 1) - 1).bit_length())
    rows, wide = min(BLOCK // steps, 64), _wide(dtype)
    first, step, join = _WAYS.get(name, _WAYS["sum"])
    ends = ('float("-inf")', 'float("inf")') if wide.is_floating_point else (-(2**63), 2**63 - 1)
    first = first.replace("LOWEST", str(ends[0])).replace("HIGHEST", str(ends[1]))

    kernel = Kernel(name)
    kernel.tensor("out", out)
    kernel.tensor("a", x)
    kernel.write(f"i = tl.program_id(0).to(tl.int64) * {rows} + tl.arange(0, {rows})[:, None]")
    kernel.write(f"inside = i < {kernel.integer(out.shape.numel())}")
    target, row = kernel.offsets("i", outer, 2)
    kernel.write(f"total = tl.full([{rows}, {steps}], {first}, {triton_type(wide)})")
    with kernel.block(f"for start in range(0, {kernel.integer(count)}, {steps}):"):
        kernel.write(f"j = start + tl.arange(0, {steps})[None, :].to(tl.int64)")
        (column,) = kernel.offsets("j", inner, 1)
        kernel.write(f"mask = inside & (j < {kernel.integer(count)})")
        value = converted(f"tl.load(a + {row} + {column}, mask=mask)", x.dtype, dtype)
        kernel.write(f"x = {converted(value, dtype, wide)}")
        kernel.write(f"total = tl.where(mask, {step}, total)")
    kernel.write(f"result = {join}(total, 1)[:, None]")
    if join != "tl.sum" and wide.is_floating_point:
        kernel.write("result += tl.sum(tl.where(total != total, total, 0), 1)[:, None]")
    if name == "mean":
        kernel.write(f"result = result / {cast(kernel.scalar(count), wide)}[:, None]")
    kernel.write(f"tl.store(out + {target}, {converted('result', wide, dtype)}, mask=inside)")
    if not same(out.shape.numel(), 0):
        kernel.launch((out.shape.numel() + rows - 1) // rows)
    return functools.reduce(unsqueeze, reduced, out) if keepdim else out


def _summed_type(x: Tensor, dtype: Any) -> Any:
    return dtype or (x.dtype if real(x).dtype.is_floating_point else torch().int64)


@operation()
def _sum(
    x: Tensor, dim: Any = None, keepdim: bool = False, dtype: Any = None, axis: Any = None
) -> Tensor:
    return _reduce("sum", x, dim if axis is None else axis, keepdim, _summed_type(x, dtype))


@operation()
def mean(x: Tensor, dim: Any = None, keepdim: bool = False, dtype: Any = None) -> Tensor:
    if not (dtype or x.dtype).is_floating_point:
        raise TensorError("mean(): the input's dtype must be a floating point dtype")
    return _reduce("mean", x, dim, keepdim, dtype or x.dtype)


def _extreme(name: str, x: Tensor, dim: Any = None, keepdim: bool = False) -> Tensor:
    return _reduce(name, x, dim, keepdim, real(x).dtype)


def _whole_or_pair(name: str, x: Tensor, *more: Any, **named: Any) -> Any:
    if len(more) == 1 and type(more[0]) is Tensor:
        return call(f"{name}imum", x, more[0])
    if more or named:
        unsupported(name, f" with its indices. For the values alone, a{name} works")
    return _extreme(f"a{name}", x)


for _name in ("max", "min"):
    OPERATIONS[_name] = functools.partial(_whole_or_pair, _name)
    OPERATIONS[f"a{_name}"] = functools.partial(_extreme, f"a{_name}")


def _truth(x: Tensor, result: Tensor) -> Tensor:
    return to(result, x.dtype) if x.dtype == torch().uint8 else result


OPERATIONS.update(
    any=lambda x, *more, **named: _truth(x, _sum(to(x, torch().bool), *more, **named).ne(0)),
    all=lambda x, *more, **named: _truth(x, _sum(call("logical_not", x), *more, **named).eq(0)),
)


@operation()
def cumsum(x: Tensor, dim: int, dtype: Any = None) -> Tensor:
    out = allocate(x.shape, _summed_type(x, dtype))
    target, source = (movedim(t, dim, -1) if t.ndim else unsqueeze(t, 0) for t in (out, x))
    wide, kernel = _wide(out.dtype), Kernel("cumsum")
    kernel.tensor("out", out)
    kernel.tensor("a", x)
    kernel.write("i = tl.program_id(0).to(tl.int64)")
    outer = merged(target.shape[:-1], [target.strides[:-1], source.strides[:-1]])
    rows, count = kernel.offsets("i", outer, 2), kernel.integer(target.shape[-1])
    strides = [kernel.integer(each.strides[-1]) for each in (target, source)]
    value = converted(
        f"tl.load(a + {rows[1]} + j * {strides[1]}, mask=j < {count}, other=0)", x.dtype, out.dtype
    )
    kernel.write(f"""
        total = tl.zeros([1], {triton_type(wide)})
        for start in range(0, {count}, 256):
            j = start + tl.arange(0, 256).to(tl.int64)
            x = {converted(value, out.dtype, wide)}
            sums = {converted("(total + tl.cumsum(x, 0))", wide, out.dtype)}
            tl.store(out + {rows[0]} + j * {strides[0]}, sums, mask=j < {count})
            total += tl.sum(x, 0)
    """)
    kernel.launch(math.prod(target.shape[:-1]))
    return out


@operation()
def diff(x: Tensor, n: int = 1, dim: int = -1, prepend: Any = None, append: Any = None) -> Any:
    if n != 1 or x.dtype == torch().bool:
        unsupported("diff", " with these arguments")
    if prepend is not None or append is not None:
        x = cat([each for each in (prepend, x, append) if each is not None], dim)
    length = larger((size := x.shape[axis_of(dim, x.ndim)]) - 1, 0)
    ends = [
        x.seen_as(x.shape, x.strides) if size == 0 else narrow(x, dim, i, length) for i in (1, 0)
    ]
    return call("sub", *ends)


def _look_up(x: Tensor, axis: int, index: Tensor, *, wraps: bool) -> Tensor:
    """The axes of `index` take the place of x's axis."""
    if real(index).dtype not in {torch().int32, torch().int64}:
        unsupported("index", " with a mask")
    before, after = x.shape[:axis], x.shape[axis + 1 :]
    out = allocate([*before, *index.shape, *after], x.dtype)
    places = index.seen_as(out.shape, [*[0] * len(before), *index.strides, *[0] * len(after)])
    starts = x.seen_as(out.shape, [*x.strides[:axis], *[0] * index.ndim, *x.strides[axis + 1 :]])
    operands = {"a": Address(starts), "b": places, "size": x.shape[axis], "stride": x.strides[axis]}
    lines = f"""
        place = {"tl.where(b < 0, b + size, b)" if wraps else "b"}
        valid = (place >= 0) & (place < size)
        tl.device_assert(valid | ~inside, "an index is out of bounds")
    """
    for_each("index", out, "tl.load(a + place * stride, mask=inside & valid)", operands, lines)
    return out


@operation()
def take_rows(x: Tensor, index: Tensor) -> Tensor:
    if not (call("is_contiguous", x) and call("is_contiguous", index)):
        unsupported("index", " for this layout")
    return _look_up(x, 0, index, wraps=True)


@operation()
def index_select(x: Tensor, dim: int, index: Tensor) -> Tensor:
    return _look_up(real(x), axis_of(dim, x.ndim), flatten(index), wraps=False)


@operation()
def repeat_interleave(x: Tensor, repeats: Any, dim: int | None = None) -> Tensor:
    x, axis = (flatten(real(x)), 0) if dim is None else (real(x), axis_of(dim, x.ndim))
    if type(repeats) is not Tensor:
        if repeats < 0:
            raise TensorError("repeats can not be negative")
        shape = [*x.shape[: axis + 1], repeats, *x.shape[axis + 1 :]]
        copies = call("clone", expand(unsqueeze(x, axis + 1), shape), torch().contiguous_format)
        return flatten(copies, axis, axis + 1)
    ends = cumsum(counts := contiguous(expand(repeats, [x.shape[axis]])), 0)
    if x.shape[axis] == 0:
        return index_select(x, axis, ends)
    lines = 'tl.device_assert((a >= 0) | ~inside, "repeats can not be negative")'
    for_each("check_repeats", allocate(counts.shape, counts.dtype), "a", {"a": counts}, lines)
    index = allocate([item(select(ends, 0, -1))], torch().int64)
    # A binary search for the first end that is above i.
    lines = """
        low = i * 0
        high = low + size
        while tl.max(high - low, 0) > 0:
            middle = (low + high) // 2
            above = tl.load(a + middle, mask=low < high) > i
            low = tl.where(above | (low == high), low, middle + 1)
            high = tl.where(above, middle, high)
    """
    operands = {"a": Address(ends.seen_as(index.shape, [0])), "size": x.shape[axis]}
    for_each("repeat_interleave", index, "low", operands, lines)
    return index_select(x, axis, index)
