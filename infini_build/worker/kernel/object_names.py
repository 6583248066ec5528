"""Gives names to the constants that configs and heuristics produce, which can be any object."""

from collections.abc import Mapping, Sequence

from ...model.signature import constant_text
from ..symbolic.graph import has_enum
from ..triton.values import from_triton, short_name


class ObjectNames:
    """Represents a Python object that C++ cannot store by a string, such as '@Round.up'.

    A member of an IntEnum or a StrEnum stays a number or a string, and is stored as 'MODE=1'.
    """

    def __init__(self, objects: dict[str, object]) -> None:
        self.objects = objects

    def to_constant(self, value: object) -> object:
        value = from_triton(value)
        if constant_text(value) is not None:
            return value
        for name, known in self.objects.items():
            if known is value or (type(known) is type(value) and (known == value) is True):
                return name
        name = f"@{short_name(value)}"
        if count := sum(known.partition("#")[0] == name for known in self.objects):
            name += f"#{count + 1}"
        self.objects[name] = value
        return name

    def texts(self, config: Mapping[str, object]) -> dict[str, str]:
        return {name: str(constant_text(self.to_constant(value))) for name, value in config.items()}

    def from_constant(self, name: str, value: object) -> object:
        if isinstance(value, str) and value.startswith("@"):
            return self.objects.get(value, value)
        return self.objects.get(f"{name}={constant_text(from_triton(value))}", value)

    def loses_class(self, name: str, value: object) -> bool:
        """Whether the kernel would get a member of an enum for a plain value, or the reverse."""
        if constant_text(value := from_triton(value)) is None:
            return False
        plain = self.objects.get(f"{name}={constant_text(value)}")
        return (has_enum(value) or plain is not None) and repr(plain) != repr(value)

    def keep_enums(self, name: str, choices: Sequence[object]) -> bool:
        """Remember the enums among a constant's values. Return False if two values look alike."""
        for value in map(from_triton, choices):
            if has_enum(value) and (text := constant_text(value)):
                self.objects.setdefault(f"{name}={text}", value)
        return not any(self.loses_class(name, value) for value in choices)
