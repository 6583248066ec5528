"""The variants with fewer hints, which let a NO_JIT program use unaligned sizes and addresses."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from infini_build.model.description import Rule
from infini_build.model.signature import Item, parse_item

Items = tuple[str, ...]


class Hints(NamedTuple):
    spare: set[tuple[int, str]]  # An argument's position, and its hint. See spare_hints.py.
    sizes: set[int]  # The positions of the arguments that are sizes, and not strides.


def is_integer(text: str) -> bool:
    return bool(re.fullmatch(r"[iu]\d+(:\d+)?", text))


def relaxed(items: Items, hints: Hints) -> tuple[Items, Items]:
    """Return the items without their spare hints, and then with only the hints of a layout.

    Those are the alignments of buffers, and the strides of 1.
    """

    def without(is_dropped: Callable[[int, str], bool]) -> Items:
        parts = ((slot, text, *text.partition(":")[::2]) for slot, text in enumerate(items))
        return tuple(
            kind if is_integer(text) and is_dropped(slot, hint) else text
            for slot, text, kind, hint in parts
        )

    return (
        without(lambda slot, hint: (slot, hint) in hints.spare),
        without(lambda slot, hint: hint != "1" or slot in hints.sizes),
    )


def _shared_hints(items: Sequence[Item]) -> Item:
    return items[0]._replace(
        aligned=all(item.aligned for item in items),
        one=all(item.one for item in items),
        bounded=all(item.bounded for item in items),
        items=tuple(map(_shared_hints, zip(*(item.items for item in items), strict=True))),
    )


def _shared(column: tuple[Item | str, ...]) -> str:
    items = [item for item in column if isinstance(item, Item)]
    return str(_shared_hints(items) if items else column[0])


def unhinted(variants: list[Items], rules: Sequence[Rule | None]) -> list[tuple[Items, Items]]:
    """Return two signatures for each set of types and constants.

    The first has the hints that all variants of that set share. The second has no hints.
    """
    families: dict[Items, list[list[Item | str]]] = {}
    for texts in variants:
        items: list[Item | str] = [
            text if rule is None else parse_item(text)
            for rule, text in zip(rules, texts, strict=True)
        ]
        plain = tuple(item if isinstance(item, str) else str(item.plain()) for item in items)
        families.setdefault(plain, []).append(items)
    return [
        (tuple(map(_shared, zip(*members, strict=True))), plain)
        for plain, members in families.items()
    ]
