"""Translates the arithmetic instructions of PTX to C++ that uses ptx.h."""

import re

from ..core.elementwise import ROUNDED, directed
from ..core.writer import UnsupportedError
from .conversions import conversion
from .opcodes import DIRECTIONS, Meaning, Opcode, limited, real_lanes
from .syntax import TYPES, Type

_LOGIC = {"and": "{0} & {1}", "or": "{0} | {1}", "xor": "{0} ^ {1}"}
_FUNNEL = "(uint64_t({1}) << 32 | {0})"

# The types of the target and the sources, and the formula. T is the instruction's own type, and W
# is twice as wide.
_INTEGER = {
    "add": ("T T T", "{0} + {1}"),
    "sub": ("T T T", "{0} - {1}"),
    "mul.lo": ("T T T", "{0} * {1}"),
    "mul.hi": ("T T T", "ptx::HighProduct({0}, {1})"),
    "mul.wide": ("W T T", "uint64_t({0}) * {1}"),
    "mad.lo": ("T T T T", "{0} * {1} + {2}"),
    "mad.hi": ("T T T T", "ptx::HighProduct({0}, {1}) + {2}"),
    "mad.wide": ("W T T W", "uint64_t({0}) * {1} + {2}"),
    "div": ("T T T", "Divide({0}, {1})"),
    "rem": ("T T T", "Remainder({0}, {1})"),
    "abs": ("T T", "{0} < 0 ? -{0} : {0}"),
    "neg": ("T T", "-{0}"),
    "min": ("T T T", "{0} < {1} ? {0} : {1}"),
    "max": ("T T T", "{0} > {1} ? {0} : {1}"),
    "not": ("T T", "~{0}"),
    "shl": ("T T u32", "ShiftLeft({0}, {1})"),
    "shr": ("T T u32", "ShiftRight({0}, {1})"),
    "shf.l.wrap": ("b32 b32 b32 u32", _FUNNEL + " << ({2} & 31) >> 32"),
    "shf.r.wrap": ("b32 b32 b32 u32", _FUNNEL + " >> ({2} & 31)"),
    "shf.l.clamp": ("b32 b32 b32 u32", _FUNNEL + " << ({2} < 32 ? {2} : 32) >> 32"),
    "shf.r.clamp": ("b32 b32 b32 u32", _FUNNEL + " >> ({2} < 32 ? {2} : 32)"),
    "popc": ("u32 T", "__builtin_popcountll({0})"),
    "clz": ("u32 T", "LeadingZeros({0})"),
    "brev": ("T T", "ReverseBits({0})"),
    "bfe": ("T T u32 u32", "ptx::ExtractField({0}, {1}, {2})"),
    "bfi": ("T T T u32 u32", "ptx::InsertField({0}, {1}, {2}, {3})"),
    "prmt": ("b32 b32 b32 b32", "ptx::Permute({0}, {1}, {2})"),
    "lop3": ("b32 b32 b32 b32 b32", "ptx::LookUp({0}, {1}, {2}, {3})"),
} | {name: ("T T T", formula) for name, formula in _LOGIC.items()}

# These exist only with .approx. Here they are as accurate as the C library.
_APPROXIMATE = {
    "ex2": "__builtin_exp2{f}({0})",
    "lg2": "__builtin_log2{f}({0})",
    "sin": "__builtin_sin{f}({0})",
    "cos": "__builtin_cos{f}({0})",
    "tanh": "__builtin_tanh{f}({0})",
    "rsqrt": "1 / __builtin_sqrt{f}({0})",
}
_EXACT = {
    "neg": "-{0}",
    "abs": "__builtin_fabs{f}({0})",
    "copysign": "__builtin_copysign{f}({1}, {0})",
}

_ORDERINGS = {"eq": "==", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_UNSIGNED_ORDERINGS = {"lo": "<", "ls": "<=", "hi": ">", "hs": ">="}
_EITHER_IS_NAN = "{0} != {0} || {1} != {1}"
_ORDERED = {name: f"{{0}} {sign} {{1}}" for name, sign in _ORDERINGS.items()} | {
    "ne": "{0} < {1} || {0} > {1}"
}
_UNSIGNED_TESTS = _ORDERED | {
    name: f"{{0}} {sign} {{1}}" for name, sign in _UNSIGNED_ORDERINGS.items()
}
_REAL_TESTS = (
    _ORDERED
    | {f"{name}u": f"{test} || {_EITHER_IS_NAN}" for name, test in _ORDERED.items()}
    | {"nan": _EITHER_IS_NAN, "num": f"!({_EITHER_IS_NAN})"}
)


def _integer(opcode: Opcode, kind: Type) -> Meaning | None:
    found = _INTEGER.get(".".join([opcode.name, *opcode.modifiers]))
    if found is None:
        return None
    opcode.modifiers.clear()
    own = {"T": kind.name, "W": f"{kind.name[0]}{2 * kind.bits}"}
    names = [own.get(name, name) for name in found[0].split()]
    if not set(names) <= set(TYPES):
        return None
    target, *sources = (TYPES[name] for name in names)
    return Meaning(target, sources, [found[1]])


def _predicate(opcode: Opcode, kind: Type) -> Meaning | None:
    if opcode.name == "not":
        return Meaning(kind, [kind], ["!{0}"])
    return Meaning(kind, [kind, kind], [_LOGIC[opcode.name]]) if opcode.name in _LOGIC else None


def _real_formula(opcode: Opcode, kind: Type) -> str | None:
    name = "fma" if opcode.name == "mad" else opcode.name
    if name in {"min", "max"}:
        by_magnitude = {"xorsign", "abs"} <= set(opcode.modifiers)
        if by_magnitude:
            opcode.take("xorsign")
            opcode.take("abs")
        flags = f"{name == 'max'}, {opcode.take('NaN')}".lower()
        return f"ptx::Extreme{'Magnitude' * by_magnitude}<{flags}>({{0}}, {{1}})"
    if name in _APPROXIMATE:
        return _APPROXIMATE[name] if opcode.take("approx") else None
    if name not in ROUNDED:
        return _EXACT.get(name)
    if kind.lane_bits == 16:
        opcode.take("rn")
        return "ptx::NarrowFma({0}, {1}, {2})" if name == "fma" else ROUNDED[name]
    rounding = opcode.take_one([*DIRECTIONS, "approx", "full"])
    if (name, rounding) == ("div", "approx"):
        return "ptx::ApproximateQuotient({0}, {1})"
    if rounding in DIRECTIONS and rounding != "rn":
        return directed(ROUNDED[name], DIRECTIONS[rounding][0]).replace("{T}", kind.cpp)
    return ROUNDED[name]


def _for_each_lane(formula: str, kind: Type, flush: bool) -> tuple[list[Type], list[str]]:
    """Return the sources' types, and the formula for each lane of the sources."""
    count = len(set(re.findall(r"\{\d\}", formula)))
    formula = formula.replace("{f}", "f" if kind.name == "f32" else "")
    # The result is a formula too, so its own braces stay doubled.
    formula = formula.replace("{{", "{{{{").replace("}}", "}}}}")
    sources = [real_lanes(number, kind, flush) for number in range(count)]
    return [kind] * count, [formula.format(*lane) for lane in zip(*sources, strict=True)]


def _real(opcode: Opcode, kind: Type) -> Meaning | None:
    formula = _real_formula(opcode, kind)
    if formula is None:
        return None
    flush = opcode.take("ftz")
    sources, values = _for_each_lane(formula, kind, flush)
    results = [f"ptx::Nearest<{kind.cpp}>({value})" for value in limited(opcode, values)]
    return Meaning(kind, sources, [f"ptx::Flush({r})" for r in results] if flush else results)


def _comparison(opcode: Opcode, kind: Type) -> Meaning | None:
    """Translate setp.

    Its second predicate is the upper lane's result. With only one lane, it is the opposite of the
    first predicate.
    """
    known = _REAL_TESTS
    if kind.is_integer:
        known = _UNSIGNED_TESTS if kind.name.startswith("u") else _ORDERED
    name = opcode.take_one(known)
    if name is None:
        return None
    sources, tests = [kind, kind], [known[name]]
    if not kind.is_integer:
        sources, tests = _for_each_lane(known[name], kind, opcode.take("ftz"))
    if kind.lanes == 1:
        tests.append(f"!({tests[0]})")
    if logic := opcode.take_one(_LOGIC):
        sources.append(TYPES["pred"])
        tests = [_LOGIC[logic].format(f"({test})", "{2}") for test in tests]
    return Meaning(TYPES["pred"], sources, tests)


def _choose(opcode: Opcode) -> Meaning | None:
    if opcode.name == "cvt":
        return conversion(opcode)
    if len(opcode.types) != 1:
        return None
    (kind,) = opcode.types
    if opcode.name == "mov" and kind.lanes == 1:
        return Meaning(kind, [kind], ["{0}"])
    if opcode.name == "selp" and kind.lanes == 1:
        return Meaning(kind, [kind, kind, TYPES["pred"]], ["{2} ? {0} : {1}"])
    if kind.name == "pred":
        return _predicate(opcode, kind)
    if kind.lane_bits < 16:  # Only conversions accept such narrow types.
        return None
    if opcode.name == "setp":
        return _comparison(opcode, kind)
    return (_integer if kind.is_integer else _real)(opcode, kind)


def find_meaning(text: str) -> Meaning:
    opcode = Opcode(text)
    meaning = _choose(opcode)
    if meaning is None or opcode.modifiers:
        raise UnsupportedError(f"the instruction {text} in inline assembly")
    return meaning
