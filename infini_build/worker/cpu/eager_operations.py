"""Operations that cannot be delayed: matrix products, histograms and output."""

from .core.ir import Operation, Type
from .core.writer import Value, Writer, cpp_type, string_literal
from .shapes import Handler


def dot(
    out: Writer, operation: Operation, operands: list[Value], *, in_place: bool = False
) -> list[Value]:
    """`in_place` promises that nothing else reads the accumulator."""
    wide = operation.type.element if operation.type.element in {"f64", "i32"} else "f32"

    def widened(value: Value) -> Value:
        if value.type.element == wide:
            return out.stored(value)
        return out.fill(Type(wide, value.type.shape), lambda i: f"Real({value.at(i)})")

    left, right, start = map(widened, operands)
    # If `start` is a new copy, the product can be added to it in place.
    total = out.variable(start.type) if start is operands[2] and not in_place else start
    batch, rows, columns = (1, *operation.type.shape)[-3:]
    sizes = f"{batch}, {rows}, {columns}, {left.type.shape[-1]}"
    out.line(f"Dot<{sizes}>({left.storage}, {right.storage}, {start.storage}, {total.storage});")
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
    """Ignore barriers, waits and compiler hints.

    A program instance is one thread and launches do not overlap, so there is nothing to wait for.
    """
    return []


HANDLERS: dict[str, Handler] = {
    "tt.dot": dot,
    "tt.histogram": _histogram,
    "tt.print": _print,
    "tt.get_program_id": _grid_query("pid"),
    "tt.get_num_programs": _grid_query("grid"),
    "gpu.barrier": _nothing,
    "ttg.barrier": _nothing,
    "ttg.local_barrier": _nothing,
    "tt.grid_dependency_wait": _nothing,
    "tt.grid_dependency_launch_dependents": _nothing,
    "llvm.intr.assume": _nothing,
}
