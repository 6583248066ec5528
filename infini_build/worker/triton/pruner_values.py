"""The values that a pruner receives instead of a call's arguments."""

from typing import NoReturn

from ...model.dtypes import TYPES
from ...model.signature import DType, parse_constant, parse_item, tuple_items
from .values import fake_descriptor, python_classes, to_triton


class NeededError(BaseException):
    """The pruner has used a value that is not known. The text is the argument's name."""


class Missing:
    def __init__(self, name: str) -> None:
        object.__setattr__(self, "name", name)

    def __getattribute__(self, *_: object) -> NoReturn:
        raise NeededError(object.__getattribute__(self, "name"))


_BINARY = "add and divmod floordiv lshift mod mul or pow rshift sub truediv xor"
_OTHERS = """
    abs bool ceil contains eq float floor format ge getitem gt hash index int invert iter le len lt
    ne neg pos repr round str trunc
"""
for _name in [*_OTHERS.split(), *(side + name for name in _BINARY.split() for side in ("", "r"))]:
    setattr(Missing, f"__{_name}__", Missing.__getattribute__)


class Tensor:
    def __init__(self, name: str, element: str, address: str) -> None:
        self._name, self._address = name, address
        self.dtype = to_triton(DType(element, of_torch=True))
        self.itemsize = TYPES[element].size

    @property  # type: ignore[misc]  # isinstance() reads this property.
    def __class__(self) -> type:
        return next(iter(python_classes()["tensor"]), Tensor)

    def may_be(self, other: "Tensor") -> bool:
        return not self._address and other is not self and other.dtype == self.dtype

    def element_size(self) -> int:
        return self.itemsize

    def data_ptr(self) -> int:
        if not self._address:
            raise NeededError(self._name)
        return int(self._address)

    def __getattr__(self, name: str) -> NoReturn:
        # An AttributeError would make hasattr() give another answer than for a real tensor.
        raise LookupError(f"the tensor {self._name} has no {name} in C++")

    def __bool__(self) -> NoReturn:
        raise LookupError(f"the contents of the tensor {self._name} are not known")


def pruner_value(name: str, text: str, tensors: dict[str, Tensor]) -> object:
    """A pointer is written as TYPE@ADDRESS, or as TYPE if its address is not known.

    `tensors` has the call's earlier tensors, because a call may pass one tensor twice.
    """
    if (items := tuple_items(text)) is not None:
        return tuple(pruner_value(name, item, tensors) for item in items)
    if text.startswith("*"):
        kind, _, address = text.partition("@")
        tensor = Tensor(name, parse_item(kind).type, address)
        return tensors.setdefault(text, tensor) if address else tensor
    if text.startswith("tensordesc"):
        descriptor = fake_descriptor(item := parse_item(text))
        unknown = Tensor(name, item.type, "")
        vars(descriptor).update(base=unknown, shape=Missing(name), strides=Missing(name))
        vars(descriptor).update(padding=Missing(name))
        return descriptor
    return to_triton(parse_constant(text))
