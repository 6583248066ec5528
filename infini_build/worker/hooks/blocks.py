"""Runs a config's pre_hook that sets descriptors' block shapes, before a variant is compiled."""

from collections.abc import Iterable, Mapping
from typing import Any

from ...model.description import config_name
from ...model.signature import Item
from ..triton.values import descriptor_item, to_triton
from .spies import Arguments, RefusedError, Run, Spy


def hook_key(config: Mapping[str, str]) -> str:
    """`config` has the values that end a signature."""
    return config_name(dict(sorted(config.items())))


def _undecided(name: str) -> bool:
    raise RefusedError(f"depends on the value of {name}, which is not a tl.constexpr")


def _block(name: str, sizes: Any, rank: int) -> list[int]:
    if any(type(size) is not int for size in sizes):
        raise RefusedError(
            f"computes the block shape of {name} from a value that is not a tl.constexpr"
        )
    if len(sizes) != rank:
        raise RefusedError(
            f"gives {name} a block shape of rank {len(sizes)}, but {name} has rank {rank}"
        )
    return list(sizes)


def set_blocks(hook: Any, values: Mapping[str, Any], ordinary: Iterable[str]) -> dict[str, Item]:
    """Change the descriptors among `values`, and return their items from before the change.

    Raise RefusedError if the hook is not supported.
    """
    run = Run(_undecided)
    items = {name: item for name, value in values.items() if (item := descriptor_item(value))}
    given = {name: to_triton(value) for name, value in values.items()}
    given |= {n: Spy(n, run, is_descriptor=n in items) for n in ordinary if values[n] is not None}
    hook(Arguments(list(given), given.__getitem__))
    for name in run.effects.blocks.keys() & items.keys():
        block = _block(name, run.effects.blocks[name], len(items[name].block))
        values[name].block_shape = values[name].shape = block
    return items
