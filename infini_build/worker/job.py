"""The plain data that goes to the worker and comes back."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple


class Source(NamedTuple):
    """One of the project's modules, as the build read it."""

    path: str
    text: str
    package_path: list[str] | None


@dataclass(frozen=True)
class Job:
    """A kernel, and everything but the target and signature that decides its code."""

    name: str
    kernel: str
    backend: str
    source: str = ""
    module: str = ""
    search_path: list[str] = field(default_factory=list)
    constants: dict[str, str] = field(default_factory=dict)
    options: dict[str, str] = field(default_factory=dict)
    from_caller: list[str] = field(default_factory=list)
    do_not_specialize: list[str] = field(default_factory=list)
    no_autotune: bool = False
    environment: dict[str, str] = field(default_factory=dict)
    # Paths into the toolkit; each is used only where it exists.
    toolkit_environment: dict[str, str] = field(default_factory=dict)
    compiler: list[str] = field(default_factory=list)

    # What the build saw. A compile at run time uses these and reads no project file.
    sources: dict[str, Source] | None = None
    entry_module: str = ""
    triton: str = ""
    fingerprints: dict[str, str] = field(default_factory=dict)

    def encode(self) -> bytes:
        return json.dumps(asdict(self)).encode()

    @classmethod
    def decode(cls, data: bytes) -> "Job":
        fields = json.loads(data)
        if fields["sources"] is not None:
            fields["sources"] = _decode_sources(fields["sources"])
        return cls(**fields)


class Rule(NamedTuple):
    """How Triton specialises one parameter. C++ has the same record."""

    aligns: bool = False
    folds_one: bool = False
    aligns_false: bool = False
    bounds_range: bool = False
    annotation: str = ""  # The type that an annotation forces, such as i64 or *fp32.


class Argument(NamedTuple):
    """One argument of a launcher."""

    name: str
    rule: Rule | None  # None for a constant or an option.
    default: str | None  # As a signature spells a constant.


class Computed(NamedTuple):
    """A parameter or an option that C++ works out for each launch."""

    name: str
    rule: Rule | None
    node: int


class Plan(NamedTuple):
    """What a kernel's decorators do. Values are spelled as a signature spells a constant."""

    nodes: list[tuple[Any, ...]]  # See heuristics/graph.py.
    computed: list[Computed]
    configs: list[dict[str, str]]
    # Every name that a config sets, with its value in a config that does not.
    defaults: dict[str, str]
    keys: dict[str, int]  # Their nodes.
    reset: list[str]
    restore: list[str]
    pruned: bool


NO_PLAN = Plan([], [], [], {}, {}, [], [], pruned=False)


@dataclass(frozen=True)
class Description:
    path: str
    line: int
    arguments: list[Argument]
    constants: dict[str, str]
    plan: Plan
    sources: dict[str, Source]
    entry_module: str
    dependencies: list[str]
    triton: str
    fingerprint: str
    compiler: str

    def encode(self) -> bytes:
        return json.dumps(asdict(self)).encode()

    @classmethod
    def decode(cls, data: bytes) -> "Description":
        fields = json.loads(data)
        fields["arguments"] = [
            Argument(name, rule and Rule(*rule), default)
            for name, rule, default in fields["arguments"]
        ]
        plan = Plan(*fields["plan"])
        fields["plan"] = plan._replace(
            nodes=list(map(tuple, plan.nodes)),
            computed=[Computed(name, rule and Rule(*rule), n) for name, rule, n in plan.computed],
        )
        fields["sources"] = _decode_sources(fields["sources"])
        return cls(**fields)


def _decode_sources(sources: dict[str, tuple[str, str, list[str] | None]]) -> dict[str, Source]:
    return {name: Source(*source) for name, source in sources.items()}
