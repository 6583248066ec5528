"""What the worker finds out about a kernel."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from .job import Source, decode_sources
from .operations import Node
from .signature import join_items, named_items

# The limit for one launcher. The arguments that heuristics set also count.
MOST_ARGUMENTS = 256


class Rule(NamedTuple):
    """How Triton specialises one parameter. C++ has the same record."""

    aligns: bool = False
    folds_one: bool = False
    aligns_false: bool = False
    bounds_range: bool = False
    annotation: str = ""  # The type that an annotation forces, such as i64 or *fp32.
    in_tuple: "Rule | None" = None  # For the items, if the parameter takes a tuple.


def _rule(fields: Any) -> Rule | None:
    return Rule(*fields[:-1])._replace(in_tuple=_rule(fields[-1])) if fields else None


class Argument(NamedTuple):
    """One argument of a launcher."""

    name: str
    rule: Rule | None  # None for a constant or an option.
    default: str | None  # Written like a constant in a signature.


class Computed(NamedTuple):
    """A parameter or an option that C++ computes for each launch."""

    name: str
    rule: Rule | None
    node: int


class Plan(NamedTuple):
    """What a kernel's decorators do. Values are written like constants in a signature."""

    nodes: list[Node]  # See operations.py.
    computed: list[Computed]
    configs: list[dict[str, str]]
    # Every name that any config sets, with the value to use when a config does not set that name.
    defaults: dict[str, str]
    keys: dict[str, int]  # For each name in the tuning key, the index of its node.
    reset: list[str]
    restore: list[str]
    pruned: bool
    zeroed: list[list[str]]  # For each config, what its pre_hook zeroes before every launch.
    # The values, if the build knows them, of the card's facts that heuristics read.
    card: dict[str, str]

    @property
    def has_choice(self) -> bool:
        return self.pruned or len(self.configs) > 1

    @property
    def identity(self) -> str:
        """A hash that is equal for two architectures if one plan can serve both."""
        return hashlib.sha256(json.dumps(self._replace(card={})).encode()).hexdigest()


NO_PLAN = Plan([], [], [], {}, {}, [], [], pruned=False, zeroed=[], card={})


class Winner(NamedTuple):
    """A recorded tuning result."""

    card: str
    key: str
    config: dict[str, str]
    # If the pruner is known to keep the config: what its pre_hook then zeroes, and the NAME=VALUE
    # items, apart from the tuning key, that the pruner's answer depends on.
    zeroed: list[str]
    kept_if: str | None


def config_name(config: Mapping[str, str]) -> str:
    return join_items(named_items(config))


def config_suffix(config: Mapping[str, str], plan: Plan) -> str:
    """Return the config's part of a signature.

    Computed names are left out, because the signature lists them separately.
    """
    computed = {name for name, _, _ in plan.computed}
    return config_name({name: text for name, text in config.items() if name not in computed})


class Frozen(NamedTuple):
    """Code and every value that it reads, in a form that does not need the code's package."""

    identity: str  # A hash of the code and the values. It does not depend on where the files are.
    text: str  # Empty if some part cannot be stored in the program.
    obstacle: str  # Describes the part that cannot be stored.
    paths: list[str]  # `text` refers to a function's file by its index in this list.
    runs_python: bool  # Whether Python code or a standard module helps to compile the kernel.
    has_set: bool
    variables: list[str]  # The environment variables that `identity` covers.


class Closure(NamedTuple):
    """The input for compiling a kernel at run time, for one target."""

    kernel: Frozen
    pruner: Frozen | None
    # True if the import read facts of the card. A different card may then need a different closure.
    depends_on_target: bool
    # If the program may import the kernel: the hash of each file that the build's import read.
    files: dict[str, str]
    plan: str  # The identity of the plan, if the kernel has decorators.

    @property
    def needs_import(self) -> bool:
        parts = [self.kernel, *filter(None, [self.pruner])]
        return self.depends_on_target or not all(part.text for part in parts)

    def encode(self) -> str:
        return json.dumps(self)

    @classmethod
    def decode(cls, text: str) -> "Closure":
        kernel, pruner, *rest = json.loads(text)
        return cls(Frozen(*kernel), pruner and Frozen(*pruner), *rest)


@dataclass(frozen=True)
class Description:
    path: str
    line: int
    arguments: list[Argument]
    constants: dict[str, str]
    plan: Plan
    sources: dict[str, Source]
    entry_module: str
    import_mode: str
    notes: list[str]  # Lines for the build's output.
    inputs: dict[str, str]  # See inputs.py.
    triton: str  # The distribution and its version.
    triton_release: str  # The upstream release on which that distribution is based.
    closure: Closure
    whole: str  # For `record` and operators: the identity of the kernel with its decorators.
    compiler: str  # A hash of Triton's build, and the C++ compiler's version for the CPU.
    compiler_sources: str
    first_releases_key: str  # Used only to find the tuning results that the first release stored.
    has_enums: bool  # Whether the closure has members of an IntEnum that earlier closures lacked.

    def encode(self) -> bytes:
        return json.dumps(asdict(self)).encode()

    @classmethod
    def decode(cls, data: bytes) -> "Description":
        fields = json.loads(data)
        fields["arguments"] = [
            Argument(name, _rule(rule), default) for name, rule, default in fields["arguments"]
        ]
        plan = Plan(*fields["plan"])
        fields["plan"] = plan._replace(
            nodes=list(map(tuple, plan.nodes)),
            computed=[Computed(name, _rule(rule), n) for name, rule, n in plan.computed],
        )
        fields["closure"] = Closure.decode(json.dumps(fields["closure"]))
        fields["sources"] = decode_sources(fields["sources"])
        return cls(**fields)
