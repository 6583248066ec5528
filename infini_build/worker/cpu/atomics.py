"""Atomic operations. All are sequentially consistent, which satisfies every memory order."""

from .core.contiguity import Index
from .core.ir import Operation, Type
from .core.writer import UnsupportedError, Value, Writer, cpp_type
from .shapes import Handler

# In the order of Triton's RMWOp, which starts at 1. `a` is the old value and `b` is the operand.
_UPDATES = [
    "a & b",
    "a | b",
    "a ^ b",
    "a + b",
    "Round<decltype(a)>(Real(a) + Real(b))",
    "Real(a) > Real(b) ? a : b",
    "Real(a) < Real(b) ? a : b",
    "Unsigned(a) > Unsigned(b) ? a : b",
    "Unsigned(a) < Unsigned(b) ? a : b",
    "b",
]


def _masked_calls(
    out: Writer, operation: Operation, operands: list[Value], function: str, count: int, *last: str
) -> list[Value]:
    """Call `function` on `count` operands and `last`. An additional operand is the mask."""
    kind = cpp_type(operation.type)

    def element(i: Index) -> str:
        texts = [operand.at(i) for operand in operands]
        call = f"{function}<{kind}>({', '.join([*texts[:count], *last])})"
        return f"{texts[count]} ? {call} : {kind}()" if texts[count:] else call

    return [out.fill(operation.type, element)]


def _atomic_rmw(out: Writer, operation: Operation, operands: list[Value]) -> list[Value]:
    kind = cpp_type(operation.type)
    number = operation.integer("atomic_rmw_op")
    if not 1 <= number <= len(_UPDATES):
        raise UnsupportedError(f"atomic operation number {number}")
    update = f"[]({kind} a, {kind} b) -> {kind} {{ return {_UPDATES[number - 1]}; }}"
    return _masked_calls(out, operation, operands, "AtomicUpdate", 2, update)


def _atomic_cas(out: Writer, operation: Operation, operands: list[Value]) -> list[Value]:
    return _masked_calls(out, operation, operands, "AtomicSwapIf", 3)


def _atomic_load(out: Writer, operation: Operation, operands: list[Value]) -> list[Value]:
    return _masked_calls(out, operation, operands, "AtomicLoad", 1)


def _atomic_store(out: Writer, _: Operation, operands: list[Value]) -> list[Value]:
    with out.loops(operands[0].type.shape) as i:
        address, value, *mask = (operand.at(i) for operand in operands)
        guard = f"if ({mask[0]}) " if mask else ""
        out.line(f"{guard}AtomicStore<{cpp_type(operands[1].type)}>({address}, {value});")
    return []


def _atomic_poll(out: Writer, operation: Operation, operands: list[Value]) -> list[Value]:
    addresses, expected, *timeout = operands
    start = out.fill(Type("i64"), lambda _: "Nanoseconds()")
    limits = f"{start.storage}, {timeout[0].at(()) if timeout else 'UINT64_MAX'}"
    call = f"AtomicPoll<{cpp_type(expected.type)}>"
    return [
        out.fill(operation.type, lambda i: f"{call}({addresses.at(i)}, {expected.at(i)}, {limits})")
    ]


HANDLERS: dict[str, Handler] = {
    "tt.atomic_rmw": _atomic_rmw,
    "tt.atomic_cas": _atomic_cas,
    "tt.atomic_load": _atomic_load,
    "tt.atomic_store": _atomic_store,
    "tt.atomic_poll": _atomic_poll,
}
