"""Translates PTX's cvt instruction."""

from .opcodes import DIRECTIONS, Meaning, Opcode, limited, real_lanes
from .syntax import TYPES, Type

_RANDOM_BITS = {"f16": 13, "bf16": 16}


def _whole(opcode: Opcode, value: str) -> str | None:
    """Round to an integer, if the instruction asks for that."""
    rounding = opcode.take_one(f"{name}i" for name in DIRECTIONS)
    return rounding and f"__builtin_{DIRECTIONS[rounding[:-1]][1]}({value})"


def _to_integer(opcode: Opcode, target: Type, source: Type) -> Meaning | None:
    saturates = opcode.take("sat")
    if source.is_integer:
        return Meaning(
            target, [source], [f"ptx::Clamp<{target.cpp}>({{0}})" if saturates else "{0}"]
        )
    value, *more = real_lanes(0, source, opcode.take("ftz") and source.name == "f32")
    whole = _whole(opcode, value)
    if whole is None or more:
        return None
    formula = f"Saturate<{target.cpp}>({whole})"
    if 64 in (source.bits, target.bits):  # A NaN converts to 0, unless one type has 64 bits.
        formula = f"{value} != {value} ? 1ULL << {target.bits - 1} : {formula}"
    return Meaning(target, [source], [formula])


def _rounded(opcode: Opcode, target: Type, source: Type, values: list[str]) -> list[str] | None:
    direction = opcode.take_one(DIRECTIONS)
    if direction not in {None, "rn"} and target.lane_bits >= 16:
        return [f"ptx::Toward<{target.cpp}>({DIRECTIONS[direction][0]}, {v})" for v in values]
    exact = not source.is_integer and (target == source or target.lane_bits > source.lane_bits)
    # Converting through a double would round twice.
    twice = source.is_integer and source.bits == 64 and target.name == "bf16"
    if (direction == "rn" or (direction is None and exact)) and not twice:
        return [f"ptx::Nearest<{target.cpp}>({value})" for value in values]
    return None


def _to_real(opcode: Opcode, target: Type, source: Type) -> Meaning | None:
    flush = opcode.take("ftz")
    # If there are two sources, the first source goes to the upper lane.
    sources = [source] * (target.lanes if source.name == "f32" else 1)
    values = [
        lane
        for number in reversed(range(len(sources)))
        for lane in real_lanes(number, source, flush and source.name == "f32")
    ]
    if source.is_integer:
        values = ["{0}"]
    elif target == source:
        values = [_whole(opcode, value) or value for value in values]
    values = limited(opcode, values)

    formulas: list[str] | None
    if len(sources) == 2 and target.name in _RANDOM_BITS and opcode.take("rs"):
        sources.append(TYPES["b32"])
        function = f"ptx::Stochastic<{target.cpp}, {_RANDOM_BITS[target.name]}>"
        formulas = [f"{function}({value}, {{2}} >> {16 * i})" for i, value in enumerate(values)]
    else:
        formulas = _rounded(opcode, target, source, values)
    if formulas is None or len(formulas) != target.lanes:
        return None
    if target.lane_bits == 16 and opcode.take("satfinite"):
        formulas = [f"ptx::Finite({formula})" for formula in formulas]
    elif target.lane_bits < 16 and not opcode.take("satfinite"):  # These always saturate.
        return None
    elif flush and target.name == "f32":
        formulas = [f"ptx::Flush({formula})" for formula in formulas]
    return Meaning(target, sources, formulas)


def conversion(opcode: Opcode) -> Meaning | None:
    match opcode.types:
        case [Type(name="f32") as source] if opcode.take("tf32") and opcode.take("rna"):
            return Meaning(TYPES["b32"], [source], ["ptx::ToTf32({0})"])
        case [target, source] if TYPES["pred"] not in opcode.types:
            return (_to_integer if target.is_integer else _to_real)(opcode, target, source)
    return None
