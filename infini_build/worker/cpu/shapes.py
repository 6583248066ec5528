"""Operations that only rearrange elements. They change how a value is indexed."""

import math
from collections.abc import Callable

from .core.contiguity import FLAT, RAMP, Index, rearrange
from .core.elementwise import LIBRARY_CALL_COST, literal
from .core.ir import Operation
from .core.writer import Value, Writer, cpp_type, flatten

Handler = Callable[[Writer, Operation, list[Value]], list[Value]]


def _view(operation: Operation, source: Value, index: Callable[[Index], Index]) -> list[Value]:
    known = [source.trend(axis) for axis in range(len(source.type.shape))]
    trends = rearrange(known, len(operation.type.shape), index)
    return [Value(operation.type, lambda i: source.at(index(i)), source.cost, trends=trends)]


def _constant(_: Writer, operation: Operation, __: list[Value]) -> list[Value]:
    text = literal(operation)
    return [Value(operation.type, lambda _: text, trends=(FLAT,) * len(operation.type.shape))]


def _poison(_: Writer, operation: Operation, __: list[Value]) -> list[Value]:
    return [Value(operation.type, lambda _: f"{cpp_type(operation.type)}()")]


def _make_range(_: Writer, operation: Operation, __: list[Value]) -> list[Value]:
    start = operation.integer("start")
    return [Value(operation.type, lambda i: f"({i[0]} + {start})", trends=(RAMP,))]


def _splat(_: Writer, operation: Operation, operands: list[Value]) -> list[Value]:
    return _view(operation, operands[0], lambda _: ())


def _broadcast(out: Writer, operation: Operation, operands: list[Value]) -> list[Value]:
    source = operands[0]
    if source.cost >= LIBRARY_CALL_COST:
        source = out.stored(source)
    shape = source.type.shape
    return _view(
        operation,
        source,
        lambda i: tuple("0" if n == 1 else at for at, n in zip(i, shape, strict=True)),
    )


def _expand_dims(_: Writer, operation: Operation, operands: list[Value]) -> list[Value]:
    axis = operation.integer("axis")
    return _view(operation, operands[0], lambda i: i[:axis] + i[axis + 1 :])


def _trans(_: Writer, operation: Operation, operands: list[Value]) -> list[Value]:
    order = operation.integers("order")
    return _view(
        operation, operands[0], lambda i: tuple(i[order.index(axis)] for axis in range(len(i)))
    )


def _reshape(out: Writer, operation: Operation, operands: list[Value]) -> list[Value]:
    source = out.stored(operands[0])
    shape = operation.type.shape
    if math.prod(shape) == 1:
        return [out.fill(operation.type, lambda _: source.at(("0",) * len(source.type.shape)))]
    return [Value(operation.type, lambda i: f"{source.storage}[{flatten(i, shape)}]")]


def _cat(out: Writer, operation: Operation, operands: list[Value]) -> list[Value]:
    first, second = (out.stored(operand) for operand in operands)
    length = first.type.shape[0]

    def element(i: Index) -> str:
        return f"{i[0]} < {length} ? {first.at(i)} : {second.at((f'({i[0]} - {length})', *i[1:]))}"

    return [out.fill(operation.type, element)]


def _join(out: Writer, operation: Operation, operands: list[Value]) -> list[Value]:
    first, second = operands
    return [
        out.fill(
            operation.type, lambda i: f"{i[-1]} == 0 ? {first.at(i[:-1])} : {second.at(i[:-1])}"
        )
    ]


def _split(out: Writer, operation: Operation, operands: list[Value]) -> list[Value]:
    source = out.stored(operands[0])
    return [
        *_view(operation, source, lambda i: (*i, "0")),
        *_view(operation, source, lambda i: (*i, "1")),
    ]


def _gather(out: Writer, operation: Operation, operands: list[Value]) -> list[Value]:
    source, indices = out.stored(operands[0]), operands[1]
    axis = operation.integer("axis")

    def element(i: Index) -> str:
        # As on a GPU, an index that is out of range reads some element and does not crash.
        position = f"(Unsigned({indices.at(i)}) % {source.type.shape[axis]})"
        return source.at((*i[:axis], position, *i[axis + 1 :]))

    return [out.fill(operation.type, element)]


HANDLERS: dict[str, Handler] = {
    "arith.constant": _constant,
    "ub.poison": _poison,
    "llvm.mlir.undef": _poison,
    "tt.make_range": _make_range,
    "tt.splat": _splat,
    "tt.broadcast": _broadcast,
    "tt.expand_dims": _expand_dims,
    "tt.trans": _trans,
    "tt.reshape": _reshape,
    "tt.unsplat": _reshape,
    "tt.cat": _cat,
    "tt.join": _join,
    "tt.split": _split,
    "tt.gather": _gather,
}
