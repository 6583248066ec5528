"""The stand-in for a tensor. It has a layout, and no data."""

import dis
import functools
import math
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NoReturn, TypeVar

from ....model.dtypes import torch_type_name
from ....model.operator import MOST_AXES, Expression, TracedKernel, text
from ..sizes import algebra
from ..sizes.numbers import (
    Size,
    as_count,
    expression_of,
    is_certain,
    is_equal,
    number,
    same,
    smaller,
)
from ..sizes.path import Path, PlaceError, TensorError, check_owner, refuse, unwatched

# What each of PyTorch's functions and methods does here, by name.
OPERATIONS: dict[str, Callable[..., Any]] = {}
_Function = TypeVar("_Function", bound=Callable[..., Any])


def operation(*more_names: str) -> Callable[[_Function], _Function]:
    def register(function: _Function) -> _Function:
        for name in (function.__name__.lstrip("_"), *more_names):
            OPERATIONS[name] = function
        return function

    return register


def torch() -> Any:
    return sys.modules["torch"]


def unsupported(name: str, detail: str = "") -> NoReturn:
    refuse(
        f"an operator cannot repeat {name}{detail}.\n"
        f"Add EXTERNAL aten.{name.rpartition('.')[2].strip('_')}, or EXTERNAL with the name of the "
        "Python function that calls it, and write that function in C++."
    )


def _unknown_call(name: str, *_: Any, **__: Any) -> Any:
    unsupported(name)


@dataclass
class Session:
    """What all paths of one trace share."""

    device: Any = None  # What the function sees as the device of its tensors.
    is_host: bool = False  # Whether the operator is for the CPU device.
    # The functions that replace PyTorch's EXTERNAL operators, by name.
    externals: dict[str, Callable[..., Any]] = field(default_factory=dict)
    kernels: list[TracedKernel] = field(default_factory=list)
    own_kernels: dict[str, str] = field(default_factory=dict)  # The text of each.


SESSION = Session()


def call(name: str, *given: Any, **named: Any) -> Any:
    if replaced := SESSION.externals.get(name):
        return replaced(*given, **named)
    function = OPERATIONS.get(name) or functools.partial(_unknown_call, name)
    try:
        with unwatched():
            return function(*given, **named)
    except TypeError as error:
        # The first frame is this one, so Python rejected the arguments before the call began.
        if error.__traceback__ and error.__traceback__.tb_next is None:
            unsupported(name, " with these arguments")
        raise


class Shape(tuple[Size, ...]):
    def numel(self) -> Size:
        return as_count(math.prod(self))

    def __getitem__(self, index: Any) -> Any:
        found = tuple.__getitem__(self, index)
        return Shape(found) if isinstance(index, slice) else found

    def __repr__(self) -> str:
        return f"torch.Size({list(self)})"


@dataclass(eq=False)
class Storage:
    name: str  # See model/operator.py.
    bytes: Size  # None for an argument.
    path: Path
    version: int = 0
    argument_bytes: Size = None

    @property
    def is_argument(self) -> bool:
        return self.bytes is None


def contiguous_strides(shape: Sequence[Size]) -> tuple[Size, ...]:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def type_key(dtype: Any) -> str:
    if (name := torch_type_name(str(dtype))) is None:
        refuse(f"Triton has no type for {dtype}.")
    return name


# A real tensor has none of these attributes.
OWN_NAMES = {"strides", "offset", "memory", "seen_as"}


class Tensor:
    """The offset and the strides are in elements.

    In PyTorch, an empty tensor may have other strides, and so may an axis of size 1. No element's
    address depends on those strides.
    """

    requires_grad = is_sparse = is_nested = is_quantized = is_meta = False
    is_xpu = is_mps = False
    grad = grad_fn = None
    is_leaf = True

    def __init__(
        self,
        storage: Storage,
        dtype: Any,
        shape: Sequence[Size],
        strides: Sequence[Size],
        offset: Size = 0,
    ) -> None:
        if len(shape) > MOST_AXES:
            refuse(f"this tensor has more than {MOST_AXES} axes, which is the limit.")
        layout = {"dtype": dtype, "shape": Shape(map(as_count, shape))}
        layout["strides"] = tuple(map(as_count, strides))
        vars(self).update(layout, _storage=storage, offset=offset)

    dtype: Any
    shape: Shape
    strides: tuple[Size, ...]
    offset: Size

    def __setattr__(self, name: str, value: object) -> None:
        if name in {"data", *OWN_NAMES} or (name == "requires_grad" and value):
            refuse(f"an operator cannot set a tensor's {name}.")
        vars(self)[name] = value

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """For `match` and singledispatch. PyTorch's C++ would crash if it believed this too."""
        frame = sys._getframe(1)
        is_python = dis.opname[frame.f_code.co_code[frame.f_lasti]] in {"MATCH_CLASS", "LOAD_ATTR"}
        return torch().Tensor if is_python else Tensor

    def where(self, condition: "Tensor", other: Any) -> Any:
        return call("where", condition, self, other)

    @property
    def memory(self) -> Storage:
        storage: Storage = vars(self)["_storage"]
        check_owner(storage.path, "a tensor")
        return storage

    def seen_as(self, shape: Sequence[Size], strides: Sequence[Size], skip: Size = 0) -> "Tensor":
        return Tensor(self.memory, self.dtype, shape, strides, self.offset + skip)

    ndim = property(lambda self: len(self.shape))
    itemsize = property(lambda self: self.dtype.itemsize)
    nbytes = property(lambda self: self.shape.numel() * self.itemsize)
    device = property(lambda _: SESSION.device)
    is_cpu = property(lambda _: SESSION.device.type == "cpu")
    is_cuda = property(lambda self: not self.is_cpu)
    layout = property(lambda _: torch().strided)
    data = property(lambda self: call("detach", self))
    T = property(lambda self: call("permute", self, *reversed(range(self.ndim))))
    mT = property(lambda self: call("transpose", self, -1, -2))  # noqa: N815
    _version = property(lambda self: self.memory.version)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or not hasattr(torch().Tensor, name):
            raise AttributeError(f"'Tensor' object has no attribute '{name}'")
        if not callable(getattr(torch().Tensor, name)):
            unsupported(f"Tensor.{name}")
        return functools.partial(call, name, self)

    @classmethod
    def __torch_function__(cls, function: Any, _: Any, given: Any = (), named: Any = None) -> Any:
        packet = getattr(function, "overloadpacket", function)
        namespace, _, name = str(getattr(packet, "_qualified_op_name", "")).rpartition("::")
        name = f"{namespace}.{name}" if namespace not in {"", "aten"} else function.__name__
        return call(name.removesuffix(".default"), *given, **(named or {}))

    def __len__(self) -> int:
        return int(self.shape[0])

    def __iter__(self) -> Iterator["Tensor"]:
        yield from call("unbind", self)

    def __repr__(self) -> str:
        return f"tensor(..., size={list(self.shape)}, dtype={self.dtype})"

    def __hash__(self) -> int:
        return id(self)

    def __array__(self, *_: object, **__: object) -> NoReturn:
        unsupported("numpy")

    def __bool__(self) -> bool:
        return bool(call("item", self))

    def __index__(self) -> int:
        return int(call("item", self))

    def __float__(self) -> float:
        return float(call("item", self))

    def __reduce_ex__(self, _: object) -> NoReturn:
        refuse("an operator cannot copy a tensor with the module copy.\nUse clone().")


def _method(name: str, *, reflected: bool = False) -> Callable[..., Any]:
    return lambda self, *others: call(name, *((*others, self) if reflected else (self, *others)))


for _symbol, _name in {
    **{name: name for name in ("add", "sub", "mul", "pow", "matmul")},
    **{name: f"bitwise_{name}" for name in ("and", "or", "xor")},
    "truediv": "div",
    "floordiv": "floor_divide",
    "mod": "remainder",
    "lshift": "bitwise_left_shift",
    "rshift": "bitwise_right_shift",
}.items():
    setattr(Tensor, f"__{_symbol}__", _method(_name))
    setattr(Tensor, f"__r{_symbol}__", _method(_name, reflected=True))
    setattr(Tensor, f"__i{_symbol}__", _method(f"{_name}_"))
for _name in ("lt", "le", "gt", "ge", "eq", "ne", "neg", "abs", "getitem", "setitem", "invert"):
    setattr(Tensor, f"__{_name}__", _method(_name))


def real(value: object) -> Tensor:
    """Return a tensor argument of one of PyTorch's functions."""
    if isinstance(value, torch().Tensor):
        refuse(
            "this line uses a tensor that was made before the call, or on the host. An operator "
            "has no tensors of its own.\nPass that tensor as an argument."
        )
    if type(value) is not Tensor:
        refuse(f"an operator expected a tensor here, and not a {type(value).__name__}.")
    return value


def allocate(shape: Sequence[Size], dtype: Any, order: Sequence[int] | None = None) -> Tensor:
    """`order` lists the axes from the outermost in memory. By default the tensor is contiguous."""
    type_key(dtype)
    for size in shape:
        if size < 0:
            raise TensorError(f"Trying to create tensor with negative dimension {size}")
    order = range(len(shape)) if order is None else order
    strides = dict(zip(order, contiguous_strides([shape[axis] for axis in order]), strict=True))
    path = Path.current
    storage = Storage(path.new_name("#"), math.prod(shape) * dtype.itemsize, path)
    path.add("allocate", storage.name, expression_of(storage.bytes), None)
    return Tensor(storage, dtype, shape, [strides[axis] for axis in range(len(shape))])


def contiguity(shape: Sequence[Size], strides: Sequence[Size]) -> Expression:
    """Return the condition under which PyTorch calls this layout contiguous."""
    axes = zip(shape, strides, contiguous_strides(shape), strict=True)
    fits = [algebra.joined("or", is_equal(n, 1), is_equal(s, wanted)) for n, s, wanted in axes]
    return algebra.joined("or", algebra.joined("and", *fits), *(is_equal(n, 0) for n in shape))


def is_surely_contiguous(x: Tensor) -> bool:
    return is_certain(contiguity(x.shape, x.strides))


def _has_no_gaps(x: Tensor) -> bool:
    left = [(n, s) for n, s in zip(x.shape, x.strides, strict=True) if not same(n, 1)]
    covered = 1
    while inner := next((axis for axis in left if same(axis[1], covered)), None):
        left = [axis for axis in left if axis is not inner]
        covered *= inner[0]
    return not left or is_surely_contiguous(x)


def span(x: Tensor) -> Size:
    """The number of elements from the first to the last."""
    if _has_no_gaps(x):
        return x.shape.numel()
    last = sum((n - 1) * s for n, s in zip(x.shape, x.strides, strict=True))
    return (last + 1) * smaller(x.shape.numel(), 1)


def address(x: Tensor) -> Size:
    name = x.memory.name
    start = number(("address", name)) * (1 if x.memory.is_argument else 16)
    return start + x.offset * x.itemsize


def pointer(x: Tensor) -> Expression:
    where = (expression_of(x.offset), expression_of(span(x)))
    return ("pointer", x.memory.name, text(type_key(x.dtype)), *where, _has_no_gaps(x))


def sizes(numbers: Sequence[Size]) -> Expression:
    return ("sizes", *map(expression_of, numbers))


def axis_of(dim: int, rank: int) -> int:
    if not -max(rank, 1) <= dim < max(rank, 1):
        raise PlaceError(f"Dimension out of range (the rank is {rank}, but got {dim})")
    return int(dim) % max(rank, 1)
