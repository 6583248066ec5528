"""Reads the text of inline assembly, which is in PTX, NVIDIA's assembly language."""

import re
from collections import ChainMap
from collections.abc import Mapping
from typing import NamedTuple

from ..core.writer import MalformedError, UnsupportedError

_NAME = r"[%$A-Za-z_][\w$]*"
_PIECE = re.compile(
    rf"""\s*(?:
        (?P<brace>[{{}}]) | ; | {_NAME}\s*:(?!:)
      | \.reg\s*\.(?P<type>pred|(?:[bsuf]|bf)(?:8|16|32|64)(?:x2)?)\s+(?P<names>[^;]*)
      | (?:@\s*(?P<guard>!?\s*{_NAME})\s+)? (?P<opcode>[^\s;{{$]+|\S) (?P<operands>[^;]*)
    )""",
    re.VERBOSE,
)


class Type(NamedTuple):
    """A type as an instruction names it, such as s32, f16x2 or pred."""

    name: str  # The type of one lane.
    cpp: str
    lane_bits: int
    lanes: int = 1

    @property
    def bits(self) -> int:
        return self.lane_bits * self.lanes

    @property
    def is_integer(self) -> bool:
        return self.cpp.endswith("_t")


_HALVES = [Type("f16", "F16", 16), Type("bf16", "BF16", 16)]
_ONLY_IN_PAIRS = [
    Type("e4m3", "F8E4M3", 8),
    Type("e5m2", "F8E5M2", 8),
    Type("e2m3", "ptx::F6E2M3", 8),
    Type("e3m2", "ptx::F6E3M2", 8),
    Type("e2m1", "F4E2M1", 4),
]
TYPES = {
    kind.name: kind
    for kind in (
        *(
            Type(f"{letter}{bits}", f"{'' if letter == 's' else 'u'}int{bits}_t", bits)
            for letter in "bsu"
            for bits in (8, 16, 32, 64)
        ),
        *_HALVES,
        Type("f32", "float", 32),
        Type("f64", "double", 64),
        Type("pred", "bool", 1),
    )
} | {f"{kind.name}x2": kind._replace(lanes=2) for kind in _HALVES + _ONLY_IN_PAIRS}


class Register(NamedTuple):
    variable: str
    bits: int

    @property
    def cpp(self) -> str:
        return "bool" if self.bits == 1 else f"uint{self.bits}_t"


class Statement(NamedTuple):
    guard: str | None  # The predicate after @, with its ! if it has one.
    opcode: str
    operands: list[str]
    scope: Mapping[str, Register]


class Assembly(NamedTuple):
    registers: list[Register]  # The registers that the assembly declares.
    statements: list[Statement]


def _declared(names: str) -> list[str]:
    """r<3> declares r0, r1 and r2."""
    found: list[str] = []
    for item in names.split(","):
        match = re.fullmatch(rf"({_NAME})\s*(?:<\s*(\d+)\s*>)?", item.strip())
        if match is None:
            raise MalformedError(
                f"the inline assembly declares '{' '.join(item.split())}', which is not a valid "
                "register name.\n"
                "  Separate registers with commas, and end the declaration with a semicolon."
            )
        found += [f"{match[1]}{i}" for i in range(int(match[2]))] if match[2] else [match[1]]
    return found


def parse(text: str) -> Assembly:
    """Labels are ignored, because branches are not supported."""
    text = re.sub(r"//[^\n]*|/\*.*?\*/", " ", text, flags=re.DOTALL)
    text = re.sub(r"\$\{(\d+)\}", r"$\1", text)
    assembly = Assembly([], [])
    scope: ChainMap[str, Register] = ChainMap()
    for piece in _PIECE.finditer(text):
        if piece["brace"]:
            scope = scope.new_child() if piece["brace"] == "{" else scope.parents
        elif piece["type"]:
            if piece["type"] not in TYPES:
                raise UnsupportedError(f"the type .{piece['type']} in inline assembly")
            for name in _declared(piece["names"]):
                scope[name] = Register(f"r{len(assembly.registers)}", TYPES[piece["type"]].bits)
                assembly.registers.append(scope[name])
        elif piece["opcode"]:
            items = re.findall(r"(?:\{[^}]*\}|[^,])+", " ".join(piece["operands"].split()))
            operands = [item.strip() for item in items]
            statement = Statement(piece["guard"], piece["opcode"], operands, dict(scope))
            assembly.statements.append(statement)
    return assembly
