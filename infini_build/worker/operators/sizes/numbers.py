"""The stand-in for a Python number that depends on the arguments."""

import math
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from ....model.operator import MOST_PATHS, Expression, names_in
from . import algebra
from .path import (
    LIMIT_IT,
    DivisionError,
    NumberError,
    Path,
    TensorError,
    check_owner,
    here,
    is_logging,
    message_at,
    refuse,
)

# An int or a Number. Code that works on sizes is the same for both.
Size: TypeAlias = Any

# In a string, these surround the index of a number in Path.texts.
OPEN, CLOSE = "\ue000", "\ue001"


def is_symbolic(value: object) -> bool:
    return type(value) is Number


def kind_of(value: Any) -> type | None:
    """Return bool, int or float, or None if the value is not a number."""
    if type(value) is Number:
        return value.kind
    # NumPy's integers have other rules, but its float64 is a float.
    return next((kind for kind in (bool, int, float) if isinstance(value, kind)), None)


def expression_of(value: Any, kind: type = int) -> Expression:
    """Return the expression of a number, converted to the type `kind`."""
    if type(value) is not Number:
        return float(value) if kind is float else bool(value) if kind is bool else int(value)
    check_owner(value.path, "a size")
    node = Path.current.facts.settled(value.node) if value.kind is int else value.node
    if value.kind is bool and kind is not bool:
        node = ("int", node)
    if kind is float and value.kind is not float:
        return float(node) if isinstance(node, int) else ("float", node)
    return node


def number(node: Expression, kind: type = int) -> Any:
    """Return a plain number if the expression has only one value."""
    facts = Path.current.facts
    node = facts.settled(node) if kind is int else facts.simplified(node) if kind is bool else node
    return node if isinstance(node, int | float) else Number(node, kind)


def is_equal(a: Size, b: Size) -> Expression:
    return algebra.comparison("==", expression_of(a), expression_of(b))


def is_at_most(a: Size, b: Size) -> Expression:
    return algebra.comparison("<=", expression_of(a), expression_of(b))


def is_certain(condition: Expression) -> bool:
    return Path.current.facts.simplified(condition) is True


def same(a: Size, b: Size) -> bool:
    """Whether two sizes are known to be equal. This never branches."""
    return is_certain(is_equal(a, b))


def as_count(size: Size) -> Size:
    """Note that a number cannot be negative. Its expression alone may not show that."""
    if is_symbolic(size) and not is_certain(condition := is_at_most(0, size)):
        Path.current.facts.assume(condition, True)
    return size


def smaller(a: Size, b: Size) -> Size:
    if is_certain(is_at_most(a, b)) or is_certain(is_at_most(b, a)):
        return a if is_certain(is_at_most(a, b)) else b
    return number(("min", expression_of(a), expression_of(b)))


def larger(a: Size, b: Size) -> Size:
    if is_certain(is_at_most(a, b)) or is_certain(is_at_most(b, a)):
        return a if is_certain(is_at_most(b, a)) else b
    return number(("max", expression_of(a), expression_of(b)))


def next_power_of_2(n: Size) -> Size:
    return number(algebra.apply("next_power_of_2", expression_of(n)))


def float_function(name: str, *operands: Any) -> Any:
    """`name` is a function of both Python's math and C++. A result that is not finite fails."""
    return number(("finite", (name, *(expression_of(x, float) for x in operands))), float)


def _integers(name: str, a: Any, b: Any) -> Any:
    if name in {"<<", ">>"} and b < 0:
        raise NumberError("negative shift count")
    if name == "**" and b < 0:
        return float_function("pow", a, b)
    x, y = expression_of(a), expression_of(b)
    if name == "-":
        return number(algebra.subtract(x, y))
    if name == "<<":
        return number(algebra.multiply(x, algebra.apply("**", 2, y)))
    if name == "**" and isinstance(y, int) and y <= 4:
        return number(algebra.multiply(*[x] * y))
    return number(algebra.apply(name, x, y))


def _arithmetic(name: str, a: Any, b: Any) -> Any:
    kinds = {kind_of(a), kind_of(b)}
    if None in kinds:
        # A list is repeated by a fixed number of times.
        is_repeat = name == "*" and any(type(x) in {list, tuple, str} for x in (a, b))
        return operator.mul(*map(_fixed, (a, b))) if is_repeat else NotImplemented
    # A grid cannot branch on a config's value. If that divisor is 0, the launch fails.
    is_of_config = any(each[0] == "." for each in names_in(expression_of(b, float)))
    if name in {"/", "//", "%"} and not is_of_config and b == 0:
        raise DivisionError("division by zero")
    if kinds == {bool} and name in {"&", "|"}:
        conditions = expression_of(a, bool), expression_of(b, bool)
        return number(algebra.joined("and" if name == "&" else "or", *conditions), bool)
    if float not in kinds and name != "/":
        result = _integers(name, a, b)
        return result != 0 if kinds == {bool} and name == "^" else result
    if name == "**":
        return float_function("pow", a, b)
    if name not in {"+", "-", "*", "/"}:
        refuse(f"an operator cannot compute {name} with a float that depends on the arguments.")
    return number((f"f{name}", expression_of(a, float), expression_of(b, float)), float)


def _fixed(value: Any) -> Any:
    return operator.index(value) if type(value) is Number else value


def _compare(name: str, a: Any, b: Any) -> Any:
    """`name` is "==", "!=", "<" or "<="."""
    kinds = {kind_of(a), kind_of(b)}
    if None in kinds:
        if hasattr(b, "__array__") or hasattr(a, "__array__"):
            refuse("an operator cannot compare a size with a NumPy value.\nConvert it with int().")
        return NotImplemented
    if float in kinds:
        for each in (x for x in (a, b) if kind_of(x) is int):
            is_exact = algebra.joined("and", is_at_most(-(2**53), each), is_at_most(each, 2**53))
            if not Path.current.decide(is_exact):
                raise TensorError("an operator cannot compare a float with an integer above 2**53")
        test = "f==" if name == "!=" else f"f{name}"
        condition = (test, expression_of(a, float), expression_of(b, float))
        if not any(isinstance(each, tuple | str) for each in condition[1:]):
            condition = {"f==": operator.eq, "f<": operator.lt}.get(test, operator.le)(
                *condition[1:]
            )
    else:
        condition = is_equal(a, b) if name in {"==", "!="} else is_at_most(a + (name == "<"), b)
    result = number(algebra.negation(condition) if name == "!=" else condition, bool)
    # Code may test a bool with `is`, which no stand-in can answer.
    return result if Path.current.defers_comparisons else bool(result)


def _pair(function: Callable[[str, Any, Any], Any], name: str) -> tuple[Any, Any]:
    return lambda a, b: function(name, a, b), lambda a, b: function(name, b, a)


class Number:
    def __init__(self, node: Expression, kind: type) -> None:
        self.node, self.kind, self.path = node, kind, Path.current

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """isinstance() accepts this as the type."""
        return self.kind

    __add__, __radd__ = _pair(_arithmetic, "+")
    __sub__, __rsub__ = _pair(_arithmetic, "-")
    __mul__, __rmul__ = _pair(_arithmetic, "*")
    __truediv__, __rtruediv__ = _pair(_arithmetic, "/")
    __floordiv__, __rfloordiv__ = _pair(_arithmetic, "//")
    __mod__, __rmod__ = _pair(_arithmetic, "%")
    __pow__, __rpow__ = _pair(_arithmetic, "**")
    __lshift__, __rlshift__ = _pair(_arithmetic, "<<")
    __rshift__, __rrshift__ = _pair(_arithmetic, ">>")
    __and__, __rand__ = _pair(_arithmetic, "&")
    __or__, __ror__ = _pair(_arithmetic, "|")
    __xor__, __rxor__ = _pair(_arithmetic, "^")
    __lt__, __gt__ = _pair(_compare, "<")
    __le__, __ge__ = _pair(_compare, "<=")
    __eq__ = _pair(_compare, "==")[0]
    __ne__ = _pair(_compare, "!=")[0]

    def __neg__(self) -> Any:
        return self * -1

    def __pos__(self) -> Any:
        return self * 1

    def __invert__(self) -> Any:
        return self * -1 - 1

    def __abs__(self) -> Any:
        return number(("fabs", self.node), float) if self.kind is float else larger(self, -self)

    def __divmod__(self, other: Any) -> tuple[Any, Any]:
        return self // other, self % other

    def __rdivmod__(self, other: Any) -> tuple[Any, Any]:
        return other // self, other % self

    def bit_length(self) -> Any:
        return number(algebra.apply("bit_length", expression_of(self)))

    def _rounded(self, function: str) -> Any:
        return number(("truncate", (function, self.node))) if self.kind is float else self + 0

    def __trunc__(self) -> Any:
        return self._rounded("trunc")

    def __floor__(self) -> Any:
        return self._rounded("floor")

    def __ceil__(self) -> Any:
        return self._rounded("ceil")

    def __round__(self) -> Any:
        return self._rounded("nearbyint")

    def __bool__(self) -> bool:
        condition = self if self.kind is bool else self != 0
        return Path.current.decide(expression_of(condition, bool))

    def __index__(self) -> int:
        """Python needs a real number here. So each possible value gets its own path."""
        if self.kind is float:
            refuse("this line needs the value of a float that depends on the arguments.")
        values = Path.current.facts.values(expression_of(self))
        if values is None or len(values) > MOST_PATHS:
            refuse(f"this line needs the value of a size that varies between calls.\n{LIMIT_IT}")
        decide = Path.current.decide
        return next((n for n in values[:-1] if not decide(is_at_most(n + 1, self))), values[-1])

    def __int__(self) -> int:
        return operator.index(math.trunc(self))

    def __float__(self) -> float:
        return float(self.__index__())

    def __hash__(self) -> int:
        return hash(self.__index__())

    def __format__(self, _: str = "") -> str:
        texts = Path.current.texts
        place = here()
        problem = f"this line makes text from a size that varies between calls.\n{LIMIT_IT}"
        texts.append(
            (
                expression_of(self, self.kind),
                "" if is_logging(place) else message_at(place, problem),
            )
        )
        return f"{OPEN}{len(texts) - 1}{CLOSE}"

    def __repr__(self) -> str:
        return self.__format__()

    def __copy__(self) -> "Number":
        return self

    def __deepcopy__(self, _: object) -> "Number":
        return self
