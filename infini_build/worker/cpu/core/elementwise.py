"""Translates elementwise operations to C++ that uses the helpers in prelude.h.

In a formula, {0}, {1} and {2} are the operands and {T} is the result's type.
"""

import re
from typing import NamedTuple

from .ir import Operation, Type
from .writer import UnsupportedError, byte_size, cpp_type

LIBRARY_CALL_COST = 16


class Formula(NamedTuple):
    text: str
    cost: int = 1


def _integer(expression: str) -> Formula:
    return Formula(f"Integer<{{T}}>({expression})")


def _real(expression: str, cost: int = 1) -> Formula:
    """The operands are widened, and the result is rounded once."""
    return Formula("Round<{T}>(" + re.sub(r"\{\d\}", r"Real(\g<0>)", expression) + ")", cost)


_FORMULAS = {
    "arith.addi": _integer("{0} + {1}"),
    "arith.subi": _integer("{0} - {1}"),
    "arith.muli": _integer("{0} * {1}"),
    "arith.divsi": _integer("Divide(Signed({0}), Signed({1}))"),
    "arith.divui": _integer("Divide(Unsigned({0}), Unsigned({1}))"),
    "arith.remsi": _integer("Remainder(Signed({0}), Signed({1}))"),
    "arith.remui": _integer("Remainder(Unsigned({0}), Unsigned({1}))"),
    "arith.andi": _integer("{0} & {1}"),
    "arith.ori": _integer("{0} | {1}"),
    "arith.xori": _integer("{0} ^ {1}"),
    "arith.shli": _integer("ShiftLeft(Unsigned({0}), Unsigned({1}))"),
    "arith.shrsi": _integer("ShiftRight(Signed({0}), Unsigned({1}))"),
    "arith.shrui": _integer("ShiftRight(Unsigned({0}), Unsigned({1}))"),
    "arith.minsi": Formula("Signed({0}) < Signed({1}) ? {0} : {1}"),
    "arith.maxsi": Formula("Signed({0}) > Signed({1}) ? {0} : {1}"),
    "arith.minui": Formula("Unsigned({0}) < Unsigned({1}) ? {0} : {1}"),
    "arith.maxui": Formula("Unsigned({0}) > Unsigned({1}) ? {0} : {1}"),
    "arith.extsi": _integer("Signed({0})"),
    "arith.extui": _integer("Unsigned({0})"),
    "arith.trunci": _integer("{0}"),
    "arith.index_cast": _integer("Signed({0})"),
    "math.absi": _integer("{0} < 0 ? -{0} : {0}"),
    "tt.mulhiui": _integer("MultiplyHigh(Unsigned({0}), Unsigned({1}))"),
    "arith.addf": _real("{0} + {1}"),
    "arith.subf": _real("{0} - {1}"),
    "arith.mulf": _real("{0} * {1}"),
    "arith.divf": _real("{0} / {1}", 4),
    "tt.precise_divf": _real("{0} / {1}", 4),
    "tt.approx_divf": _real("{0} / {1}", 4),
    "arith.negf": _real("-{0}"),
    "arith.minnumf": _real("MinNumber({0}, {1})"),
    "arith.maxnumf": _real("MaxNumber({0}, {1})"),
    "arith.minimumf": _real("Minimum({0}, {1})"),
    "arith.maximumf": _real("Maximum({0}, {1})"),
    "arith.extf": _real("{0}"),
    "arith.truncf": _real("{0}"),
    "arith.sitofp": Formula("Round<{T}>(Signed({0}))"),
    "arith.uitofp": Formula("Round<{T}>(Unsigned({0}))"),
    "arith.fptosi": _integer("Saturate<decltype(Signed({T}()))>(Real({0}))"),
    "arith.fptoui": _integer("Saturate<decltype(Unsigned({T}()))>(Real({0}))"),
    "arith.select": Formula("{0} ? {1} : {2}"),
    "arith.bitcast": Formula("BitCast<{T}>({0})"),
    "tt.bitcast": Formula("BitCast<{T}>({0})"),
    "tt.int_to_ptr": Formula("BitCast<{T}>({0})"),
    "tt.ptr_to_int": Formula("BitCast<{T}>({0})"),
}

# Operations that are a function of the math library under another name.
_AS_FUNCTION = {
    "arith.remf": "fmod",
    "math.absf": "fabs",
    "math.powf": "pow",
    "math.roundeven": "rint",
    "tt.precise_sqrt": "sqrt",
}

# C's math functions, grouped by their number of arguments.
_C_FUNCTIONS = {
    1: "acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 fabs floor "
    "j0 j1 lgamma log log10 log1p log2 logb nearbyint rint round sin sinh sqrt tan tanh tgamma "
    "trunc y0 y1",
    2: "atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder",
    3: "fma",
}

# {f} is C's suffix for the operands' precision.
_FUNCTIONS = {
    name: _real(
        f"__builtin_{name}{{f}}({', '.join(f'{{{i}}}' for i in range(count))})", LIBRARY_CALL_COST
    )
    for count, names in _C_FUNCTIONS.items()
    for name in names.split()
} | {
    "rsqrt": _real("1 / __builtin_sqrt{f}({0})", LIBRARY_CALL_COST),
    "rcbrt": _real("1 / __builtin_cbrt{f}({0})", LIBRARY_CALL_COST),
    "exp10": _real("__builtin_pow(10, {0})", LIBRARY_CALL_COST),
    "normcdf": _real("__builtin_erfc(-{0} * 0.7071067811865476) / 2", LIBRARY_CALL_COST),
    "saturate": _real("MinNumber(MaxNumber({0}, 0.0F), 1.0F)"),
    "fdivide": _real("{0} / {1}", 4),
    "powi": Formula("Round<{T}>(__builtin_pow({0}, {1}))", LIBRARY_CALL_COST),
    "ldexp": Formula("__builtin_ldexp{f}({0}, {1})", LIBRARY_CALL_COST),
    "scalbn": Formula("__builtin_ldexp{f}({0}, {1})", LIBRARY_CALL_COST),
    "ilogb": _integer("__builtin_ilogb{f}({0})"),
    "llrint": _integer("Saturate<int64_t>(__builtin_rint{f}({0}))"),
    "llround": _integer("Saturate<int64_t>(__builtin_round{f}({0}))"),
    "isnan": _integer("__builtin_isnan({0}) != 0"),
    "isinf": _integer("__builtin_isinf({0}) != 0"),
    "isfinite": _integer("__builtin_isfinite({0}) != 0"),
    "finite": _integer("__builtin_isfinite({0}) != 0"),
    "signbit": _integer("__builtin_signbit({0}) != 0"),
    "abs": _FORMULAS["math.absi"],
    "llabs": _FORMULAS["math.absi"],
    "popc": _integer("__builtin_popcountll(Unsigned({0}))"),
    "ffs": _integer("__builtin_ffsll(Unsigned({0}))"),
    "clz": _integer("LeadingZeros(Unsigned({0}))"),
    "brev": _integer("ReverseBits(Unsigned({0}))"),
    "mulhi": _integer("int64_t{{{0}}} * {1} >> 32"),
    "mul64hi": _integer("__int128{{{0}}} * {1} >> 64"),
    "umulhi": _FORMULAS["tt.mulhiui"],
    "umul64hi": _FORMULAS["tt.mulhiui"],
}

# libdevice has each of these in four rounding modes, as in __nv_fdiv_rz and __nv_float2int_rd.
ROUNDED = {
    "add": "{0} + {1}",
    "sub": "{0} - {1}",
    "mul": "{0} * {1}",
    "div": "{0} / {1}",
    "rcp": "1 / {0}",
    "sqrt": "__builtin_sqrt{f}({0})",
    "fma": "__builtin_fma{f}({0}, {1}, {2})",
}
# The mode in fenv.h, and the function that rounds to an integer that way.
ROUNDINGS = {
    "rn": ("FE_TONEAREST", "rint"),
    "rz": ("FE_TOWARDZERO", "trunc"),
    "rd": ("FE_DOWNWARD", "floor"),
    "ru": ("FE_UPWARD", "ceil"),
}
_INTEGER_TYPES = {"int": "int32_t", "uint": "uint32_t", "ll": "int64_t", "ull": "uint64_t"}

# In the order of MLIR's enumerations.
_INTEGER_PREDICATES = [
    "{0} == {1}",
    "{0} != {1}",
    *(
        f"{view}({{0}}) {sign} {view}({{1}})"
        for view in ("Signed", "Unsigned")
        for sign in ("<", "<=", ">", ">=")
    ),
]
_ORDERED = [
    "false",
    "a == b",
    "a > b",
    "a >= b",
    "a < b",
    "a <= b",
    "(a < b || a > b)",
    "(a == a && b == b)",
]
# Each unordered predicate is the negation of an ordered one.
_REAL_PREDICATES = _ORDERED + [f"!({_ORDERED[i]})" for i in (6, 5, 4, 3, 2, 1, 7, 0)]


def _rounded_function(name: str, rounding: str) -> Formula | None:
    mode, to_integer = ROUNDINGS[rounding]
    source, _, target = name.partition("2")
    if target in _INTEGER_TYPES:
        return _integer(f"Saturate<{_INTEGER_TYPES[target]}>(__builtin_{to_integer}{{f}}({{0}}))")
    if target:
        text = f"static_cast<{{T}}>(static_cast<{_INTEGER_TYPES.get(source, source)}>({{0}}))"
    elif (operation := "fma" if name.startswith("fma") else name[1:]) in ROUNDED:
        text = ROUNDED[operation]
    else:
        return None
    if rounding == "rn":
        return Formula(text, 4)
    return Formula(directed(text, mode), LIBRARY_CALL_COST)


def directed(text: str, mode: str) -> str:
    """A formula that computes `text` under one of fenv.h's rounding modes."""
    numbers = re.findall(r"\{(\d)\}", text)
    parameters = ", ".join(f"auto x{n}" for n in numbers)
    body = re.sub(r"\{(\d)\}", r"x\1", text)
    operands = ", ".join(f"{{{n}}}" for n in numbers)
    function = f"[]({parameters}) {{{{ return {body}; }}}}"
    return f"Directed<{{T}}>({mode}, {function}, {operands})"


def _library_function(symbol: str) -> Formula:
    """Find a function of NVIDIA's or AMD's device library: __nv_fast_expf, __ocml_exp_f32."""
    name = re.sub(r"^__(nv|ocml|triton_hip)_(fast_|native_)?|_f(16|32|64)$", "", symbol)
    if "_as_" in name:
        return _FORMULAS["arith.bitcast"]
    stem, _, rounding = name.rpartition("_")
    if rounding in ROUNDINGS and (formula := _rounded_function(stem, rounding)):
        return formula
    for candidate in (
        name,
        name.removesuffix("f"),
        name.removesuffix("d"),
        name.removesuffix("ll"),
    ):
        if candidate in _FUNCTIONS:
            return _FUNCTIONS[candidate]
    raise UnsupportedError(f"the library function {symbol}")


def _choose(operation: Operation) -> Formula | None:
    match operation.name:
        case "arith.cmpi":
            return Formula(_INTEGER_PREDICATES[operation.integer("predicate")])
        case "arith.cmpf":
            text = _REAL_PREDICATES[operation.integer("predicate")]
            return Formula(re.sub(r"\b[ab]\b", lambda m: f"Real({{{int(m[0] == 'b')}}})", text))
        case "tt.addptr":
            size = byte_size(Type(operation.type.pointee or ""))
            return Formula(f"{{0}} + int64_t{{{{Signed({{1}})}}}} * {size}")
        case "tt.clampf":
            low, high = (
                ("Maximum", "Minimum")
                if operation.integer("propagateNan")
                else ("MaxNumber", "MinNumber")
            )
            return _real(f"{high}({low}({{0}}, {{1}}), {{2}})")
        case "tt.fp_to_fp":
            toward_zero = "rounding" in operation.attributes and operation.integer("rounding") == 0
            return Formula("Truncate<{T}>(Real({0}))") if toward_zero else _real("{0}")
        case "tt.extern_elementwise":
            return _library_function(operation.text("symbol"))
    function = _AS_FUNCTION.get(operation.name) or operation.name.removeprefix("math.")
    return _FORMULAS.get(operation.name) or _FUNCTIONS.get(function)


def find_formula(operation: Operation, operand_types: list[Type]) -> Formula | None:
    """Return a formula in which only the operands are left to fill in."""
    formula = _choose(operation)
    if formula is None:
        return None
    suffix = "" if operand_types[0].element == "f64" else "f"
    text = formula.text.replace("{T}", cpp_type(operation.type)).replace("{f}", suffix)
    return formula._replace(text=text)


def literal(operation: Operation) -> str:
    """The value of an arith.constant, whose elements are all the same."""
    text = (
        operation.attributes["value"].partition(" : ")[0].removeprefix("dense<").removesuffix(">")
    )
    kind = cpp_type(operation.type)
    if text in {"true", "false"}:
        return text
    if re.fullmatch(r"-?\d+", text):
        return f"Integer<{kind}>({int(text) % 2**64}ULL)"
    if re.fullmatch(r"0x[0-9A-Fa-f]+", text):  # A bit pattern, such as that of infinity.
        return f"BitCast<{kind}>(uint{8 * byte_size(operation.type)}_t{{{text}}})"
    if re.fullmatch(r"-?\d+\.\d*([eE][-+]?\d+)?", text):
        return f"Round<{kind}>({text})"
    raise UnsupportedError(f"the constant {text[:40]}")
