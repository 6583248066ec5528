"""The data that a recorded program writes for each distinct launch, or call of a function.

Only `record` reads this data, in the same run.
"""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

# The value of this environment variable is a Watch, as JSON.
WATCH_VARIABLE = "_INFINI_BUILD_WATCH"


class Watch(NamedTuple):
    directory: str  # Each process writes its launches and its saved calls here.
    saved_bytes: int  # The limit on the total size of the saved calls. With 0, no call is saved.
    cpu: str  # The machine's architecture, if there is no card to run kernels on.
    variables: list[str]  # The variables for Triton that `record` itself was given, as NAME=VALUE.
    function: str  # MODULE:NAME, if its calls are recorded instead of the launches.


@dataclass(frozen=True)
class Copy:
    """A kernel as the program had it. Unless there is an obstacle, it is in <identity>.py."""

    identity: str = ""  # Covers the kernel, its decorators, and the constants that are objects.
    kernel: str = ""  # The kernel's name in that module.
    objects: dict[str, str] = field(default_factory=dict)  # The constants' names in that module.
    left_out: list[str] = field(default_factory=list)  # The heuristics that could not be copied.
    obstacle: str = ""


@dataclass(frozen=True)
class Passed:
    """One argument of a launch."""

    item: str  # The argument's item in a signature. For a constant, this is its value.
    number: str = ""  # An ordinary argument's value, if it is a number or a bool.
    # The next four fields are set only for a tensor or a descriptor.
    shape: list[int] = field(default_factory=list)
    strides: list[int] = field(default_factory=list)
    pads_with_nan: bool = False
    rounds_to_tf32: bool = False
    items: list["Passed"] = field(default_factory=list)  # Set only for a tuple.


def _passed(fields: Any) -> Passed:
    return Passed(**fields | {"items": list(map(_passed, fields["items"]))})


@dataclass
class Launch:
    site: str  # The file and line of the call.
    name: str  # The kernel's name, for messages.
    # Why the launch cannot become a launcher. If this is set, the fields below are empty.
    refusal: str = ""
    code: str = ""  # The call's text.
    copy: Copy = field(default_factory=Copy)
    # Where an import may find the same kernel. Empty if the kernel has no name in a module.
    file: str = ""
    module: str = ""  # Set only for an installed module.
    kernel: str = ""  # The kernel's name, as the KERNEL keyword needs it.
    arguments: dict[str, Passed] = field(default_factory=dict)  # For non-constexpr parameters.
    constants: dict[str, str] = field(default_factory=dict)
    # Constants that only CONSTANTS can give, such as a function. Empty for one with no name.
    objects: dict[str, str] = field(default_factory=dict)
    options: dict[str, str] = field(default_factory=dict)
    # The values that the kernel's decorators set, if C++ could pass them.
    derived: dict[str, Passed] = field(default_factory=dict)
    # For each config: the values that the grid function read from the decorators, and the grid.
    grids: list[tuple[dict[str, str], list[int]]] = field(default_factory=list)
    card: dict[str, str] = field(default_factory=dict)  # Empty on the CPU.
    saved: str = ""  # The name of its saved call.
    unsaved: str = ""  # Why the launch has no saved call.

    def encode(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def decode(cls, text: str) -> "Launch":
        fields = json.loads(text)
        for name in ("arguments", "derived"):
            fields[name] = {key: _passed(value) for key, value in fields[name].items()}
        return cls(**fields | {"copy": Copy(**fields["copy"])})


@dataclass(frozen=True)
class Given:
    """One argument of a function."""

    kind: str  # One of tensor, int, float, bool and constant.
    text: str  # A tensor's dtype, or the value as CONSTANTS takes it.
    shape: list[int] = field(default_factory=list)
    strided: bool = False


@dataclass
class FunctionCall:
    """The fields mean the same as in a Launch."""

    site: str
    refusal: str = ""
    file: str = ""
    module: str = ""
    arguments: dict[str, Given] = field(default_factory=dict)
    defaults: list[str] = field(default_factory=list)  # The arguments that have their default.
    results: list[bool] = field(default_factory=list)  # Whether each result is a tensor.
    saved: str = ""
    unsaved: str = ""

    def encode(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def decode(cls, text: str) -> "FunctionCall":
        fields = json.loads(text)
        arguments = {name: Given(**each) for name, each in fields["arguments"].items()}
        return cls(**fields | {"arguments": arguments})
