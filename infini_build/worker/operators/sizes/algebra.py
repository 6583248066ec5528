"""Keeps integer expressions as sorted polynomials, so that equal sizes have equal expressions."""

import functools
import itertools
import math
import operator
from collections.abc import Callable
from typing import Any

from ....model.operator import Expression

# For each product of factors, its coefficient. The empty product is the constant term.
Terms = dict[tuple[Expression, ...], int]

# The operations that stay whole, as one factor of a polynomial.
OPERATIONS: dict[str, Callable[..., Any]] = {
    "//": operator.floordiv,
    "%": operator.mod,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    ">>": operator.rshift,
    "**": operator.pow,
    "min": min,
    "max": max,
    "bit_length": int.bit_length,
    "next_power_of_2": lambda n: 1 << (n - 1).bit_length() if n > 0 else 0,
}


def head(expression: Expression) -> str:
    return str(expression[0]) if isinstance(expression, tuple) else ""


def terms(expression: Expression) -> Terms:
    if isinstance(expression, int):
        return {(): int(expression)} if expression else {}
    if head(expression) == "+":
        return {key: n for term in expression[1:] for key, n in terms(term).items()}
    factors = expression[1:] if head(expression) == "*" else (expression,)
    return {factors[1:]: factors[0]} if isinstance(factors[0], int) else {factors: 1}


def from_terms(parts: Terms) -> Expression:
    def product(factors: tuple[Expression, ...]) -> Expression:
        items = factors if parts[factors] == 1 and factors else (parts[factors], *factors)
        return items[0] if len(items) == 1 else ("*", *items)

    order = sorted(filter(parts.get, parts), key=lambda factors: (-len(factors), repr(factors)))
    products = list(map(product, order))
    return ("+", *products) if len(products) > 1 else products[0] if products else 0


@functools.cache
def add(*operands: Expression) -> Expression:
    total: Terms = {}
    for factors, number in itertools.chain.from_iterable(terms(x).items() for x in operands):
        total[factors] = total.get(factors, 0) + number
    return from_terms(total)


@functools.cache
def multiply(*operands: Expression) -> Expression:
    total: Terms = {}
    for chosen in itertools.product(*(terms(x).items() for x in operands)):
        factors = tuple(sorted((f for each, _ in chosen for f in each), key=repr))
        total[factors] = total.get(factors, 0) + math.prod(number for _, number in chosen)
    return from_terms(total)


def subtract(a: Expression, b: Expression) -> Expression:
    return add(a, multiply(-1, b))


def divide(a: Expression, b: Expression) -> tuple[Expression, Expression]:
    """Return q and r with a == q * b + r. `q` takes the terms of `a` that are multiples of `b`."""
    if a == b:
        return 1, 0
    if len(terms(b)) != 1:
        return 0, a
    ((divisors, scale),) = terms(b).items()
    quotient: Terms = {}
    rest: Terms = {}
    for factors, number in terms(a).items():
        left = list(factors)
        for each in filter(left.__contains__, divisors):
            left.remove(each)
        if number % scale == 0 and len(left) == len(factors) - len(divisors):
            quotient[tuple(left)] = number // scale
        else:
            rest[factors] = number
    return from_terms(quotient), from_terms(rest)


@functools.cache
def split(expression: Expression) -> tuple[int, Expression, int]:
    """Return a, x and b with expression == a * x + b. All multiples of one sum have the same x."""
    parts = terms(expression)
    offset = parts.pop((), 0)
    if not parts:
        return 0, 0, offset
    scale = math.gcd(*parts.values()) * (1 if next(iter(parts.values())) > 0 else -1)
    return scale, from_terms({key: number // scale for key, number in parts.items()}), offset


def apply(name: str, *operands: Expression) -> Expression:
    """The caller has checked that Python would not raise an exception."""
    if name in {"+", "*"}:
        return (add if name == "+" else multiply)(*operands)
    if all(isinstance(operand, int) for operand in operands):
        return OPERATIONS[name](*operands)
    if name in {"//", "%"}:
        quotient, rest = divide(*operands)
        is_known = isinstance(rest, int) and (rest == 0 or isinstance(operands[1], int))
        left = (name, rest, operands[1])
        if is_known:
            left = rest and OPERATIONS[name](rest, operands[1])
        return add(quotient, left) if name == "//" else left
    return (name, *operands)


def negation(condition: Expression) -> Expression:
    if isinstance(condition, bool):
        return not condition
    return condition[1] if head(condition) == "not" else ("not", condition)


def joined(name: str, *conditions: Expression) -> Expression:
    """`name` is "and" or "or"."""
    deciding = name == "or"
    if any(each is deciding for each in conditions):
        return deciding
    left = sorted({each for each in conditions if not isinstance(each, bool)}, key=repr)
    return (name, *left) if len(left) > 1 else left[0] if left else not deciding


def comparison(name: str, a: Expression, b: Expression) -> Expression:
    """`name` is "==" or "<=". The result compares a sum with a constant."""
    scale, core, offset = split(subtract(a, b))
    if scale == 0:
        return offset == 0 if name == "==" else offset <= 0
    if name == "==":
        return offset % scale == 0 and ("==", core, -offset // scale)
    if scale > 0:
        return ("<=", core, -offset // scale)
    return ("not", ("<=", core, -(offset // scale) - 1))
