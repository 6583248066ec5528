"""Lists the possible results of a kernel's heuristics, when only a call's signature is known."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from infini_build.model.description import Argument, Computed, Plan
from infini_build.model.dtypes import is_float
from infini_build.model.operations import (
    ARGUMENT,
    CARD,
    CONSTANT,
    FAIL,
    LAUNCH_FACTS,
    OPERATIONS,
    PYTHON_TYPES,
    TUNED,
)
from infini_build.model.signature import DType, Item, constant_text, parse_constant, parse_item

_MOST_PATHS = 4096
_LARGEST_EXPONENT = 128


class OpenValueError(Exception):
    """A heuristic has too many possible values to list. The message is the heuristic's name."""


@dataclass(frozen=True)
class _Unknown:
    item: Item | None = None  # Set if the value is an argument or an address.
    is_text: bool = False


@dataclass(frozen=True)
class _Tensor:
    item: Item

    @property
    def dtype(self) -> DType:
        return DType(self.item.type, of_torch=True)

    @property
    def address(self) -> _Unknown:
        return _Unknown(Item("u64", aligned=self.item.aligned))

    def __bool__(self) -> bool:
        raise TypeError


class _Descriptor(_Tensor):
    pass


class _UndecidedError(Exception):
    pass


class _ImpossibleError(Exception):
    """No launch takes this path: the heuristic raises, or its result is not the given value."""


def input_value(argument: Argument, text: str, number: str | None = None) -> object:
    """Return an argument's recorded value, or else what its item in the signature says."""
    if argument.rule is None:
        return parse_constant(text)
    return _item_value(parse_item(text), number)


def may_be_default(argument: Argument, text: str) -> bool:
    is_number = argument.rule is not None and not text.startswith(("*", "(", "tensordesc", "None"))
    return text == argument.default or (is_number and argument.default not in {None, "None"})


def _item_value(item: Item, number: str | None = None) -> object:
    if item.type == "None":
        return None
    if item.type == "tuple":
        return tuple(map(_item_value, item.items))
    if item.pointer or item.block:
        return _Descriptor(item) if item.block else _Tensor(item)
    if text := number or item.constant:
        return parse_constant(text)
    return 1 if item.one else _Unknown(item)


def card_values(known: Mapping[str, str]) -> dict[str, object]:
    return {
        name: parse_constant(known[name]) if name in known else _Unknown(is_text=fact == "name")
        for name, fact in LAUNCH_FACTS.items()
    }


def _is_open(value: object) -> bool:
    return isinstance(value, _Unknown) or (isinstance(value, tuple) and any(map(_is_open, value)))


def _may_be_equal(*values: object) -> bool:
    def sort(value: object) -> type:
        if isinstance(value, _Unknown):
            return str if value.is_text else float
        return float if isinstance(value, int) else type(value)

    return len(set(map(sort, values))) == 1


class _Path:
    """One combination of results for the comparisons that the known inputs do not decide."""

    def __init__(
        self,
        plan: Plan,
        leaves: Mapping[str, object],
        given: Mapping[str, bool | None],
        decisions: list[bool],
    ) -> None:
        self._given = given
        self._nodes = plan.nodes
        self._leaves = leaves
        self._decisions = iter(decisions)
        self._values: dict[int, Any] = {}
        self._truths: dict[int, bool] = {}

    def _decide(self) -> bool:
        for decision in self._decisions:
            return decision
        raise _UndecidedError

    def _holds(self, number: int) -> bool:
        if number not in self._truths:
            value = self._value(number)
            self._truths[number] = self._decide() if isinstance(value, _Unknown) else bool(value)
        return self._truths[number]

    def _value(self, number: int) -> Any:
        if number not in self._values:
            try:
                self._values[number] = self._compute(*self._nodes[number])
            except (ArithmeticError, AttributeError, IndexError, TypeError, ValueError):
                raise _ImpossibleError from None
        return self._values[number]

    def _compute(self, kind: str, *operands: Any) -> object:
        if kind in {ARGUMENT, TUNED, CARD}:
            value = self._leaves[operands[0]]
            is_flag = isinstance(value, _Unknown) and value.item and value.item.type == "i1"
            return self._decide() if is_flag else value
        if kind == CONSTANT:
            return parse_constant(operands[0])
        if kind == FAIL:
            raise _ImpossibleError
        if kind == "given":
            given = self._given[self._nodes[operands[0]][1]]
            return self._decide() if given is None else given
        if kind == "select":
            return self._value(operands[1] if self._holds(operands[0]) else operands[2])
        if kind == "not":
            return not self._holds(operands[0])
        values = list(map(self._value, operands))
        if kind in {"equal", "contains"} and any(map(_is_open, values)):
            return (kind == "contains" or _may_be_equal(*values)) and self._decide()
        if any(isinstance(value, _Unknown) for value in values):
            return self._open(kind, values)
        if kind in {"power", "shift_left"} and values[1] > _LARGEST_EXPONENT and abs(values[0]) > 1:
            raise OverflowError
        return OPERATIONS[kind](*values)

    def _open(self, kind: str, values: list[Any]) -> object:
        numbers = all(isinstance(value, _Unknown | int | float) for value in values)
        if kind == "type":
            return PYTHON_TYPES.index(self._type_of(values[0]))
        if kind == "item":
            return _Unknown()
        if kind == "is" and not numbers:
            return False
        if not numbers or kind in {"dtype", "address", "item_size", "length"}:
            raise TypeError
        if kind in {"is", "less", "less_or_equal"}:
            return self._decide()
        if kind == "modulo" and values[1] in {1, 2, 4, 8, 16}:
            item = values[0].item
            return 0 if item and item.aligned else _Unknown()
        return _Unknown()

    def _type_of(self, value: _Unknown) -> str:
        if value.is_text:
            return "str"
        if value.item and value.item.type == "i1":
            return "bool"
        return "float" if (is_float(value.item.type) if value.item else self._decide()) else "int"

    def result(self, computed: Computed, named: str | None, guess: str | None) -> str:
        """`named` is the required result. `guess` is used if the result cannot be determined."""
        name, rule, node = computed
        if rule is not None and named is not None:
            return named
        value = self._value(node)
        if rule is not None and isinstance(value, _Unknown | _Tensor) and value.item:
            return str(value.item)
        if isinstance(value, _Unknown):
            text = named or guess
            if text is None:
                raise OpenValueError(name)
            if rule is None:
                self._values[node] = parse_constant(text)
            return text
        text = constant_text(value)
        if text is None or named not in {None, text}:
            raise _ImpossibleError
        return text


def heuristic_values(
    plan: Plan,
    leaves: Mapping[str, object],
    given: Mapping[str, bool | None],
    named: Mapping[str, str],
    guesses: Mapping[str, str],
) -> Iterator[dict[str, str]]:
    """Yield every possible set of results.

    `leaves` has the values of the arguments and a config. `given` says for each whether it is
    passed, and is None if that is not known.
    """
    pending: list[list[bool]] = [[]]
    for _ in range(_MOST_PATHS):
        if not pending:
            return
        decisions = pending.pop()
        path = _Path(plan, leaves, given, decisions)
        results = {}
        try:
            for computed in plan.computed:
                name = computed.name
                results[name] = path.result(computed, named.get(name), guesses.get(name))
            yield results
        except _UndecidedError:
            pending += [[*decisions, False], [*decisions, True]]
        except _ImpossibleError:
            continue
    raise OpenValueError(name)
