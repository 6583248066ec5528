"""The variants that let a NO_JIT program run on an odd size or address."""

from infini_build.worker.job import Argument
from infini_build.worker.signature import Item, join_items, parse_item, split_items


def _shared(column: tuple[Item | str, ...]) -> Item | str:
    first = column[0]
    if isinstance(first, str):
        return first
    items = [item for item in column if isinstance(item, Item)]
    return first._replace(
        aligned=all(item.aligned for item in items),
        one=all(item.one for item in items),
        bounded=all(item.bounded for item in items),
    )


def fallback_signatures(signatures: list[str], arguments: list[Argument]) -> list[str]:
    """For each set of types and constants: the hints that all its variants share, and none."""
    families: dict[str, list[list[Item | str]]] = {}
    for signature in signatures:
        items: list[Item | str] = [
            text if argument.rule is None else parse_item(text)
            for argument, text in zip(arguments, split_items(signature), strict=True)
        ]
        plain = join_items([item if isinstance(item, str) else item.plain() for item in items])
        families.setdefault(plain, []).append(items)
    found = []
    for plain, members in families.items():
        found += [join_items(list(map(_shared, zip(*members, strict=True)))), plain]
    return [signature for signature in dict.fromkeys(found) if signature not in signatures]
