"""Writes one PTX statement as C++: reads its sources, and assigns to its targets."""

import re
from collections.abc import Mapping

from ..core.writer import MalformedError, UnsupportedError
from .opcodes import Meaning
from .syntax import TYPES, Register, Statement, Type

_BASES = {r"0[xX][0-9A-Fa-f]+": 16, r"0[bB][01]+": 2, r"0[0-7]*": 8, r"[1-9]\d*": 10}
_FLOAT_BITS = {r"0[fF][0-9A-Fa-f]{8}": TYPES["f32"], r"0[dD][0-9A-Fa-f]{16}": TYPES["f64"]}
_DECIMAL = r"(\d+\.\d*|\.\d+|\d+(?=[eE]))([eE][-+]?\d+)?"


def _literal(text: str, kind: Type) -> str | None:
    sign, digits = "-" * text.startswith("-"), text.removeprefix("-").strip()
    is_real = kind.name in {"f32", "f64"}
    for pattern, own in _FLOAT_BITS.items():
        if re.fullmatch(pattern, digits):
            value = f"{sign}ptx::As<{own.cpp}>(0x{digits[2:]}ULL)"
            if kind.name == f"b{own.bits}":
                return f"BitCast<{kind.cpp}>({value})"
            return f"{kind.cpp}({value})" if is_real else None
    if is_real and re.fullmatch(_DECIMAL, digits):
        return f"{kind.cpp}({sign}{digits})"
    if kind.is_integer or kind.name == "pred":
        for pattern, base in _BASES.items():
            if re.fullmatch(f"{pattern}U?", digits):
                return f"{kind.cpp}({int(sign + digits.removesuffix('U'), base) % 2**64}ULL)"
    return None


def _packed(values: list[str], lane_bits: int) -> str:
    return " | ".join(f"BitsOf({value}) << {i * lane_bits}" for i, value in enumerate(values))


class _Operands:
    def __init__(self, statement: Statement, bound: Mapping[str, Register]) -> None:
        self._opcode = statement.opcode
        self._registers = {**bound, **statement.scope}

    def _register(self, name: str, kind: Type) -> Register:
        register = self._registers.get(name)
        if register is None and re.fullmatch(r"\$\d+|[A-Za-z_]\w*", name) and name != "WARP_SZ":
            raise MalformedError(
                f"{self._opcode} in the inline assembly uses {name}, which is not declared.\n"
                "  Declare a register with .reg, and give each $ operand a constraint."
            )
        if register is None:
            raise UnsupportedError(f"the operand {name} of {self._opcode} in inline assembly")
        may_be_wider = self._opcode.startswith("cvt.")
        if register.bits < kind.bits or (register.bits > kind.bits and not may_be_wider):
            raise MalformedError(
                f"{self._opcode} in the inline assembly needs {kind.bits} bits in {name}, which "
                f"has {register.bits} bits.\n"
                "  Change the register's type or constraint."
            )
        return register

    def _vector(self, text: str, kind: Type) -> tuple[list[str], Type] | None:
        """Only mov packs and unpacks: {low, high}."""
        if not (self._opcode.startswith("mov.b") and re.fullmatch(r"\{.*\}", text)):
            return None
        names = [name.strip() for name in text[1:-1].split(",")]
        part = TYPES.get(f"b{kind.bits / len(names):g}")
        return (names, part) if part else None

    def read(self, text: str, kind: Type) -> str:
        if vector := self._vector(text, kind):
            names, part = vector
            return f"({_packed([self.read(name, part) for name in names], part.bits)})"
        if kind.name == "pred" and text.startswith("!"):
            return f"(!{self.read(text[1:].strip(), kind)})"
        if literal := _literal(text, kind):
            return literal
        variable = self._register(text, kind).variable
        return variable if kind.lanes > 1 else f"ptx::As<{kind.cpp}>({variable})"

    def write(self, text: str, kind: Type, value: str) -> list[str]:
        if vector := self._vector(text, kind):
            names, part = vector
            return [
                line
                for i, name in enumerate(names)
                for line in self.write(name, part, f"{value} >> {i * part.bits}")
            ]
        if text == "_":
            return []
        if kind.is_integer:  # A signed value is sign-extended into a wider register.
            value = f"static_cast<{kind.cpp}>({value})"
        elif kind.lanes == 1 and kind.name != "pred":
            value = f"BitsOf({value})"
        return [f"{self._register(text, kind).variable} = {value};"]


def write_statement(statement: Statement, meaning: Meaning, bound: Mapping[str, Register]) -> str:
    """`bound` has the registers $0, $1 and so on."""
    if len(statement.operands) != 1 + len(meaning.sources):
        raise UnsupportedError(
            f"the instruction {statement.opcode} with {len(statement.operands)} operands in "
            "inline assembly"
        )
    operands = _Operands(statement, bound)
    target, *sources = statement.operands
    read = [operands.read(*pair) for pair in zip(sources, meaning.sources, strict=True)]
    values = [formula.format(*read) for formula in meaning.formulas]
    if meaning.target.lanes > 1:
        values = [_packed(values, meaning.target.lane_bits)]
    names = [name.strip() for name in target.split("|", len(values) - 1)]
    # Every source is read before any target changes.
    lines = [f"const auto d{i} = {value};" for i, value in enumerate(values[: len(names)])]
    for i, name in enumerate(names):
        lines += operands.write(name, meaning.target, f"d{i}")
    guard = f"if ({operands.read(statement.guard, TYPES['pred'])}) " if statement.guard else ""
    return f"{guard}{{ {' '.join(lines)} }}"
