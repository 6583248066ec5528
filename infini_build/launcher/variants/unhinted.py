"""The variants with fewer hints, which let a NO_JIT program use unaligned sizes and addresses."""

from collections.abc import Sequence

from infini_build.model.description import Rule
from infini_build.model.signature import Item, parse_item

Items = tuple[str, ...]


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
