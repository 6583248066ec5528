"""Operations that must run where they stand: memory, matrix products and output."""

from .ir import Operation, Type
from .shapes import Handler
from .writer import Index, UnsupportedError, Value, Writer, cpp_type, string_literal

# Triton's RMWOp, from 1. `a` is the old value and `b` the operand.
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


def _load(out: Writer, operation: Operation, operands: list[Value]) -> list[Value]:
    kind = cpp_type(operation.type)
    read = "LoadVolatile" if operation.attributes.get("isVolatile") == "true" else "Load"

    def element(i: Index) -> str:
        address, mask, other, *_ = [*(operand.at(i) for operand in operands), "", ""]
        loaded = f"{read}<{kind}>({address})"
        return f"{mask} ? {loaded} : {other or kind + '()'}" if mask else loaded

    return [out.fill(operation.type, element)]


def _store(out: Writer, _: Operation, operands: list[Value]) -> list[Value]:
    with out.loops(operands[0].type.shape) as i:
        address, value, *mask = (operand.at(i) for operand in operands)
        guard = f"if ({mask[0]}) " if mask else ""
        out.line(f"{guard}Store<{cpp_type(operands[1].type)}>({address}, {value});")
    return []


def _atomic_rmw(out: Writer, operation: Operation, operands: list[Value]) -> list[Value]:
    kind = cpp_type(operation.type)
    number = operation.integer("atomic_rmw_op")
    if not 1 <= number <= len(_UPDATES):
        raise UnsupportedError(f"atomic operation number {number}")

    def element(i: Index) -> str:
        address, value, *mask = (operand.at(i) for operand in operands)
        update = f"[]({kind} a, {kind} b) -> {kind} {{ return {_UPDATES[number - 1]}; }}"
        call = f"AtomicUpdate<{kind}>({address}, {value}, {update})"
        return f"{mask[0]} ? {call} : {kind}()" if mask else call

    return [out.fill(operation.type, element)]


def _atomic_cas(out: Writer, operation: Operation, operands: list[Value]) -> list[Value]:
    kind = cpp_type(operation.type)

    def element(i: Index) -> str:
        address, expected, value, *mask = (operand.at(i) for operand in operands)
        call = f"AtomicSwapIf<{kind}>({address}, {expected}, {value})"
        return f"{mask[0]} ? {call} : {kind}()" if mask else call

    return [out.fill(operation.type, element)]


def _dot(out: Writer, operation: Operation, operands: list[Value]) -> list[Value]:
    wide = operation.type.element if operation.type.element in {"f64", "i32"} else "f32"

    def widened(value: Value) -> Value:
        return out.fill(Type(wide, value.type.shape), lambda i: f"Real({value.at(i)})")

    left, right = (out.stored(v) if v.type.element == wide else widened(v) for v in operands[:2])
    total = widened(operands[2])
    batch, rows, columns = (1, *operation.type.shape)[-3:]
    sizes = f"{batch}, {rows}, {columns}, {left.type.shape[-1]}"
    out.line(f"Dot<{sizes}>({left.storage}, {right.storage}, {total.storage});")
    if wide == operation.type.element:
        return [total]
    return [out.fill(operation.type, lambda i: f"Round<{cpp_type(operation.type)}>({total.at(i)})")]


def _histogram(out: Writer, operation: Operation, operands: list[Value]) -> list[Value]:
    counts = out.fill(operation.type, lambda _: "0")
    with out.loops(operands[0].type.shape) as i:
        value, *mask = (operand.at(i) for operand in operands)
        counted = " && ".join([*mask, f"Unsigned({value}) < {operation.type.elements}"])
        out.line(f"if ({counted}) ++{counts.storage}[Unsigned({value})];")
    return [counts]


def _print(out: Writer, operation: Operation, operands: list[Value]) -> list[Value]:
    prefix = string_literal(operation.text("prefix"))
    if not operands:
        out.line(f'Print(pid, {prefix}, "", "%s", "");')
    signs = operation.integers("isSigned") or [1] * len(operands)
    for number, (operand, signed) in enumerate(zip(operands, signs, strict=True)):
        if operation.attributes.get("hex") == "true" or operand.type.pointee:
            form, view = "0x%llx", "BitsOf({})"
        elif not operand.type.element.startswith("i"):
            form, view = "%f", "static_cast<double>(Real({}))"
        else:
            form, view = (
                ("%lld", "static_cast<long long>({})") if signed else ("%llu", "BitsOf({})")
            )
        label = f"(operand {number}) " if len(operands) > 1 else ""
        with out.loops(operand.type.shape) as i:
            value = view.format(operand.at(i))
            out.line(f'Print(pid, {prefix}, "{label}", "{form}", {", ".join([value, *i])});')
    return []


def _grid_query(array: str) -> Handler:
    def query(out: Writer, operation: Operation, _: list[Value]) -> list[Value]:
        return [out.fill(operation.type, lambda _: f"{array}[{operation.integer('axis')}]")]

    return query


def _nothing(_: Writer, __: Operation, ___: list[Value]) -> list[Value]:
    """A program is one thread, so it needs no barrier; nor does it need hints."""
    return []


HANDLERS: dict[str, Handler] = {
    "tt.load": _load,
    "tt.store": _store,
    "tt.atomic_rmw": _atomic_rmw,
    "tt.atomic_cas": _atomic_cas,
    "tt.dot": _dot,
    "tt.histogram": _histogram,
    "tt.print": _print,
    "tt.get_program_id": _grid_query("pid"),
    "tt.get_num_programs": _grid_query("grid"),
    "gpu.barrier": _nothing,
    "ttg.barrier": _nothing,
    "ttg.local_barrier": _nothing,
    "llvm.intr.assume": _nothing,
}
