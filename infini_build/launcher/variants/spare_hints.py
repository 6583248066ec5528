"""Finds the hints of integers that do not make a kernel faster, such as that of a row count.

A shipped program gets other sizes than the recorded ones. A variant without these hints serves such
calls as well as the variant that Triton's JIT would compile for them.
"""

from collections.abc import Callable

from infini_build.launcher.codegen.source import Variant
from infini_build.launcher.variants.unhinted import Hints, is_integer
from infini_build.model import cache_file
from infini_build.model.description import Argument
from infini_build.model.signature import join_items, parse_item, split_items

# Without a spare hint, the number of memory instructions grows at most by this factor.
_SLACK = 1.05


def _numbers(record: bytes, field: str) -> list[int]:
    return list(map(int, cache_file.read_fields(record).get(field, "").split()))


def find_spare_hints(
    variants: list[Variant],
    arguments: list[Argument],
    compile_each: Callable[[list[str]], list[bytes | None]],
) -> Hints:
    """`variants` must include those with no hints. Each hint is tried in only one variant."""
    sizes = {
        _numbers(each.record, "slots")[number]
        for each in variants
        for number in _numbers(each.record, "sizes")
    }
    spare = set()
    trials: dict[tuple[int, str], tuple[str, int]] = {}
    for variant in variants:
        items, usual = split_items(variant.signature), _numbers(variant.record, "memory")
        for slot, text in enumerate(items[: len(arguments)]):
            hint = text.partition(":")[2] if arguments[slot].rule and is_integer(text) else ""
            # A stride of 1 decides which thread reads which element, and no count shows that.
            if hint and usual and (slot in sizes or hint != "1"):
                without = [*items[:slot], str(parse_item(text).plain()), *items[slot + 1 :]]
                trials.setdefault((slot, hint), (join_items(without), usual[0]))
            elif hint and slot in sizes:
                spare.add((slot, hint))
    records = compile_each([signature for signature, _ in trials.values()])
    for (key, (_, most)), record in zip(trials.items(), records, strict=True):
        if record and sum(_numbers(record, "memory")) <= most * _SLACK:
            spare.add(key)
    return Hints(spare, sizes)
