"""The functions that describe a tensor, or return another view of its memory."""

import math
from collections.abc import Sequence
from typing import Any

from ..sizes.numbers import Size, is_at_most, is_certain, kind_of, larger, same, smaller
from ..sizes.path import KindError, NumberError, Path, PlaceError, TensorError
from .tensor import (
    OPERATIONS,
    Tensor,
    address,
    axis_of,
    call,
    contiguity,
    contiguous_strides,
    is_surely_contiguous,
    operation,
    real,
    span,
    torch,
    unsupported,
)

OPERATIONS.update(
    size=lambda x, dim=None: x.shape if dim is None else x.shape[axis_of(dim, x.ndim)],
    stride=lambda x, dim=None: x.strides if dim is None else x.strides[axis_of(dim, x.ndim)],
    numel=lambda x: x.shape.numel(),
    nelement=lambda x: x.shape.numel(),
    dim=lambda x: x.ndim,
    ndimension=lambda x: x.ndim,
    element_size=lambda x: x.itemsize,
    data_ptr=address,
    get_device=lambda x: -1 if x.is_cpu else 0,
    is_floating_point=lambda x: x.dtype.is_floating_point,
    is_complex=lambda _: False,
    is_inference=lambda _: False,
    is_conj=lambda _: False,
    detach=lambda x: x.seen_as(x.shape, x.strides),
)


def listed(given: Sequence[Any]) -> list[Any]:
    """PyTorch accepts several numbers, or one sequence of them."""
    return list(given[0] if len(given) == 1 and isinstance(given[0], tuple | list) else given)


def format_order(memory_format: Any, rank: int) -> list[int]:
    if memory_format == torch().contiguous_format:
        return list(range(rank))
    if (memory_format, rank) not in {(torch().channels_last, 4), (torch().channels_last_3d, 5)}:
        raise TensorError(f"a tensor of rank {rank} cannot have the format {memory_format}")
    return [0, *range(2, rank), 1]


@operation()
def is_contiguous(x: Tensor, memory_format: Any = None) -> bool:
    if memory_format not in {None, torch().contiguous_format}:
        if x.ndim != (4 if memory_format == torch().channels_last else 5):
            return False
        x = permute(x, format_order(memory_format, x.ndim))
    return Path.current.decide(contiguity(x.shape, x.strides))


def _infer_size(x: Tensor, shape: list[Size]) -> list[Size]:
    count = x.shape.numel()
    open_axes = [axis for axis, size in enumerate(shape) if size == -1]
    rest = math.prod(size for axis, size in enumerate(shape) if axis not in open_axes)
    is_valid = len(open_axes) <= 1 and not any(size < -1 for size in shape)
    if not is_valid or (rest == 0 or count % rest != 0 if open_axes else rest != count):
        raise TensorError(f"shape '{shape}' is invalid for input of size {count}")
    return [count // rest if axis in open_axes else size for axis, size in enumerate(shape)]


def _view_strides(x: Tensor, shape: list[Size], equal: Any) -> list[Size] | None:
    """Match each run of axes that is contiguous in itself with a run of the new axes."""
    runs: list[tuple[Size, Size]] = []  # The length and the stride of each, the innermost first.
    for size, stride in zip(x.shape[::-1], x.strides[::-1], strict=True):
        if runs and equal(stride, runs[-1][0] * runs[-1][1]):
            runs[-1] = runs[-1][0] * size, runs[-1][1]
        elif not equal(size, 1):
            runs.append((size, stride))
    strides: list[Size] = []
    covered, step = 1, 1
    for size in reversed(shape):
        strides.insert(0, covered * runs[0][1] if runs else step)
        covered, step = covered * size, strides[0] * size
        if runs and equal(covered, runs[0][0]):
            covered, runs = 1, runs[1:]
    return None if runs or not equal(covered, 1) else strides


def _viewed(x: Tensor, shape: list[Size]) -> Tensor | None:
    strides = None if is_surely_contiguous(x) else _view_strides(x, shape, same)
    if strides is None and is_contiguous(x):
        return x.seen_as(shape, contiguous_strides(shape))
    strides = strides or _view_strides(x, shape, lambda a, b: a == b)
    return None if strides is None else x.seen_as(shape, strides)


def _view_as_type(x: Tensor, dtype: Any) -> Tensor:
    old, new = x.itemsize, dtype.itemsize
    if old == new:
        return Tensor(x.memory, dtype, x.shape, x.strides, x.offset)
    if x.ndim == 0 or x.strides[-1] != 1:
        raise TensorError(f"the last stride must be 1, to view {x.dtype} as {dtype}")
    numbers = [x.shape[-1], x.offset, *x.strides[:-1]]
    if any(each * old % new != 0 for each in numbers):
        raise TensorError(f"the layout must be divisible by {new // old}, to view it as {dtype}")
    last, offset, *strides = (each * old // new for each in numbers)
    return Tensor(x.memory, dtype, [*x.shape[:-1], last], [*strides, 1], offset)


@operation()
def view(x: Tensor, *shape: Any, size: Any = None, dtype: Any = None) -> Tensor:
    if dtype or (shape and type(shape[0]) is torch().dtype):
        return _view_as_type(x, dtype or shape[0])
    if (result := _viewed(x, _infer_size(x, listed(shape or [size])))) is None:
        raise TensorError("view size is not compatible with input tensor's size and stride")
    return result


@operation()
def reshape(x: Tensor, *given: Any, shape: Any = None) -> Tensor:
    wanted = _infer_size(real(x), listed(given or [shape]))
    if (result := _viewed(x, wanted)) is None:
        return view(call("contiguous", x), wanted)
    return result


OPERATIONS.update(
    view_as=lambda x, other: view(x, other.shape),
    reshape_as=lambda x, other: reshape(x, other.shape),
    expand_as=lambda x, other: call("expand", x, other.shape),
    ravel=lambda x: reshape(call("contiguous", x), -1),
)


@operation()
def t(x: Tensor) -> Any:
    if x.ndim > 2:
        raise TensorError(f"t() expects a tensor with at most 2 dimensions, but it has {x.ndim}")
    return call("transpose", x, 0, -1)


@operation()
def flatten(x: Tensor, start_dim: int = 0, end_dim: int = -1) -> Tensor:
    first, last = axis_of(start_dim, x.ndim), axis_of(end_dim, x.ndim)
    if x.ndim and first == last:
        return x
    return reshape(
        x, [*x.shape[:first], math.prod(x.shape[first : last + 1]), *x.shape[last + 1 :]]
    )


@operation()
def unflatten(x: Tensor, dim: int, sizes: Sequence[Size]) -> Tensor:
    axis = axis_of(dim, x.ndim)
    inner = view(x.seen_as([x.shape[axis]], [x.strides[axis]]), sizes)
    return _with_axis(x, axis, inner.shape, inner.strides)


def _with_axis(x: Tensor, axis: int, shape: Any, strides: Any, skip: Size = 0) -> Tensor:
    """Replace one axis by any number of axes."""
    return x.seen_as(
        [*x.shape[:axis], *shape, *x.shape[axis + 1 :]],
        [*x.strides[:axis], *strides, *x.strides[axis + 1 :]],
        skip,
    )


@operation()
def unsqueeze(x: Tensor, dim: int) -> Tensor:
    axis = axis_of(dim, x.ndim + 1)
    if axis == x.ndim:
        return x.seen_as([*x.shape, 1], [*x.strides, 1])
    size, stride = x.shape[axis], x.strides[axis]
    return _with_axis(x, axis, [1, size], [size * stride, stride])


@operation()
def squeeze(x: Tensor, *given: Any, dim: Any = None) -> Tensor:
    dims = listed(given or [range(x.ndim) if dim is None else dim])
    axes = {axis_of(each, x.ndim) for each in (dims[0] if range in map(type, dims) else dims)}
    kept = [axis for axis in range(x.ndim) if axis not in axes or x.shape[axis] != 1]
    return x.seen_as([x.shape[axis] for axis in kept], [x.strides[axis] for axis in kept])


@operation()
def permute(x: Tensor, *given: Any, dims: Any = None) -> Tensor:
    axes = [axis_of(dim, x.ndim) for dim in listed(given or [dims or []])]
    if sorted(axes) != list(range(x.ndim)):
        raise TensorError(f"{axes} is not a permutation of the axes of a tensor of rank {x.ndim}")
    return x.seen_as([x.shape[axis] for axis in axes], [x.strides[axis] for axis in axes])


@operation("swapaxes", "swapdims")
def transpose(x: Tensor, dim0: int, dim1: int) -> Tensor:
    a, b = axis_of(dim0, x.ndim), axis_of(dim1, x.ndim)
    return permute(x, [{a: b, b: a}.get(axis, axis) for axis in range(x.ndim)])


@operation("moveaxis")
def movedim(x: Tensor, source: int, destination: int) -> Tensor:
    axes = list(range(x.ndim))
    axes.insert(axis_of(destination, x.ndim), axes.pop(axis_of(source, x.ndim)))
    return permute(x, axes)


@operation("broadcast_to")
def expand(x: Tensor, *given: Any, size: Any = None) -> Tensor:
    shape = listed(given or [size])
    if (added := len(shape) - x.ndim) < 0 or any(each < 0 for each in shape[:added]):
        raise TensorError(f"a tensor of shape {list(x.shape)} cannot be expanded to {shape}")
    strides = [0] * added
    for axis, (old, stride) in enumerate(zip(x.shape, x.strides, strict=True), added):
        if shape[axis] == -1 or same(old, shape[axis]):
            shape[axis] = old
        elif same(old, 1) or (old != shape[axis] and old == 1):
            stride = 0  # noqa: PLW2901
        elif old != shape[axis]:
            raise TensorError(f"the expanded size {shape[axis]} must match the existing size {old}")
        strides.append(stride)
    return x.seen_as(shape, strides)


def broadcast_shape(tensors: Sequence[Tensor]) -> list[Size]:
    shape: list[Size] = [1] * max((x.ndim for x in tensors), default=0)
    for x in tensors:
        for axis, size in enumerate(x.shape, len(shape) - x.ndim):
            known = shape[axis]
            if same(size, 1) or (not same(known, 1) and (known == size or size == 1)):
                continue
            if known != 1:
                raise TensorError(
                    f"The size {known} must match the size {size} at dimension {axis}"
                )
            shape[axis] = size
    return shape


@operation()
def broadcast_tensors(*tensors: Tensor) -> tuple[Tensor, ...]:
    shape = broadcast_shape(list(map(real, tensors)))
    return tuple(expand(x, shape) for x in tensors)


@operation()
def as_strided(x: Tensor, size: Any, stride: Any, storage_offset: Size = None) -> Tensor:
    start = x.offset if storage_offset is None else storage_offset
    if any(each < 0 for each in (start, *size, *stride)):
        raise TensorError("as_strided: a size, a stride or the offset is negative")
    result, memory = x.seen_as(size, stride, start - x.offset), x.memory
    room = memory.argument_bytes if memory.is_argument else memory.bytes
    if (start + span(result)) * x.itemsize > room and result.shape.numel() != 0:
        raise TensorError("as_strided: the view is out of bounds for the tensor's memory")
    return result


@operation()
def _storage_offset(x: Tensor) -> Size:
    # An argument is a whole tensor, so it starts at the start of its storage.
    return x.offset


@operation()
def select(x: Tensor, dim: int, index: Size) -> Tensor:
    axis = axis_of(dim, x.ndim)
    size = x.shape[axis]
    if not -size <= index < size:
        raise PlaceError(f"index {index} is out of bounds for dimension {axis} with size {size}")
    return _with_axis(x, axis, [], [], (index + size if index < 0 else index) * x.strides[axis])


def _sliced(x: Tensor, axis: int, part: slice) -> Tensor:
    size, stride = x.shape[axis], x.strides[axis]

    def end(given: Any, default: Size) -> Size:
        given = call("item", given) if type(given) is Tensor else given
        if given is None:
            return default
        if kind_of(given) is float:
            raise KindError("slice indices must be integers or None")
        return larger(given + size, 0) if given < 0 else smaller(given, size)

    step = 1 if part.step is None else part.step
    if step <= 0:
        raise NumberError("step must be greater than zero")
    start, stop = end(part.start, 0), end(part.stop, size)
    is_ordered = part.start is None or part.stop is None or is_certain(is_at_most(start, stop))
    length = ((stop - start if is_ordered else larger(stop - start, 0)) + step - 1) // step
    return _with_axis(x, axis, [larger(length, 0)], [stride * step], start * stride)


@operation()
def narrow(x: Tensor, dim: int, start: Size, length: Size) -> Tensor:
    axis = axis_of(dim, x.ndim)
    size = x.shape[axis]
    start = start + size if start < 0 else start
    if start < 0 or length < 0 or start + length > size:
        raise TensorError(f"start ({start}) + length ({length}) exceeds dimension size ({size})")
    return _with_axis(x, axis, [length], [x.strides[axis]], start * x.strides[axis])


def _is_index_tensor(item: Any) -> bool:
    return type(item) is Tensor and (item.ndim > 0 or item.dtype == torch().bool)


@operation()
def getitem(x: Tensor, index: Any) -> Any:
    items = list(index) if isinstance(index, tuple) else [index]
    if len(items) == 1 and _is_index_tensor(items[0]):
        return call("take_rows", x, items[0])
    if (spare := x.ndim - sum(item is not None and item is not ... for item in items)) < 0:
        raise PlaceError(f"too many indices for tensor of dimension {x.ndim}")
    result, axis = call("detach", x), 0
    for item in items:
        if item is ...:
            axis += spare
        elif item is None or isinstance(item, slice):
            result = unsqueeze(result, axis) if item is None else _sliced(result, axis, item)
            axis += 1
        elif kind_of(item) is int or (type(item) is Tensor and not _is_index_tensor(item)):
            result = select(result, axis, call("item", item) if type(item) is Tensor else item)
        else:
            unsupported("index", " with a list, a mask or several tensors")
    return result


@operation()
def setitem(x: Tensor, index: Any, value: Any) -> None:
    if any(map(_is_index_tensor, index if isinstance(index, tuple) else [index])):
        unsupported("index_put_")
    target = getitem(x, index)
    if kind_of(value):
        call("fill_", target, value)
        return
    while real(value).ndim > target.ndim and value.shape[0] == 1:
        value = select(value, 0, 0)
    call("copy_", target, value)


@operation()
def unbind(x: Tensor, dim: int = 0) -> tuple[Tensor, ...]:
    return tuple(select(x, dim, index) for index in range(x.shape[axis_of(dim, x.ndim)]))


@operation("split_with_sizes")
def split(x: Tensor, split_size_or_sections: Any, dim: int = 0) -> tuple[Tensor, ...]:
    size, lengths = x.shape[axis_of(dim, x.ndim)], split_size_or_sections
    if kind_of(lengths):
        count = int(larger((size + lengths - 1) // lengths, 1)) if size != 0 else 1
        lengths = [lengths] * (count - 1) + [size - lengths * (count - 1)]
    if sum(lengths) != size:
        raise TensorError(f"the split sizes {list(lengths)} must add up to {size}")
    return tuple(narrow(x, dim, sum(lengths[:i]), length) for i, length in enumerate(lengths))


@operation()
def chunk(x: Tensor, chunks: int, dim: int = 0) -> tuple[Tensor, ...]:
    size = x.shape[axis_of(dim, x.ndim)]
    length = (size + chunks - 1) // chunks
    if size == 0:
        return split(x, [0] * chunks, dim)
    count = next(n for n in range(chunks, 0, -1) if (n - 1) * length < size)
    return split(x, [length] * (count - 1) + [size - length * (count - 1)], dim)
