"""The graph of operations that a heuristic is translated into. See model/operations.py."""

import enum
import numbers
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

from ...model.operations import CONSTANT, FAIL, Node
from ...model.signature import constant_text


class UntranslatableError(Exception):
    """Its text says what the heuristic does, as in "uses a try statement"."""

    place: tuple[str, int] | None = None


@dataclass(frozen=True, eq=False)
class Symbol:
    """A value that is known only at launch."""

    node: int
    # The Python values that it may be, unchanged. It may also be a value that the launch computes.
    choices: tuple[object, ...] = ()
    is_computed: bool = True
    fields: tuple[str, ...] = ()  # Set for a named tuple.

    def __bool__(self) -> bool:
        raise UntranslatableError(
            "uses a value that is known only at launch, in a place that needs a value at build time"
        )


class LaunchDevice:
    """A tensor's `device`. It can be used only to read facts of the current card."""

    def __getattr__(self, name: str) -> "LaunchDevice":
        if name != "index":
            self._refuse()
        return self

    def _refuse(self, *_: object) -> bool:
        raise UntranslatableError(
            "uses a tensor's device for something other than reading the card's properties"
        )

    __bool__ = __eq__ = _refuse
    __hash__ = object.__hash__


class SymbolicList(tuple[object, ...]):
    """A list that contains a Symbol. It is immutable, so both sides of a branch may share it."""


class _Selected(tuple[object, ...]):
    """One of two sequences, selected at launch.

    The items are selected one by one, so that the sequence can be unpacked. `choice` has the
    condition and the two whole sequences.
    """

    choice: tuple[object, object, object]


class PassedArguments(dict[str, object]):
    """What a heuristic receives. It has no item for a parameter that the call leaves out."""

    def __init__(self, values: Mapping[str, object], given: Mapping[str, Symbol]) -> None:
        super().__init__(values)
        self.given = dict(given)  # For each item that may be missing: whether it is there.

    def __iter__(self) -> Iterator[str]:
        if self.given:
            raise UntranslatableError(
                f"uses all of its arguments at once, but a launch may leave out {min(self.given)}"
            )
        return super().__iter__()

    def __len__(self) -> int:
        raise UntranslatableError("counts its arguments")

    def condition(self, name: object) -> object:
        if is_symbolic(name) or name in {"grid", "warmup"}:
            raise UntranslatableError("looks up something other than a parameter's name")
        return self.given.get(str(name), name in self)


def is_symbolic(value: object) -> bool:
    if isinstance(value, PassedArguments):
        return True
    if isinstance(value, Mapping) and not is_ours(type(value).__module__):
        value = tuple(value.values())
    return isinstance(value, Symbol) or (isinstance(value, tuple) and any(map(is_symbolic, value)))


def has_enum(value: object) -> bool:
    return any(map(has_enum, value)) if type(value) is tuple else isinstance(value, enum.Enum)


def is_ours(module: str) -> bool:
    return module.partition(".")[0] == __name__.partition(".")[0]


def make_list(items: list[object]) -> object:
    return SymbolicList(items) if any(map(is_symbolic, items)) else items


class Graph:
    def __init__(self, to_constant: Callable[[object], object]) -> None:
        self._to_constant = to_constant
        self._numbers: dict[Node, int] = {}
        self._tensors: set[int] = set()

    @property
    def nodes(self) -> list[Node]:
        return list(self._numbers)

    def leaf(self, kind: str, text: str) -> Symbol:
        return replace(self._add((kind, text)), is_computed=kind != FAIL)

    def apply(self, operation: str, *operands: object) -> Symbol:
        symbols = list(map(self.lift, operands))
        nodes = [symbol.node for symbol in symbols]
        if operation in {"equal", "is"}:
            self._check_comparison(operation, *symbols)
            self._check_comparison(operation, *reversed(symbols))
        elif operation != "given":
            used = symbols[:1] if operation == "select" else symbols
            for value in (value for symbol in used for value in symbol.choices):
                if self.is_object(value) or (operation == "type" and has_enum(value)):
                    raise UntranslatableError(
                        "computes with a Python object, but C++ can only compare such objects"
                    )
        if operation in {"item", "length", "contains"} and nodes[0] in self._tensors:
            raise UntranslatableError(
                "uses the length or the items of an argument, but in C++ a tensor is only an "
                "address and a dtype"
            )
        result = self._add((operation, *nodes))
        if operation != "select":
            return result
        _, a, b = symbols
        choices = {id(value): value for value in a.choices + b.choices}
        return Symbol(result.node, tuple(choices.values()), a.is_computed or b.is_computed)

    def _check_comparison(self, operation: str, one: Symbol, other: Symbol) -> None:
        """C++ has only an object's name, and only the value of an IntEnum or a StrEnum."""
        for value in one.choices:
            if self.is_object(value):
                equality: object = type(value).__eq__
                is_exact = operation == "is" or equality in {object.__eq__, list.__eq__}
            else:
                is_exact = operation == "equal" or not has_enum(value)
            kinds = {type(each) for each in other.choices} - {type(value), type(None)}
            if not is_exact and (kinds or other.is_computed):
                raise UntranslatableError(
                    f"compares a {type(value).__name__} with a value of another type"
                )

    def is_object(self, value: object) -> bool:
        return not isinstance(value, str) and isinstance(self._to_constant(value), str)

    def mark_tensor(self, symbol: Symbol) -> None:
        """Record that the value may be a tensor, and is not a tuple."""
        self._tensors.add(symbol.node)

    def _add(self, node: Node) -> Symbol:
        return Symbol(self._numbers.setdefault(node, len(self._numbers)))

    def lift(self, value: object) -> Symbol:
        if isinstance(value, Symbol):
            return value
        if isinstance(value, _Selected):
            return self.apply("select", *value.choice)
        if isinstance(value, int) and constant_text(value) is None:
            high, low = divmod(value, 2**62)
            return self.apply("add", self.apply("shift_left", high, 62), low)
        # In Python, a number such as Fraction(4) equals an int. In C++, its name would not.
        odd_number = isinstance(value, numbers.Number) and constant_text(value) is None
        if odd_number or is_symbolic(value) or isinstance(value, LaunchDevice):
            kind = "list" if isinstance(value, SymbolicList) else type(value).__name__
            kind = "tensor's device" if isinstance(value, LaunchDevice) else kind
            raise UntranslatableError(
                f"computes with a {kind}, but C++ supports only numbers, strings, dtypes and None"
            )
        symbol = self.leaf(CONSTANT, str(constant_text(self._to_constant(value))))
        return Symbol(symbol.node, (value,), is_computed=False)

    def select(self, condition: object, a: object, b: object) -> object:
        if not isinstance(condition, Symbol):
            return a if condition else b
        if isinstance(a, tuple | list) and isinstance(b, tuple | list) and len(a) == len(b):
            items = _Selected(self.select(condition, *pair) for pair in zip(a, b, strict=True))
            items.choice = condition, a, b
            return items
        return self.apply("select", condition, a, b)
