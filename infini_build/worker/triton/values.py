"""Converts values to and from Triton's types, and creates fake tensor arguments."""

import dataclasses
import enum
import importlib.util
import sys
from typing import Any

import triton
import triton.language as tl

from ...model.dtypes import TYPES, is_float, torch_type_name, type_name
from ...model.signature import DType, Item
from ..symbolic.library import Language
from .installation import identity

# A fork's version does not show its features. Upstream has tuples since 3.3, and descriptors since
# 3.4.
HAS_TUPLES = hasattr(tl, "tuple")
_DESCRIPTORS = "triton.tools.tensor_descriptor"
_HAS_DESCRIPTORS = importlib.util.find_spec(_DESCRIPTORS) is not None


@dataclasses.dataclass(frozen=True)
class _TorchDType:
    """Stands for one of PyTorch's dtypes, in code that has not imported PyTorch."""

    _name: str
    itemsize: int
    is_floating_point: bool

    def __repr__(self) -> str:
        return f"torch.{self._name}"


def to_triton(value: object) -> object:
    if type(value) is tuple:
        return tuple(map(to_triton, value))
    if not isinstance(value, DType):
        return value
    facts = TYPES[value.name]
    if not value.of_torch:
        return getattr(tl, facts.triton)
    name = facts.torch or facts.triton
    theirs = getattr(sys.modules.get("torch"), name, None)
    return theirs or _TorchDType(name, facts.size, is_float(value.name))


def is_constexpr(value: object) -> bool:
    return isinstance(value, tl.constexpr)


def is_descriptor(value: object) -> bool:
    return _HAS_DESCRIPTORS and isinstance(value, _descriptor_class())


def _without_constexpr(value: Any) -> object:
    return value.value if isinstance(value, tl.constexpr) else value


def from_triton(value: object) -> object:
    value = _without_constexpr(value)
    if type(value) is tuple:
        return tuple(map(from_triton, value))
    if isinstance(value, tl.dtype) and (name := type_name(str(value))):
        return DType(name)
    if type(value) in python_classes()["torch_dtype"] and (name := torch_type_name(str(value))):
        return DType(name, of_torch=True)
    return value


def constant_item(value: object) -> object:
    """An item that is a constant, in a tuple that is an ordinary argument."""
    return tl.constexpr(to_triton(value))


def short_name(value: object) -> str:
    if isinstance(value, enum.Enum):
        return f"{type(value).__name__}.{value.name}"
    return str(getattr(value, "__name__", type(value).__name__))


def python_classes() -> dict[str, list[type]]:
    """Return the classes that a Python caller passes, for PYTHON_TYPES that are not built in."""
    torch = sys.modules.get("torch")
    return {
        "dtype": [tl.dtype],
        "torch_dtype": [_TorchDType, *([torch.dtype] if torch else [])],
        "tensor": [torch.Tensor] if torch else [],
        "descriptor": [_descriptor_class()] if _HAS_DESCRIPTORS else [],
    }


LANGUAGE = Language(
    python_classes=python_classes,
    without_constexpr=_without_constexpr,
    # A constexpr_function keeps the Python function that it wraps in .fn.
    wrapped_function=lambda function: getattr(function, "fn", None),
    cdiv=triton.cdiv,
    next_power_of_2=triton.next_power_of_2,
)


class FakePointer:
    """An argument for which Triton's JIT picks `item`."""

    def __init__(self, item: Item) -> None:
        # Older releases recognise a bool only by PyTorch's name.
        self.dtype: object = "bool" if item.type == "i1" else to_triton(DType(item.type))
        self._item = item

    def data_ptr(self) -> int:
        """No two pointers are equal, since Moore's Triton would compile for that."""
        return 16 * id(self) + (0 if self._item.aligned else 8)

    def untyped_storage(self) -> "FakePointer":
        """Cambricon's Triton calls this."""
        return self

    def ptr_range(self) -> int:
        return 16 if self._item.bounded else 2**32


def integer_type(value: int) -> str:
    """Return the type that Triton gives to an integer or a bool."""
    kind = importlib.import_module("triton.runtime.jit").mangle_type(value)
    return str(type_name(kind))


def _descriptor_class() -> Any:
    return importlib.import_module(_DESCRIPTORS).TensorDescriptor


def descriptor_flags() -> int:
    """How many bytes of flags a descriptor has, where it is passed as plain numbers."""
    fields = dataclasses.fields(_descriptor_class())
    return len(fields) - len(("base", "shape", "strides", "block_shape"))


def fake_descriptor(item: Item) -> object:
    """Raise ValueError if this Triton release has no tensor descriptors."""
    if not _HAS_DESCRIPTORS:
        raise ValueError(
            f"{identity()} does not support tensor descriptors that are created on the host. They "
            "need Triton 3.4 or later."
        )
    # Skip the constructor, which needs a real tensor.
    descriptor = object.__new__(_descriptor_class())
    vars(descriptor).update(
        base=FakePointer(Item(item.type, pointer=True, aligned=True)),
        shape=list(item.block),
        strides=[1] * len(item.block),
        block_shape=list(item.block),
    )
    return descriptor


def descriptor_item(value: Any) -> Item | None:
    """The reverse of `fake_descriptor`."""
    if type(value) not in python_classes()["descriptor"]:
        return None
    return Item(value.base._item.type, block=tuple(value.block_shape))
