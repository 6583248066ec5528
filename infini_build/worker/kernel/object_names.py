"""Gives names to the constants that configs and heuristics produce, which can be any object."""

from collections.abc import Mapping

from ...model.signature import constant_text
from ..triton.values import from_triton, short_name


class ObjectNames:
    """Represents a Python object that C++ cannot store by a string, such as '@Round.up'."""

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

    def from_constant(self, value: object) -> object:
        return self.objects.get(value, value) if isinstance(value, str) else value
