"""Puts what the function returns into the caller's tensors."""

import collections
from typing import Any, NamedTuple

from ...model.failures import KernelError
from ...model.operator import NOWHERE, Expression, Step, names_in, text
from ..importing.functions import flat_results
from .sizes.numbers import as_count, is_equal, number, same
from .sizes.path import Path
from .tensors.copies import copy_apart
from .tensors.tensor import (
    Storage,
    Tensor,
    address,
    allocate,
    is_surely_contiguous,
    real,
    sizes,
    torch,
    type_key,
)


class Returned(NamedTuple):
    path: Path
    results: dict[str, Tensor | None]
    in_place: set[str]  # The results for which the caller passed the returned argument itself.


def read_results(value: Any, names: list[str], function: str) -> Returned:
    values = list(flat_results(value))
    if len(values) < len(names):
        raise KernelError(
            f"RESULTS has {len(names)} names, but {function} returns {len(values)} value(s).\n"
            "  Remove the names at the end."
        )
    returned = Returned(Path.current, {}, set())
    for name, each in ((n, v) for n, v in zip(names, values, strict=False) if n != "_"):
        if each is not None and not isinstance(each, Tensor | torch().Tensor):
            raise KernelError(
                f"{function} returns a {each.__class__.__name__} for the result {name}, and not a "
                "tensor.\n  Write _ for it in RESULTS."
            )
        returned.results[name] = x = None if each is None else real(each)
        if x is not None:
            type_key(x.dtype)
        is_whole = x is not None and x.memory.is_argument and is_surely_contiguous(x)
        destination = number(("address", f"={name}"))
        if is_whole and Path.current.decide(is_equal(address(real(x)), destination)):
            returned.in_place.add(name)
    return returned


def _position(path: Path, step: Step) -> tuple[bool, ...]:
    """Return the branches that lead to a step. Paths that agree on them share the step."""
    before = path.steps[: path.steps.index(step)]
    return tuple(path.choices[: sum(each.kind == "if" for each in before)])


def _allocations(path: Path) -> dict[tuple[object, ...], Step]:
    steps = (step for step in path.steps if step.kind == "allocate")
    return {(_position(path, step), step.operands[0]): step for step in steps}


def _whole_result(returned: Returned, memory: str) -> str | None:
    """Return the first result that is exactly this temporary."""
    Path.current = returned.path
    for name, x in returned.results.items():
        is_dense = x is not None and x.memory.name == memory and is_surely_contiguous(x)
        if x is not None and is_dense and same(x.offset, 0) and same(x.nbytes, x.memory.bytes):
            return name
    return None


def _description(returned: Returned) -> tuple[Expression, ...]:
    Path.current = returned.path
    results = returned.results.values()
    return tuple(
        x if x is None else ("result", text(type_key(x.dtype)), sizes(x.shape)) for x in results
    )


def _describe(all_returned: list[Returned], failed: list[Path]) -> None:
    """Describe the results before the first read, if they do not depend on what is read."""

    def first_read(path: Path) -> Step | None:
        reads = (s for s in path.steps if any(n[0] == "?" for n in names_in(("", *s.operands))))
        return next(reads, None)

    def place(path: Path) -> object:
        return (read := first_read(path)) and _position(path, read)

    def settled(each: Returned, description: tuple[Expression, ...]) -> tuple[Expression, ...]:
        settle = each.path.facts.settled
        return tuple(d and (*d[:2], ("sizes", *map(settle, d[2][1:]))) for d in description)

    early = {}
    for where in {place(each.path) for each in all_returned} - {None}:
        group = [each for each in all_returned if place(each.path) == where]
        for description in map(_description, group):
            is_known = not any(name[0] == "?" for name in names_in(("", *description)))
            if is_known and all(settled(each, description) == _description(each) for each in group):
                early[where] = description
    for each in all_returned:
        if place(each.path) not in early:
            each.path.steps.append(Step("results", NOWHERE, _description(each)))
    for path in [*(each.path for each in all_returned), *failed]:
        if (read := first_read(path)) and place(path) in early:
            path.steps.insert(path.steps.index(read), Step("results", NOWHERE, early[place(path)]))


def _mark(path: Path, step: Step, result: str) -> None:
    path.steps[path.steps.index(step)] = step._replace(operands=(*step.operands[:2], result))


def _finish(returned: Returned) -> None:
    path = Path.current = returned.path
    held = {}
    for name, x in returned.results.items():
        if x is None or name in returned.in_place:
            continue
        if not any(s.kind == "allocate" and s.operands[2] == name for s in path.steps):
            copy = allocate(list(map(as_count, x.shape)), x.dtype)
            _mark(path, path.steps[-1], name)
            x = copy_apart(copy, x)  # noqa: PLW2901
        held[name] = x.seen_as([x.shape.numel()], [1])
    for name, x in held.items():
        start = len(path.steps)
        copy_apart(Tensor(Storage(f"={name}", x.memory.bytes, path), x.dtype, x.shape, [1]), x)
        path.steps[start:] = [Step("staged", NOWHERE, (name, path.steps[start:]))]


def deliver(all_returned: list[Returned], failed: list[Path]) -> None:
    """A temporary becomes the caller's tensor if it is the same result on every path."""
    uses = collections.defaultdict(set)
    for returned in all_returned:
        for key, step in _allocations(returned.path).items():
            uses[key].add(_whole_result(returned, step.operands[0]))
    for path in [*(returned.path for returned in all_returned), *failed]:
        for key, step in _allocations(path).items():
            if len(uses[key]) == 1 and (result := next(iter(uses[key]))):
                _mark(path, step, result)
    _describe(all_returned, failed)
    for returned in all_returned:
        returned.path.may_branch = False
        _finish(returned)
