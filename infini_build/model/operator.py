"""What infini_add_operator asks for, and the program that the worker's trace returns.

An *expression* is a number, a name, or a tuple of an operation and its operands. A name stands for
an argument, a named size, a temporary tensor (`#0`), a value that was read (`?0`), the caller's
tensor for a result (`=out`), or a value of a config (`.BLOCK`). Text is wrapped as `("text", ...)`,
so that it is not taken for a name.

A *block* is a list of steps. Each step has these operands:

| Kind | Operands |
|---|---|
| `argument` | A tensor's name. The step checks the tensor's dtype and rank |
| `define`, `expect` | A name, and its value or the shape that it must have |
| `unset` | An environment variable that must not be set |
| `allocate` | A name, its bytes, and the name of the result that it is, if any |
| `free` | A name |
| `launch` | The number of a launcher, the grid, and pairs of a parameter's name and a value |
| `read` | A name, and a pointer to one element |
| `external` | The number of a function, the names that it defines, and its operands |
| `results` | For each result, None or its dtype and shape |
| `staged` | A result's name, and the launches that copy it if the result is staged |
| `raise` | Whether the path was left out, a message, and the values for each {} in the message |
| `if` | A condition, and two blocks. It is the last step of its block |
"""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

Expression: TypeAlias = Any

MOST_AXES = 8
MOST_PATHS = 64
MOST_RESULTS = 64
# A signature's item for an integer that may or may not be a multiple of 16.
ANY_INTEGER = "i32?"


class Declared(NamedTuple):
    """One entry of ARGUMENTS."""

    name: str
    text: str  # All after the colon.
    dtypes: list[str]  # Empty for a number. Its `text` is then int, float or bool.
    sizes: list[str]
    optional: bool
    strided: bool


class OperatorCall(NamedTuple):
    arguments: list[Declared]
    results: list[str]  # With _ for a result that is dropped.
    where: list[str]
    external: list[str]

    @property
    def named_results(self) -> list[str]:
        return [name for name in self.results if name != "_"]

    @classmethod
    def decode(cls, fields: Any) -> "OperatorCall":
        return cls([Declared(*each) for each in fields[0]], *fields[1:])


class Place(NamedTuple):
    path: str
    line: int
    code: str


NOWHERE = Place("", 0, "")


class Step(NamedTuple):
    kind: str
    place: Place
    operands: tuple[Any, ...]


Block: TypeAlias = list[Step]


class TracedKernel(NamedTuple):
    """A kernel that the function launches. It becomes a launcher."""

    name: str
    kernel: str  # As in Job. For a kernel of ours, its name in Trace.own_kernels.
    identity: str  # See Description.whole. It is empty for a kernel of ours.
    constants: dict[str, str]
    from_caller: list[str]
    configs: list[int] | None  # See Job.
    # For each launch, the signature items that each argument can have. If there are too many, the
    # launch is instead a message that says so.
    calls: list[dict[str, list[str]] | str]


class External(NamedTuple):
    name: str
    # Each parameter's name and kind: tensor, int, float, bool, text, dtype or found.
    parameters: list[tuple[str, str]]
    summary: str


class Trace(NamedTuple):
    body: Block
    kernels: list[TracedKernel]
    own_kernels: str  # A Python module.
    externals: list[External]
    depends_on_target: bool
    notes: list[str]
    inputs: dict[str, str]  # See inputs.py.

    def encode(self) -> bytes:
        return json.dumps(self).encode()

    @classmethod
    def decode(cls, data: bytes) -> "Trace":
        body, kernels, own, externals, *rest = json.loads(data)
        return cls(
            _block(body),
            [TracedKernel(*each) for each in kernels],
            own,
            [External(name, list(map(tuple, given)), text) for name, given, text in externals],
            *rest,
        )


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value


def _block(steps: Any) -> Block:
    return [
        Step(
            kind,
            Place(*place),
            (_tuples(operands[0]), *map(_block, operands[1:]))
            if kind in {"if", "staged"}
            else _tuples(operands),
        )
        for kind, place, operands in steps
    ]


def text(value: str) -> Expression:
    return ("text", value)


def names_in(expression: Expression) -> Iterator[str]:
    if isinstance(expression, str):
        yield expression
    elif isinstance(expression, tuple) and expression[0] != "text":
        for operand in expression[1:]:
            yield from names_in(operand)


def all_steps(block: Block) -> Iterator[Step]:
    for step in block:
        yield step
        for inner in step.operands[1:] if step.kind in {"if", "staged"} else ():
            yield from all_steps(inner)
