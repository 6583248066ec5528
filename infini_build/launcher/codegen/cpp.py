"""Writes names and values as C++, and escapes the user's text so that it cannot become code."""

import math
import os
import re
import struct
from collections.abc import Collection, Iterable
from pathlib import Path

from infini_build.model.description import Rule
from infini_build.model.dtypes import TYPES
from infini_build.model.signature import Default, DType, parse_item
from infini_build.platforms import Platform

DETAIL = "::infini::jit::detail"
# The compiled runtime's namespace. detail/kernel.h says why it is a macro.
RUNTIME = "infini::jit::detail::INFINI_JIT_RUNTIME"

_KEYWORDS = """
alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t
char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr
constinit continue decltype default delete do double dynamic_cast else enum explicit export extern
false float for friend goto if inline int long mutable namespace new noexcept not not_eq nullptr
operator or or_eq private protected public register reinterpret_cast requires return short signed
sizeof static static_assert static_cast struct switch template this thread_local throw true try
typedef typeid typename typeof union unsigned using virtual void volatile wchar_t while xor xor_eq
"""
# Macros that a caller is likely to have. The caller could not use a field with such a name.
_MACROS = """
BUFSIZ CHAR_BIT EDOM EOF ERANGE HUGE_VAL INFINITY INT_MAX INT_MIN INT32_MAX INT32_MIN INT64_MAX
INT64_MIN M_E M_LN2 M_LOG2E M_PI NAN NULL RAND_MAX SIZE_MAX assert errno linux offsetof stderr stdin
stdout unix
"""
_RESERVED = frozenset((_KEYWORDS + _MACROS).split())
_WIDTH = 96


def identifier(name: str, taken: Collection[str] = ()) -> str:
    """Return the closest valid C++ name: `class_` for `class`, and `my_ops` for `my-ops`."""
    result = re.sub(r"\W", "_", name)
    if not result.isidentifier():
        result = "_" + result
    while result in _RESERVED or result in taken:
        result += "_"
    return result


def _escaped(data: bytes) -> str:
    # A question mark could start a trigraph.
    return "".join(
        chr(b) if " " <= chr(b) <= "~" and chr(b) not in '"\\?' else f"\\{b:03o}" for b in data
    )


def string(text: str) -> str:
    return f'"{_escaped(text.encode(errors="surrogateescape"))}"'


def comment(lines: Iterable[str]) -> str:
    """No character in the text can end the comment, or join the next line to it."""

    def safe(line: str) -> str:
        text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line).rstrip()
        return text + "." * text.endswith(("\\", "??/"))

    return "\n".join(f"// {safe(line)}".rstrip() for line in lines)


def hiding_macros(names: Iterable[str]) -> tuple[str, str]:
    """Return the lines that hide any macros with these names, and the lines that restore them."""
    macros = [name for name in dict.fromkeys(names) if name != "defined"]
    return (
        "\n".join(f'#pragma push_macro("{name}")\n#undef {name}' for name in macros),
        "\n".join(f'#pragma pop_macro("{name}")' for name in macros),
    )


def named(**members: object) -> list[str]:
    """Put each member's name in a comment, because C++17 has no designated initializers."""
    return [
        f"/*{name}=*/{str(member).lower() if isinstance(member, bool) else member}"
        for name, member in members.items()
    ]


def braces(members: list[str]) -> str:
    """Return the members in braces, on one line if they fit."""
    line = f"{{{', '.join(members)}}}"
    return line if len(line) < _WIDTH else "{" + ",\n     ".join(members) + "}"


def embed(symbol: str, path: Path) -> str:
    """The path is quoted twice: first for the assembler, and then as a C++ string."""
    quoted = _escaped(os.fsencode(path)).replace("\\", "\\\\")
    return f'INFINI_JIT_EMBED({symbol}, "\\"{quoted}\\"");'


def dtype(name: str) -> str:
    return f"::infini::jit::DType::{TYPES[name].cpp}"


def literal(value: object) -> tuple[str, str]:
    """Return a constant's C++ type and its C++ literal."""
    if isinstance(value, bool):
        return "bool", str(value).lower()
    if isinstance(value, int):
        if value >= 2**63:
            return "::std::uint64_t", f"{value}U"
        return "::std::int64_t", f"({value + 1} - 1)" if value == -(2**63) else str(value)
    if isinstance(value, float):
        special = (
            '__builtin_nan("")' if math.isnan(value) else "-" * (value < 0) + "__builtin_inf()"
        )
        return "double", repr(value) if math.isfinite(value) else special
    if isinstance(value, str):
        return "::std::string_view", f"::std::string_view({string(value)}, {len(value.encode())})"
    if isinstance(value, DType):
        return "::infini::jit::DType", dtype(value.name)
    if value is Default.VALUE:
        return (
            "::infini::jit::detail::Value",
            "::infini::jit::detail::Value{::infini::jit::detail::Kind::kDefault}",
        )
    return "::std::nullptr_t", "nullptr"


def value(constant: object) -> str:
    """Return a constant as a detail::Value. Only strings and tuples need code at run time."""
    if isinstance(constant, tuple):
        return f"ConstantTuple({', '.join(map(value, constant))})"
    if isinstance(constant, str):
        return f"Intern({literal(constant)[1]})"
    if isinstance(constant, bool):
        kind, bits = "Bool", str(int(constant))
    elif isinstance(constant, int):
        kind, bits = "HugeInt" if constant >= 2**63 else "Int", f"{constant % 2**64}U"
    elif isinstance(constant, float):
        kind, bits = "Float", f"0x{struct.pack('>d', constant).hex()}U"
    elif isinstance(constant, DType):
        kind, bits = "DType", f"static_cast<std::uint64_t>({dtype(constant.name)})"
        bits += " + kTorchDType" * constant.of_torch
    else:
        kind, bits = "Default" if constant is Default.VALUE else "None", "0"
    return f"Value{{Kind::k{kind}, {bits}}}"


def rule(facts: Rule, scope: str = f"{DETAIL}::") -> str:
    annotation = parse_item(facts.annotation) if facts.annotation else None
    flags = {
        "kAligns": facts.aligns,
        "kFoldsOne": facts.folds_one,
        "kAlignsFalse": facts.aligns_false,
        "kBoundsRange": facts.bounds_range,
        "kPointerType": annotation is not None and annotation.pointer,
    }
    members = [" | ".join(scope + flag for flag, on in flags.items() if on) or "0"]
    members += [dtype(annotation.type)] if annotation else []
    return f"{{{', '.join(members)}}}"


class Unit:
    """The definitions of one generated source."""

    def __init__(self) -> None:
        self._sections: list[str] = []

    def __str__(self) -> str:
        return "\n\n".join(self._sections)

    def add(self, text: str) -> None:
        self._sections.append(text)

    def _define(self, head: str, items: list[str]) -> None:
        lines = "".join(f"    {item},\n" for item in items)
        self.add(f"constexpr {head} = {{\n{lines}}};")

    def record(self, kind: str, members: list[str]) -> str:
        """Define a constant struct, and return its name."""
        self._define(f"{kind} k{kind}", members)
        return f"k{kind}"

    def table(self, kind: str, items: list[str], name: str = "") -> str:
        """Define an array and return its Span.

        With no items, define nothing: C++ has no empty arrays.
        """
        if not items:
            return "{}"
        name = name or f"k{kind}s"
        self._define(f"{kind} {name}[]", items)
        return f"{{{name}, /*size=*/{len(items)}}}"


def device_tag(platform: Platform) -> str:
    """Return the argument of WarmPath."""
    return "OnCpu" if platform.is_cpu else f"OnAccelerator<{platform.number}>"
