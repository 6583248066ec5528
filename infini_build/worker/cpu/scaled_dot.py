"""tl.dot_scaled: each operand is widened to float and scaled, and then the product is a dot."""

from .core.contiguity import Index
from .core.ir import Operation, Type
from .core.writer import MalformedError, UnsupportedError, Value, Writer, moved
from .eager_operations import dot

# A value of Triton's ScaleDotElemType. Each other format has its own element type in the IR.
_E2M1 = 4


def _widened(out: Writer, operand: Value, packed_axis: int | None) -> Value:
    """Two e2m1 numbers share a byte, with the first in the lower bits."""
    shape = list(operand.type.shape)
    if packed_axis is None:
        if operand.type.element.startswith("i"):
            raise UnsupportedError(f"tl.dot_scaled with an operand of type {operand.type.element}")
        return Value(Type("f32", tuple(shape)), lambda i: f"Real({operand.at(i)})")
    shape[packed_axis] *= 2
    pairs = out.stored(operand)

    def element(i: Index) -> str:
        position = i[packed_axis]
        return f"Nibble({pairs.at(moved(i, packed_axis, f'{position} / 2'))}, {position} % 2)"

    return Value(Type("f32", tuple(shape)), element)


def _scaled(out: Writer, numbers: Value, scales: Value, depth_axis: int) -> Value:
    """For both operands, the scales' last axis is the depth. A group of elements shares a scale."""
    if scales.type.element.startswith("i") and scales.type.element != "i8":
        raise UnsupportedError(f"tl.dot_scaled with scales of type {scales.type.element}")
    shape = list(numbers.type.shape)
    depth = shape.pop(depth_axis)
    if (
        not scales.type.shape
        or list(scales.type.shape[:-1]) != shape
        or depth % scales.type.shape[-1]
    ):
        raise MalformedError(
            f"tl.dot_scaled has scales of shape {list(scales.type.shape)}, which does not match "
            "the operand.\n"
            f"  The scales of this operand need the shape {shape}, followed by one more axis for "
            "the groups of elements that share a scale."
        )
    group = depth // scales.type.shape[-1]
    factors = out.fill(Type("f32", scales.type.shape), lambda i: f"Scale({scales.at(i)})")

    def element(i: Index) -> str:
        others = i[:depth_axis] + i[depth_axis + 1 :]
        return f"{numbers.at(i)} * {factors.at((*others, f'{i[depth_axis]} / {group}'))}"

    return Value(numbers.type, element)


def scaled_dot(out: Writer, operation: Operation, operands: list[Value]) -> list[Value]:
    left, right, start, *scales = operands
    has_scales = operation.integers("operandSegmentSizes")[3:]
    last = len(start.type.shape) - 1
    sides = (
        (left, "a_elem_type", "lhs", last, last - 1),
        (right, "b_elem_type", "rhs", last - 1, last),
    )
    factors = []
    for (operand, name, side, depth_axis, other_axis), scaled in zip(
        sides, has_scales, strict=True
    ):
        # Older releases name the format after the side.
        is_packed = (
            operation.integer(name if name in operation.attributes else f"{side}_type") == _E2M1
        )
        along_depth = operation.attributes.get(f"{side}_k_pack") != "false"
        axis = depth_axis if along_depth else other_axis
        numbers = _widened(out, operand, axis if is_packed else None)
        factors.append(_scaled(out, numbers, scales.pop(0), depth_axis) if scaled else numbers)
    return dot(out, operation, [*factors, start])
