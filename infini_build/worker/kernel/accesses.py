"""Finds the buffers that a compiled kernel may read and write. Autotuning must know them."""

import collections
import itertools
from collections.abc import Iterable

from ...model.cache_file import READS, WRITES
from ..cpu.core.ir import Block, Operation, Type, parse

# The number of a pointer parameter, or this value for an address that came from an integer.
_ELSEWHERE = -1
_Origins = frozenset[int]
_NONE: _Origins = frozenset()

# These operations use the memory behind their first operand.
_ACCESSES = {
    **dict.fromkeys(("tt.load", "tt.descriptor_load"), READS),
    **dict.fromkeys(("tt.store", "tt.descriptor_store"), WRITES),
}
# These only compute pointers from pointers. Any other operation may read and write through them.
_ARITHMETIC = {
    *("arith.select", "tt.addptr", "tt.advance", "tt.bitcast", "tt.broadcast", "tt.cat"),
    *("tt.expand_dims", "tt.gather", "tt.join", "tt.make_tensor_ptr", "tt.print", "tt.ptr_to_int"),
    *("tt.reshape", "tt.splat", "tt.split", "tt.trans", "tt.unsplat"),
    "tt.make_tensor_descriptor",
}


def _is_pointer(kind: Type) -> bool:
    return kind.element.startswith(("!tt.ptr", "!tt.tensordesc"))


class _Tracer:
    """Follows each pointer through the code. What it cannot follow, it overestimates."""

    def __init__(self, functions: list[Operation]) -> None:
        self._functions = {function.text("sym_name"): function for function in functions}
        self.accesses: dict[int, int] = collections.defaultdict(int)

    def run(
        self, blocks: list[Block], given: list[_Origins], values: dict[str, _Origins]
    ) -> list[_Origins]:
        """Return the origins of what the region yields. `given` is for its first arguments."""
        values = values | dict(zip(blocks[0].arguments, given, strict=False)) if blocks else values
        results: list[_Origins] = []
        before = None
        # Any block may jump to any other block, so repeat until nothing new is found.
        while before != values:
            before = dict(values)
            for operation in (each for block in blocks for each in block.operations):
                operands = [values.get(name, _NONE) for name in operation.operands]
                if operation.successors:
                    for name in (n for block in blocks[1:] for n in block.arguments):
                        values[name] = values.get(name, _NONE).union(*operands)
                elif operation.name.endswith((".yield", ".return", ".condition")):
                    yielded = operands[operation.name == "scf.condition" :]
                    results = _merged(results, yielded)
                else:
                    found = self._step(operation, operands, values)
                    for (name, kind), origins in zip(operation.results.items(), found, strict=True):
                        values[name] = origins if _is_pointer(kind) else _NONE
            if len(blocks) == 1:
                break
        return results

    def _step(
        self, operation: Operation, operands: list[_Origins], values: dict[str, _Origins]
    ) -> list[_Origins]:
        name, regions = operation.name, operation.regions
        if name == "tt.call":
            return self.run(self._functions[operation.text("callee")].regions[0], operands, {})
        if name == "scf.if":
            return _merged(*(self.run(region, [], values) for region in regions))
        if name in {"scf.for", "scf.while"}:
            return self._loop(operation, operands, values)
        everything = _NONE.union(*operands)
        for region in regions:
            everything = everything.union(
                *self.run(region, [everything] * len(region[0].arguments), values)
            )
        if name in _ACCESSES:
            self._note(operands[0], _ACCESSES[name])
        elif name not in _ARITHMETIC:
            is_opaque = operation.attributes.get("pure") == "false" and operands
            self._note(everything or ({_ELSEWHERE} if is_opaque else ()), READS | WRITES)
        if name not in _ARITHMETIC:
            everything |= {_ELSEWHERE}
        return [everything] * len(operation.results)

    def _loop(
        self, loop: Operation, operands: list[_Origins], values: dict[str, _Origins]
    ) -> list[_Origins]:
        carried, before = operands[3:] if loop.name == "scf.for" else operands, None
        while carried != before:
            before = carried
            if loop.name == "scf.for":
                again = self.run(loop.regions[0], [_NONE, *carried], values)
                results = carried = _merged(carried, again)
            else:
                results = self.run(loop.regions[0], carried, values)
                carried = _merged(carried, self.run(loop.regions[1], results, values))
        return results

    def _note(self, origins: Iterable[int], access: int) -> None:
        for origin in origins:
            self.accesses[origin] |= access


def _merged(first: list[_Origins], second: list[_Origins]) -> list[_Origins]:
    return [a | b for a, b in itertools.zip_longest(first, second, fillvalue=_NONE)]


def find_accesses(generic_ir: str, are_buffers: list[bool]) -> tuple[int, ...]:
    """Return a value for each of the kernel's parameters, and then one for other addresses."""
    functions = parse(generic_ir).functions
    kernel = next(f for f in functions if "private" not in f.attributes.get("sym_visibility", ""))
    kinds = kernel.regions[0][0].arguments.values()
    numbers = iter(i for i, is_buffer in enumerate(are_buffers) if is_buffer)
    given = [frozenset([next(numbers)]) if _is_pointer(kind) else _NONE for kind in kinds]
    if next(numbers, None) is not None:
        raise ValueError("a pointer is not among the parameters in the IR")
    tracer = _Tracer(functions)
    tracer.run(kernel.regions[0], given, {})
    own = (tracer.accesses[number] for number in range(len(are_buffers)))
    return (*own, tracer.accesses[_ELSEWHERE])
