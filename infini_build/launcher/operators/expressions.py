"""Writes an expression of a trace as C++. See model/operator.py."""

from collections.abc import Mapping

from infini_build.launcher.codegen import cpp
from infini_build.model.dtypes import TYPES
from infini_build.model.operator import Expression
from infini_build.model.signature import parse_constant

_FUNCTIONS = {
    "//": "FloorDiv",
    "%": "Mod",
    ">>": "ShiftRight",
    "**": "Power",
    "min": "Min",
    "max": "Max",
    "bit_length": "BitLength",
    "next_power_of_2": "NextPowerOf2",
    "float": "Float",
    "truncate": "Truncate",
    "bits": "Bits",
    "finite": "Finite",
    "constexpr": "Constant",
    "tuple": "std::make_tuple",
}
_SIGNS = {"and": "&&", "or": "||", **{sign: sign for sign in ("&", "|", "^", "==", "<=")}}
_SIGNS |= {f"f{sign}": sign for sign in ("+", "-", "*", "/", "==", "<", "<=")}
_OPPOSITES = {"==": "!=", "<=": ">"}
# The generated code uses these names, so no name of the user's may hide them.
OWN_NAMES = {
    *_FUNCTIONS.values(),
    *("run", "meta", "std", "Int", "Grid", "GridOf", "Memory", "DType", "Run", "StatusCode"),
    *("Tensor", "TensorDescriptor", "Padding", "Omitted", "ShapeOf", "Sizes", "kNoDType"),
}


def dtype(name: Expression) -> str:
    return f"DType::{TYPES[name[1]].cpp}"


class Writer:
    def __init__(
        self, names: Mapping[str, str], operands: Mapping[str, int], meta: Mapping[str, str]
    ) -> None:
        """`operands` has the position of each argument and result. `meta` is for a grid."""
        self._names, self._operands, self._meta = names, operands, meta

    def name(self, name: str) -> str:
        if name[0] == "=":
            return f"run.Destination({self._operands[name[1:]]})"
        if name[0] == ".":
            return f"Int(meta.{self._meta[name[1:]]})"
        prefix = {"#": "temporary", "?": "read"}.get(name[0])
        return f"{prefix}_{name[1:]}" if prefix else self._names[name]

    def _inner(self, expression: Expression) -> str:
        needs_brackets = isinstance(expression, tuple) and expression[0] in {
            "+",
            "*",
            "not",
            *_SIGNS,
        }
        return f"({self(expression)})" if needs_brackets else self(expression)

    def _sum(self, terms: tuple[Expression, ...]) -> str:
        texts = [self(t) if isinstance(t, tuple) and t[0] == "*" else self._inner(t) for t in terms]
        return " + ".join(texts).replace(" + -1 * ", " - ").replace(" + -", " - ")

    def plain(self, expression: Expression) -> str:
        """Return an integer as a std::int64_t, and not as an Int."""
        if isinstance(expression, int):
            return f"std::int64_t{{{self(expression)}}}"
        return f"{self._inner(expression)}.value"

    def __call__(self, expression: Expression) -> str:
        if isinstance(expression, str):
            return self.name(expression)
        if not isinstance(expression, tuple):
            is_huge = isinstance(expression, int) and abs(expression) >= 2**63
            return "(Overflow(), Int(0))" if is_huge else cpp.literal(expression)[1]
        name, *operands = expression
        if name == "+":
            return self._sum(expression[1:])
        if name == "*" or name in _SIGNS:
            inner = self if name in _OPPOSITES and operands[0][0] in {"+", "*"} else self._inner
            return f" {_SIGNS.get(name, name)} ".join(map(inner, operands))
        if name == "not" and isinstance(test := operands[0], tuple) and test[0] in _OPPOSITES:
            return f"{self._inner(test[1])} {_OPPOSITES[test[0]]} {self(test[2])}"
        if special := getattr(self, f"_of_{name}", None):
            return str(special(*operands))
        return f"{_FUNCTIONS.get(name, f'std::{name}')}({', '.join(map(self, operands))})"

    def _tensor(self, name: str) -> str:
        return f"run.tensor({self._operands[name]})"

    def _of_not(self, condition: Expression) -> str:
        inner = self._inner(condition)
        return inner[1:] if inner.startswith("!run.") else f"!{inner}"

    def _of_int(self, condition: Expression) -> str:
        return f"Int({self._inner(condition)} ? 1 : 0)"

    def _of_given(self, name: str) -> str:
        return f"!{self._tensor(name)}.is_none()"

    def _of_is(self, name: str, kind: Expression) -> str:
        return f"({self._tensor(name)}.dtype() == {dtype(kind)})"

    def _of_size(self, name: str, axis: int) -> str:
        return f"Int({self._tensor(name)}.size({axis}))"

    def _of_stride(self, name: str, axis: int) -> str:
        return f"Int({self._tensor(name)}.stride({axis}))"

    def _of_address(self, name: str) -> str:
        return f"Int({self.name(name)}.address)"

    def _of_sizes(self, *sizes: Expression) -> str:
        return f"{{{', '.join(map(self, sizes))}}}"

    def _of_integer(self, value: Expression) -> str:
        return self.plain(value)

    def _of_real(self, value: Expression) -> str:
        return self(value)

    def _of_truth(self, value: Expression) -> str:
        return self(value)

    def _of_constant(self, text: Expression) -> str:
        return cpp.literal(parse_constant(text[1]))[1].replace("::infini::jit::", "")

    def _of_string(self, text: Expression) -> str:
        return cpp.string(text[1])

    def _of_dtype(self, name: Expression) -> str:
        return f"static_cast<std::int64_t>({dtype(name)})"

    def _of_found(self, name: str) -> str:
        return f"&{self.name(name)}.value"

    def _of_pointer(
        self, memory: str, kind: Expression, offset: Expression, span: Expression, dense: bool
    ) -> str:
        method = "Dense" if dense else "Strided"
        return f"{self.name(memory)}.{method}({dtype(kind)}, {self(offset)}, {self(span)})"

    def _of_tensor(self, *parts: Expression) -> str:
        layout = (f"ShapeOf({self(each)})" for each in parts[1:])
        return f"Tensor({', '.join([*map(self, parts[:1]), *layout])})"

    def _of_descriptor(self, pointer: Expression, *parts: Expression) -> str:
        *layout, pads, rounds = parts
        sizes = ", ".join(f"ShapeOf({self(each)})" for each in layout)
        padding = f"Padding::k{'Nan' if pads else 'Zero'}"
        return f"TensorDescriptor({self(pointer)}, {sizes}, {padding}, {self(rounds)})"
