"""The layout of a call, which the generated header and source share for all architectures."""

from collections.abc import Iterable
from dataclasses import dataclass

from infini_build.errors import BuildError
from infini_build.model.description import NO_PLAN, Argument, Description, Plan
from infini_build.model.operations import ARGUMENT, CARD, TUNED, needed_nodes


@dataclass(frozen=True)
class CallLayout:
    arguments: list[Argument]
    constants: dict[str, str]
    computed: list[Argument]
    late: set[str]  # The names that heuristics compute from a config.
    keys: list[str]
    tuned: list[str]
    card_facts: list[str]  # The facts about the card that heuristics read.
    inputs: list[str]  # The arguments that a launch passes unchanged to heuristics and the pruner.
    read: set[str]  # The arguments that heuristics read.
    reset: list[str]  # The arguments that autotuning sets to zero.
    restore: list[str]  # The arguments that autotuning restores.
    decorated: bool

    @property
    def constant_count(self) -> int:
        """The number of constants that a call passes."""
        return sum(argument.rule is None for argument in self.arguments)

    def slot(self, name: str) -> int:
        return [argument.name for argument in self.arguments].index(name)

    @property
    def derived(self) -> list[str]:
        """The names that a heuristic or a config sets."""
        return list(dict.fromkeys([*(argument.name for argument in self.computed), *self.tuned]))


def _leaves(plan: Plan, kind: str, results: Iterable[int]) -> set[str]:
    nodes = (plan.nodes[number] for number in needed_nodes(plan.nodes, results))
    return {node[1] for node in nodes if node[0] == kind}


def _shared_part(description: Description) -> object:
    plan = description.plan
    computed = [(name, rule) for name, rule, _ in plan.computed]
    return description.arguments, computed, list(plan.keys), plan.reset, plan.restore


def lay_out(kernel: str, descriptions: list[Description]) -> CallLayout:
    first = descriptions[0]
    if any(_shared_part(other) != _shared_part(first) for other in descriptions):
        raise BuildError(
            f"{first.path}:{first.line}: {kernel} has different parameters or tuning keys for "
            "different architectures.\n"
            "  Use the same parameters and tuning keys for all architectures, or build each "
            "architecture in its own build directory."
        )
    plans = [description.plan for description in descriptions]
    # As in Triton, a kernel with only one config uses that config without autotuning.
    tuning = first.plan if any(plan.has_choice for plan in plans) else NO_PLAN
    read: set[str] = set()
    late: set[str] = set()
    whole = {a.name for a in first.arguments if any(plan.pruned for plan in plans)}
    card_facts: set[str] = set()
    for plan in plans:
        card_facts |= _leaves(plan, CARD, (computed.node for computed in plan.computed))
        read |= _leaves(plan, ARGUMENT, (computed.node for computed in plan.computed))
        late |= {name for name, _, node in plan.computed if _leaves(plan, TUNED, [node])}
        whole |= _leaves(plan, ARGUMENT, (plan.keys[name] for name in tuning.keys))
    return CallLayout(
        arguments=first.arguments,
        constants=first.constants,
        computed=[Argument(name, rule, None) for name, rule, _ in first.plan.computed],
        late=late,
        keys=list(tuning.keys),
        tuned=list(dict.fromkeys(name for plan in plans for name in plan.defaults)),
        card_facts=sorted(card_facts),
        inputs=[a.name for a in first.arguments if a.name in read | whole],
        read=read,
        reset=tuning.reset,
        restore=tuning.restore,
        decorated=any(plan.computed or plan.configs for plan in plans),
    )
