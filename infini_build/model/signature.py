"""Signatures as text. `native/src/arguments/value_text.cc` must write exactly the same text."""

import ast
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from .dtypes import TYPES, is_float, torch_type_name, type_name


@dataclass(frozen=True)
class DType:
    """A dtype used as a constant. In Python, PyTorch's dtypes never equal Triton's."""

    name: str
    of_torch: bool = False


class Default(Enum):
    """Represents a parameter's Python default, when C++ cannot express its value."""

    VALUE = "default"


def parse_constant(text: str) -> object:
    """Parse a Python literal or a dtype. Otherwise raise a ValueError that includes the fix."""
    text = text.strip()
    if name := type_name(text):
        return DType(name)
    if text.startswith("torch.") and (name := torch_type_name(text)):
        return DType(name, of_torch=True)
    if text == Default.VALUE.value:
        return Default.VALUE
    if text in {"inf", "-inf", "nan"}:
        return float(text)
    if (items := tuple_items(text)) is not None:
        return tuple(map(parse_constant, items))
    try:
        # A string may contain a newline, which Python's grammar requires to be escaped.
        return ast.literal_eval(text.replace("\n", "\\n").replace("\r", "\\r"))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        if text.upper() in {"ON", "OFF", "TRUE", "FALSE"}:
            fix = "Write True or False."
        else:
            fix = "Write, for example, 128, 0.5, True, None, tl.float16, or 'text' in quotes."
        raise ValueError(
            f"{text or 'an empty value'} is not a Python literal or a dtype. {fix}"
        ) from None


def scalar_text(value: object) -> str | None:
    """Return the text of a non-tuple constant, or None if a C++ call could not pass it."""
    if value is None or isinstance(value, bool):
        return str(value)
    if isinstance(value, int):
        return str(int(value)) if -(2**63) <= value < 2**64 else None
    if isinstance(value, float):
        return _float_text(value)
    if isinstance(value, str):
        escaped = re.sub(r"[\x00-\x1f\x7f\\']", lambda match: f"\\x{ord(match[0]):02x}", value)
        return f"'{escaped}'"
    if isinstance(value, DType):
        return "torch." * value.of_torch + value.name
    return Default.VALUE.value if value is Default.VALUE else None


def constant_text(value: object) -> str | None:
    """Return the text of any constant, or None if a C++ call could not pass it."""
    if type(value) is not tuple:
        return scalar_text(value)
    items = list(map(constant_text, value))
    return None if None in items else f"({' '.join(f'{item},' for item in items)})"


def _float_text(value: float) -> str:
    if not math.isfinite(value):
        return str(value)
    # repr() is not used, because some C++17 libraries cannot produce the same text.
    text = next(t for digits in range(1, 18) if float(t := f"{value:.{digits}g}") == value)
    return text if "." in text or "e" in text else text + ".0"


class Item(NamedTuple):
    """What a signature says about an ordinary (non-constexpr) argument."""

    type: str  # A name in TYPES, "None", "tuple", or "constexpr" for a tuple's constant item.
    pointer: bool = False
    aligned: bool = False
    one: bool = False
    bounded: bool = False
    block: tuple[int, ...] = ()  # The block shape. Set only for a tensor descriptor.
    items: tuple["Item", ...] = ()  # Set only for a tuple.
    constant: str = ""  # A constant item's value.

    # These two give every hint that is true. Triton then says which of the hints it uses.

    @classmethod
    def of_integer(cls, kind: str, value: int) -> "Item":
        return cls(kind, aligned=value % 16 == 0, one=value == 1 and kind != "i1")

    @classmethod
    def of_pointer(cls, element: str, address: int, size: int) -> "Item":
        return cls(element, pointer=True, aligned=address % 16 == 0, bounded=0 < size < 2**31)

    def __str__(self) -> str:
        if self.type == "tuple":
            return f"({join_items(self.items)}{',' * (len(self.items) == 1)})"
        if self.constant:
            return f"constexpr({self.constant})"
        if self.block:
            return f"tensordesc<{self.type}{list(self.block)}>"
        hints = ":16" * self.aligned + ":1" * self.one + ":2GB" * self.bounded
        return "*" * self.pointer + self.type + hints

    @property
    def passed(self) -> bool:
        """False for None, 1 and constants, because Triton compiles them into the code."""
        return self.type != "None" and not self.one and not self.constant

    @property
    def leaves(self) -> list["Item"]:
        """Return the non-tuple items of a tuple, at every depth. Any other item is its own leaf."""
        if self.type != "tuple":
            return [self]
        return [leaf for item in self.items for leaf in item.leaves]

    @property
    def size(self) -> int:
        return 8 if self.pointer else TYPES[self.type].size

    def plain(self) -> "Item":
        items = tuple(item.plain() for item in self.items)
        return self._replace(aligned=False, one=False, bounded=False, items=items)


def _parse_descriptor(text: str) -> Item:
    match = re.fullmatch(
        r"tensordesc<([\w.]+)\[(\d{1,9}(?:,\d{1,9}){0,4})\]>", text.replace(" ", "")
    )
    name = match and type_name(match[1])
    block = tuple(map(int, match[2].split(","))) if match else ()
    if not name or any(size.bit_count() != 1 for size in block):
        raise ValueError(
            f"'{text}' is not a valid tensor descriptor. Write its element type and its block "
            "shape, which has one to five sizes that are powers of two: tensordesc<fp16[128, 64]>."
        )
    return Item(name, block=block)


def parse_item(text: str) -> Item:
    """Parse one item. If it is not valid, raise a ValueError that includes the fix."""
    if text.startswith("tensordesc"):
        return _parse_descriptor(text)
    if (items := tuple_items(text)) is not None:
        return Item("tuple", items=tuple(map(parse_item, items)))
    match = re.fullmatch(r"constexpr\((.*)\)", text, re.DOTALL)
    if match and (constant := constant_text(parse_constant(match[1]))):
        return Item("constexpr", constant=constant)
    head, *hints = (part.strip() for part in text.split(":"))
    if head == "None" and not hints:
        return Item("None")
    pointer = head.startswith("*")
    name = type_name(head.removeprefix("*").strip())
    if name is None:
        raise ValueError(
            f"'{text}' is not a type. Write None or one of {', '.join(TYPES)}. For a pointer, put "
            "* before the type."
        )
    allowed = ["16", "2GB"] if pointer else [] if is_float(name) else ["16", "1"]
    if not set(hints) <= set(allowed) or {"16", "1"} <= set(hints):
        choice = " or ".join(f":{hint}" for hint in allowed) or "no hint"
        raise ValueError(f"'{text}' has a hint that is not valid. That type accepts {choice}.")
    return Item(name, pointer, "16" in hints, "1" in hints, "2GB" in hints)


def split_items(signature: str) -> list[str]:
    """Split at the commas that are outside quotes and brackets."""
    if not signature.strip():
        return []
    items = [""]
    depth = 0
    for token in re.findall(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|.""", signature, re.DOTALL):
        depth += (token in {"(", "["}) - (token in {")", "]"})
        if token == "," and depth == 0:
            items.append("")
        else:
            items[-1] += token
    return [item.strip() for item in items]


def tuple_items(text: str) -> list[str] | None:
    """Return None if the text is not a tuple. As in Python, a tuple of one item needs a comma."""
    if not (text.startswith("(") and text.endswith(")") and len(split_items(text)) == 1):
        return None
    items = split_items(text[1:-1])
    if len(items) == 1:
        return None
    return items if items and items[-1] else items[:-1]


def split_signature(signature: str) -> tuple[list[str], dict[str, str]]:
    """Return the launcher's arguments, and the NAME=VALUE items after them.

    Raise ValueError if a name has two values, or if the order is wrong.
    """
    positional: list[str] = []
    named: dict[str, str] = {}
    for item in split_items(signature):
        name, equals, value = (part.strip() for part in item.partition("="))
        if equals and name.isidentifier():
            if named.setdefault(name, value) != value:
                raise ValueError(f"the signature gives {name} twice. Remove one of the two values.")
        elif named:
            raise ValueError(f"'{item}' has no name, so it must come before the NAME=VALUE items.")
        else:
            positional.append(item)
    return positional, named


def named_items(values: Mapping[str, Item | str]) -> list[str]:
    return [f"{name}={value}" for name, value in values.items()]


def join_items(items: Iterable[Item | str]) -> str:
    return ", ".join(map(str, items))
