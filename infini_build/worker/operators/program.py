"""Joins the paths of a trace into one program."""

from ...model.failures import KernelError
from ...model.operator import MOST_PATHS, NOWHERE, Block, Step, all_steps, names_in, text
from .sizes.path import message_at


def difference(first: Block, second: Block) -> KernelError:
    pairs = zip(first, second, strict=False)
    step = next((b for a, b in pairs if a != b), max(first, second, key=len)[-1])
    return KernelError(
        message_at(
            step.place,
            "this line does something else in a second call with the same arguments. An operator "
            "keeps no state between calls.\nPass the value that changes as an argument.",
        )
    )


def joined(paths: list[Block]) -> Block:
    """In a path, each `if` step has a condition and the side that the path took."""
    first = paths[0]
    end = next((place for place, step in enumerate(first) if step.kind == "if"), len(first))
    for other in paths[1:]:
        tests = [[step.operands[0] for step in path[end : end + 1]] for path in (first, other)]
        if other[:end] != first[:end] or tests[0] != tests[1]:
            raise difference(first, other)
    if end == len(first):
        return first
    branch = first[end]
    sides = [[p[end + 1 :] for p in paths if p[end].operands[1] is side] for side in (True, False)]
    message = (
        f"the function has more than {MOST_PATHS} paths, and this call needs one that was left out"
    )
    blocks = [
        joined(side) if side else [Step("raise", branch.place, (True, text(message), ("values",)))]
        for side in sides
    ]
    return [*first[:end], branch._replace(operands=(branch.operands[0], *blocks))]


def _used(block: Block) -> set[str]:
    simple = (step for step in all_steps(block) if step.kind not in {"if", "staged"})
    return {name for step in simple for name in names_in(("", *step.operands))}


def with_frees(block: Block, live: tuple[str, ...] = ()) -> Block:
    """Free each temporary after its last use, if a later step allocates."""
    result: Block = []
    for place, step in enumerate(block):
        if step.kind == "allocate":
            used = _used(block[place:])
            result += [Step("free", NOWHERE, (name,)) for name in live if name not in used]
            # A result is the caller's tensor, so it is never freed.
            live = (*filter(used.__contains__, live), *step.operands[: not step.operands[2]])
        elif step.kind == "if":
            condition, *sides = step.operands
            step = step._replace(operands=(condition, *(with_frees(s, live) for s in sides)))  # noqa: PLW2901
        result.append(step)
    return result
