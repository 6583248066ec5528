"""What a watched program notes of each distinct launch. Only `record` reads it, in the same run."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

# It holds a Watch, as JSON.
WATCH_VARIABLE = "_INFINI_BUILD_WATCH"


class Watch(NamedTuple):
    directory: str  # Each process writes its launches there, and its saved calls.
    saved_bytes: int  # The most for all saved calls. With 0, none is saved.
    cpu: str  # The machine's architecture, if there is no card to run kernels on.


@dataclass(frozen=True)
class Passed:
    """One argument of a launch."""

    item: str  # As a signature spells it. A constant is its value.
    number: str = ""  # An ordinary argument's value, if it is a number or a bool.
    # A tensor's or a descriptor's.
    shape: list[int] = field(default_factory=list)
    strides: list[int] = field(default_factory=list)
    pads_with_nan: bool = False
    items: list["Passed"] = field(default_factory=list)  # A tuple's.


def _passed(fields: Any) -> Passed:
    return Passed(**fields | {"items": list(map(_passed, fields["items"]))})


@dataclass
class Launch:
    site: str  # The file and line of the call.
    name: str  # The kernel's, for messages.
    refusal: str = ""  # Why it cannot become a launcher. The rest is then not filled in.
    code: str = ""  # The call's text.
    file: str = ""
    module: str = ""  # Empty for the program's own script.
    installed: bool = False
    kernel: str = ""  # As KERNEL names it.
    arguments: dict[str, Passed] = field(default_factory=dict)  # Of ordinary parameters.
    constants: dict[str, str] = field(default_factory=dict)
    # Constants that only CONSTANTS can give, such as a function.
    objects: dict[str, str] = field(default_factory=dict)
    options: dict[str, str] = field(default_factory=dict)
    # What its decorators set, where C++ could pass that.
    derived: dict[str, Passed] = field(default_factory=dict)
    # For each config, its values and its grid. There is one, with no values, if they all agree.
    grids: list[tuple[dict[str, str], list[int]]] = field(default_factory=list)
    card: dict[str, str] = field(default_factory=dict)  # Empty on the CPU.
    saved: str = ""  # The name of its saved call.
    unsaved: str = ""  # Or why it has none.

    def encode(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def decode(cls, text: str) -> "Launch":
        fields = json.loads(text)
        for name in ("arguments", "derived"):
            fields[name] = {key: _passed(value) for key, value in fields[name].items()}
        return cls(**fields)
