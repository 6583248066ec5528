"""What the translator needs to know about Triton, because it does not import Triton."""

from collections.abc import Callable
from typing import NamedTuple


class Language(NamedTuple):
    python_classes: Callable[[], dict[str, list[type]]]
    without_constexpr: Callable[[object], object]
    # Returns the Python function inside one of Triton's callables, or None.
    wrapped_function: Callable[[object], object]
    # Triton's functions of these names. The translator only compares them by identity.
    cdiv: object
    next_power_of_2: object
