"""Describes the arguments of a Python launch."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ...model.dtypes import TYPES, type_name
from ...model.launches import Passed
from ...model.signature import DType, Item, constant_text, parse_item
from ..triton.functions import inner_named_tuples
from ..triton.values import from_triton, integer_type, is_constexpr, is_descriptor

_DESCRIPTOR_FIELDS = {"base", "shape", "strides", "block_shape", "padding", "round_f32_to_tf32"}


class RefusedError(Exception):
    """Says why a launch cannot become a C++ call, as the end of a sentence."""


class Tensor(NamedTuple):
    dtype: str
    address: int
    shape: list[int]
    strides: list[int]
    owner: Any  # The object that has the storage.

    @classmethod
    def of(cls, value: Any) -> "Tensor":
        dtype = from_triton(value.dtype)
        name = dtype.name if isinstance(dtype, DType) else type_name(str(dtype))
        if name is None:
            raise RefusedError(f"is a tensor of {value.dtype}, which Triton does not support")
        # triton.reinterpret wraps a tensor.
        owner = value if hasattr(value, "untyped_storage") else getattr(value, "base", value)
        shape = list(map(int, getattr(owner, "shape", ())))
        return cls(name, value.data_ptr(), shape, list(owner.stride()) if shape else [], owner)

    @property
    def span(self) -> int:
        """The bytes from its first element to the end of its last."""
        last = sum((size - 1) * step for size, step in zip(self.shape, self.strides, strict=True))
        return (last + 1) * TYPES[self.dtype].size * all(self.shape)

    @property
    def item(self) -> Item:
        return Item.of_pointer(self.dtype, self.address, self.span)


def _number(value: object, *, as_float: bool) -> Passed:
    if isinstance(value, float) or (as_float and isinstance(value, int)):
        return Passed("fp32", str(constant_text(float(value))))
    if not isinstance(value, int) or (text := constant_text(value)) is None:
        raise RefusedError(
            f"is a {type(value).__name__}, which C++ cannot pass. If the argument is a constant, "
            "annotate its parameter with tl.constexpr"
        )
    return Passed(str(Item.of_integer(integer_type(value), value)), text)


def describe(
    value: Any, *, as_float: bool = False, in_tuple: bool = False, named_tuple: Any = None
) -> Passed:
    """Describe a non-constexpr argument. `as_float` and `named_tuple` are from its annotation."""
    if value is None:
        return Passed("None")
    if in_tuple and is_constexpr(value) and (text := constant_text(from_triton(value))):
        return Passed(str(Item("constexpr", constant=text)))
    if is_descriptor(value):
        item = Item(Tensor.of(value.base).dtype, block=tuple(value.block_shape))
        nan = getattr(value, "padding", "") == "nan"
        to_tf32 = getattr(value, "round_f32_to_tf32", False)
        for name in sorted(vars(value).keys() - _DESCRIPTOR_FIELDS):
            raise RefusedError(f"is a descriptor with the field {name}, which C++ cannot pass")
        return Passed(str(item), "", list(value.shape), list(value.strides), nan, to_tf32)
    if hasattr(value, "data_ptr"):
        tensor = Tensor.of(value)
        return Passed(str(tensor.item), "", tensor.shape, tensor.strides)
    if isinstance(value, tuple):
        fields = getattr(value, "_fields", None)
        if fields and fields != getattr(named_tuple, "_fields", None):
            name = type(value).__name__
            raise RefusedError(f"is a {name}. Annotate its parameter or its field with {name}")
        inner = inner_named_tuples(named_tuple) if fields else {}
        items = [
            describe(item, in_tuple=True, named_tuple=inner.get(fields[i]) if fields else None)
            for i, item in enumerate(value)
        ]
        whole = Item("tuple", items=tuple(parse_item(each.item) for each in items))
        return Passed(str(whole), items=items)
    return _number(value, as_float=as_float)


def leaves(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """Yield each item that is not a tuple, with a name such as parts[0]."""
    if isinstance(value, tuple):
        for i, item in enumerate(value):
            yield from leaves(f"{name}[{i}]", item)
    else:
        yield name, value


def tensors(arguments: dict[str, object]) -> dict[str, Tensor]:
    found = (leaf for name, value in arguments.items() for leaf in leaves(name, value))
    bases = ((name, value.base if is_descriptor(value) else value) for name, value in found)
    return {name: Tensor.of(value) for name, value in bases if hasattr(value, "data_ptr")}
