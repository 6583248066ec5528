"""Loads and stores.

A run is a sequence of elements that are adjacent in memory. The run at the start of each row is
copied as a block, and the remaining elements are copied one at a time. A tensor that is one run is
read or written in place, when that is safe.
"""

import contextlib
import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from .core.contiguity import Index, Kind
from .core.ir import Operation, Type
from .core.writer import Value, Writer, cpp_type, moved

# For a shorter row, a call to copy a block costs more than it saves.
_LEAST_RUN = 8

_MoveOne = Callable[[Value, Index], None]


class _Row(NamedTuple):
    axis: int
    first: Index
    address: str
    run: str  # How many elements, from the first, are adjacent in memory and not masked off.


def _run_axis(addresses: Value, mask: Value | None) -> int | None:
    for axis, size in reversed(list(enumerate(addresses.type.shape))):
        plain = mask is None or mask.trend(axis).kind in {Kind.FLAT, Kind.INTERVAL}
        if plain and addresses.trend(axis).kind == Kind.RAMP and size >= _LEAST_RUN:
            return axis
    return None


@contextlib.contextmanager
def _rows(out: Writer, addresses: Value, mask: Value | None, axis: int) -> Iterator[_Row]:
    shape = addresses.type.shape
    size = shape[axis]
    counters = addresses.trend(axis).counters + (mask.trend(axis).counters if mask else ())
    with out.loops([*shape[:axis], 1, *shape[axis + 1 :]]) as first:
        last = moved(first, axis, str(size - 1))
        checks = dict.fromkeys(f"Spans<{size}>({at(first)}, {at(last)})" for at in counters)
        unmasked = str(size)
        if mask:
            test, position = out.name("unmasked"), out.name("i")
            with out.braces(f"const auto {test} = [&](int {position})", ";"):
                out.line(f"return {mask.at(moved(first, axis, position))};")
            unmasked = f"CountLeading<{size}>({test})"
        run = out.name("run")
        out.line(f"const int {run} = {' && '.join(checks) or 'true'} ? {unmasked} : 0;")
        yield _Row(axis, first, addresses.at(first), run)


def _move_row(out: Writer, row: _Row, tensor: Value, copy: str, single: _MoveOne) -> None:
    """Call `copy` on the row's run, and call `single` for each element after the run."""
    size, *inner = tensor.type.shape[row.axis :]
    out.line(f"{copy}<{math.prod(inner)}>({row.address}, &{tensor.at(row.first)}, {row.run});")
    i = out.name("i")
    with out.braces(f"for (int {i} = {row.run}; {i} < {size}; ++{i})"):
        single(tensor, moved(row.first, row.axis, i))


class Memory:
    def __init__(self, out: Writer) -> None:
        self._out = out
        # The start and type of each tensor that was left in place since the last store.
        self._in_place: list[tuple[str, Type]] = []

    def load(self, operation: Operation, operands: list[Value], may_stay: bool) -> Value:
        """`may_stay` promises that nothing after the next store needs the loaded tensor."""
        out, kind = self._out, operation.type
        addresses = operands[0]
        mask, other, *_ = [*operands[1:], None, None]
        volatile = operation.attributes.get("isVolatile") == "true"
        copy = out.variable(kind)

        def load_element(tensor: Value, i: Index) -> None:
            text = f"{'LoadVolatile' if volatile else 'Load'}<{cpp_type(kind)}>({addresses.at(i)})"
            if mask:
                text = f"{mask.at(i)} ? {text} : {other.at(i) if other else cpp_type(kind) + '()'}"
            out.line(f"{tensor.at(i)} = {text};")

        axis = None if volatile else _run_axis(addresses, mask)
        if axis is None:
            with out.loops(kind.shape) as i:
                load_element(copy, i)
            return copy
        if not may_stay or kind.shape[axis] != kind.elements:
            with _rows(out, addresses, mask, axis) as row:
                _move_row(out, row, copy, "LoadRun", load_element)
            return copy

        start = out.pointer(kind)
        self._in_place.append((start, kind))
        with _rows(out, addresses, mask, axis) as row:
            out.line(f"{start} = reinterpret_cast<decltype({start})>({row.address});")
            with out.braces(f"if ({row.run} != {kind.elements})"):
                out.line(f"{start} = {copy.storage};")
                _move_row(out, row, copy, "LoadRun", load_element)
        return Value(kind, lambda i: f"{start}[{i[axis]}]")

    def store(self, _: Operation, operands: list[Value]) -> list[Value]:
        out = self._out
        addresses, values = operands[:2]
        mask = operands[2] if operands[2:] else None
        kind = values.type
        sources, self._in_place = self._in_place, []

        def store_element(tensor: Value, i: Index) -> None:
            guard = f"if ({mask.at(i)}) " if mask else ""
            out.line(f"{guard}Store<{cpp_type(kind)}>({addresses.at(i)}, {tensor.at(i)});")

        axis = _run_axis(addresses, mask)
        if axis is None:
            values = out.stored(values) if sources else values
            with out.loops(kind.shape) as i:
                store_element(values, i)
            return []
        if values.storage or kind.shape[axis] != kind.elements:
            values = out.stored(values)
            with _rows(out, addresses, mask, axis) as row:
                _move_row(out, row, values, "StoreRun", store_element)
            return []

        copy, start = out.variable(kind), out.pointer(kind)
        with _rows(out, addresses, mask, axis) as row:
            out.line(f"{start} = reinterpret_cast<decltype({start})>({row.address});")
            spoiled = (
                f"Spoils<{kind.elements}, {source_kind.elements}>({start}, {source})"
                for source, source_kind in sources
            )
            staged = " || ".join([f"{row.run} != {kind.elements}", *spoiled])
            out.line(f"if ({staged}) {start} = {copy.storage};")
            out.line("INFINI_INDEPENDENT")
            out.assign(Value(kind, lambda i: f"{start}[{i[axis]}]"), values.at)
            with out.braces(f"if ({start} == {copy.storage})"):
                _move_row(out, row, copy, "StoreRun", store_element)
        return []
