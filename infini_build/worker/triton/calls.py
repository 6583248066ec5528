"""Reads what Triton's JIT decided for one call."""

from collections.abc import Iterable
from typing import Any

import triton.language as tl

from ...model.dtypes import type_name
from ...model.failures import KernelError
from ...model.signature import Item, constant_text, parse_item
from .functions import Parameter
from .installation import identity
from .values import from_triton

_KNOWN_HINTS = {("tt.divisibility", 16), ("tt.pointer_range", 32), ("tt.equal_to", 1)}


def _hints(attributes: Iterable[Any], name: str) -> set[str]:
    """Reject unknown hints. C++ does not check them, so they could cause wrong results."""
    pairs = {(hint, value) for hint, value in attributes}
    for hint, value in sorted(pairs - _KNOWN_HINTS):
        raise KernelError(
            f"{identity()} gives the argument '{name}' the hint {hint} = {value}, which this "
            f"infini-build does not know.\n  Upgrade infini-build, or add DO_NOT_SPECIALIZE {name}."
        )
    return {hint for hint, _ in pairs}


class Call:
    """A call that was caught before the JIT compiled anything."""

    def __init__(self, source: Any, options: dict[str, Any]) -> None:
        self._source = source
        self._options = options

    @property
    def cooperative(self) -> bool:
        return bool(self._options.get("launch_cooperative_grid"))

    @property
    def dependent(self) -> bool:
        return bool(self._options.get("launch_pdl"))

    def item(self, parameter: Parameter) -> Item:
        """Return the type and hints that the JIT chose for one non-constexpr parameter."""
        spelled = self._source.signature.get(parameter.name, "")
        return self._item(spelled, (parameter.position,), parameter.name)

    def _item(self, spelled: Any, path: tuple[int, ...], name: str) -> Item:
        if isinstance(spelled, tuple):
            items = (self._item(part, (*path, i), name) for i, part in enumerate(spelled))
            return Item("tuple", items=tuple(items))
        constants, attrs = self._source.constants, self._source.attrs
        if isinstance(attrs, dict):
            hints = _hints(attrs.get(path, ()), name)
        elif hasattr(attrs, "get_fn_attrs"):
            # In 3.2, a key is a position. In Cambricon's 3.2, which has tuples, it is a path.
            table = attrs.get_fn_attrs()
            hints = _hints(table.get(path) or table.get(path[0], ()), name)
        else:  # 3.1
            hints = {"tt.divisibility"} if path[0] in attrs.divisible_by_16 else set()
        key = name if name in constants else path
        one = key in constants
        if one and constants[key] is None:
            return Item("None")
        if one and isinstance(constants[key], tl.constexpr):
            return Item("constexpr", constant=str(constant_text(from_triton(constants[key]))))
        text = spelled.replace("constexpr", "i32")
        if text.startswith("tensordesc"):
            return parse_item(text)
        element = type_name(text.removeprefix("*").removeprefix("k")) or text
        aligned, bounded = "tt.divisibility" in hints, "tt.pointer_range" in hints
        return Item(element, text.startswith("*"), aligned, one or "tt.equal_to" in hints, bounded)
