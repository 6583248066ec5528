"""Rewrites loops that advance a tensor of pointers, `tile += step`, to update only one offset.

This avoids updating every pointer, and keeps the knowledge of which pointers are adjacent.
"""

from .core.ir import Block, Operation, Type

_OFFSET = Type("i64")


def _make(name: str, result: str, kind: Type, *operands: str, **attributes: str) -> Operation:
    return Operation(name, {result: kind}, list(operands), [], attributes, [], "")


def _replace(names: dict[str, Type], position: int) -> tuple[dict[str, Type], str]:
    """Replace a tensor by an offset among results or arguments. Also return the tensor's name."""
    items = list(names.items())
    tensor = items[position][0]
    items[position] = f"{tensor}/offset", _OFFSET
    return dict(items), tensor


def _slid(tensor: str, kind: Type, origin: str) -> list[Operation]:
    """Define the tensor again, from the offset that replaced it."""
    return [
        _make("tt.splat", f"{tensor}/offsets", Type("i64", kind.shape), f"{tensor}/offset"),
        _make("tt.addptr", tensor, kind, origin, f"{tensor}/offsets"),
    ]


def _step(tensor: str, update: str, known: dict[str, Operation]) -> Operation | None:
    """Return an operation that computes what `update` adds to `tensor`.

    Return None unless `update` adds the same number to every element.
    """
    addition = known.get(update)
    if not addition or addition.name != "tt.addptr" or addition.operands[0] != tensor:
        return None
    match known.get(addition.operands[1]):
        case Operation(name="tt.splat", operands=[scalar]):
            return _make("arith.extsi", f"{tensor}/step", _OFFSET, scalar)
        case Operation(name="arith.constant", attributes=attributes):
            return _make("arith.constant", f"{tensor}/step", _OFFSET, **attributes)
    return None


def _rewrite_loop(loop: Operation, known: dict[str, Operation]) -> list[Operation]:
    body = loop.regions[0][0]
    known = known | {name: op for op in body.operations for name in op.results}
    updates = body.operations[-1].operands
    operations = [loop]
    # The body's first argument is the counter, and the loop's first operands are its range.
    for i, (tensor, kind) in enumerate(list(body.arguments.items())[1:]):
        step = _step(tensor, updates[i], known) if kind.shape else None
        if step is None:
            continue
        origin = loop.operands[3 + i]
        loop.results, result = _replace(loop.results, i)
        body.arguments, _ = _replace(body.arguments, 1 + i)
        loop.operands[3 + i], updates[i] = f"{result}/zero", f"{tensor}/next"
        advance = _make("arith.addi", updates[i], _OFFSET, f"{tensor}/offset", *step.results)
        body.operations[-1:-1] = [step, advance]
        body.operations[:0] = _slid(tensor, kind, origin)
        zero = _make("arith.constant", loop.operands[3 + i], _OFFSET, value="0")
        operations = [zero, *operations, *_slid(result, kind, origin)]
    return operations


def carry_offsets(region: list[Block], outer: dict[str, Operation] | None = None) -> None:
    known = dict(outer or {})
    for block in region:
        rewritten: list[Operation] = []
        for operation in block.operations:
            for inner in operation.regions:
                carry_offsets(inner, known)
            is_loop = operation.name == "scf.for"
            rewritten += _rewrite_loop(operation, known) if is_loop else [operation]
            known.update(dict.fromkeys(operation.results, operation))
        block.operations = rewritten
