"""Decides whether a tensor can be read or changed in place, without a copy."""

from collections.abc import Sequence

from .core.ir import Block, Operation

# After an atomic operation, other program instances may write too.
_MAY_WRITE = ("tt.store", "tt.atomic_", "tt.call")
# These read their operands immediately. The results of other operations may be computed later.
_EAGER = {"tt.load", "tt.reduce", "tt.scan", "tt.dot", "tt.dot_scaled", "tt.elementwise_inline_asm"}


def ends_before_next_write(load: Operation, rest_of_block: Sequence[Operation]) -> bool:
    """Return whether every use of the loaded tensor comes before the next write to memory.

    A use as the value of the next store counts as before, because a store checks whether it would
    overwrite its own source.
    """
    pending = set(load.results)
    written = False
    for operation in rest_of_block:
        inner = list(operation.walk())
        used = [name for op in inner for name in op.operands]
        if operation.name == "tt.store" and not written:
            del used[1]
        written = written or any(op.name.startswith(_MAY_WRITE) for op in inner)
        if operation.successors:
            return False
        if pending.isdisjoint(used):
            continue
        if written or operation.name == "tt.return":
            return False
        if operation.name not in _EAGER:
            pending.update(name for name, kind in operation.results.items() if kind.shape)
    return True


def accumulating_dots(loop_body: Block) -> list[Operation]:
    """Return the dots whose accumulator is a loop variable that nothing else reads."""
    used = [name for top in loop_body.operations for op in top.walk() for name in op.operands]
    return [
        operation
        for operation in loop_body.operations
        if operation.name == "tt.dot"
        and operation.operands[2] in loop_body.arguments
        and used.count(operation.operands[2]) == 1
    ]
