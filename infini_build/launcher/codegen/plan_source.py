"""Writes a kernel's heuristics and configs as C++."""

from collections.abc import Iterable
from typing import NamedTuple

from infini_build.launcher.codegen import cpp
from infini_build.launcher.codegen.call_layout import CallLayout
from infini_build.model.description import Plan, Winner, config_name, config_suffix
from infini_build.model.operations import (
    ARGUMENT,
    CARD,
    CONSTANT,
    FAIL,
    LAUNCH_FACTS,
    TUNED,
    Node,
    cpp_name,
    needed_nodes,
)
from infini_build.model.signature import parse_constant

_COMPUTE = """\
std::uint64_t* {name}(const Request& request,
    [[maybe_unused]] const Value* tuned, std::uint64_t* key) {{
{body}
}}"""

_TUNED = """\
const Value* {name}(std::size_t config) {{
  static const Value kValues[][{width}] = {{
{rows}  }};
  return kValues[config];
}}"""


class TuningDigests(NamedTuple):
    """See Decorators in native/include/infini/jit/detail/plan.h."""

    current: str
    first_releases: str
    is_new: bool


class TargetPlan(NamedTuple):
    plan: Plan
    winners: list[Winner]
    answers: dict[str, str]  # See PrunerAnswers.
    pruner_digest: str
    depends_on_target: bool


def _value(text: str) -> str:
    return cpp.value(parse_constant(text))


def _statement(number: int, node: Node, layout: CallLayout) -> str:
    kind, first, *_ = node
    operands = ", ".join(f"v{operand}" for operand in node[1:])
    storage = ""
    if kind == ARGUMENT:
        value = f"Read(request.inputs[{layout.inputs.index(first)}])"
    elif kind == TUNED:
        value = f"tuned[{layout.tuned.index(first)}]"
    elif kind == CARD:
        place = len(layout.computed) + len(layout.keys) + layout.card_facts.index(first)
        value = f"request.computed[{place}]"
    elif kind == CONSTANT:
        # A string or a tuple is static, so that it is looked up only once.
        value, storage = _value(first), "static " * first.startswith(("'", "("))
    elif kind == FAIL:
        value = f"Fail({cpp.string(first)})"
    elif kind == "select":
        value = f"Select({operands})"
    else:
        value = f"Apply<Op::{cpp_name(kind)}>({operands})"
    remark = f"  {cpp.comment([first])}" if kind in {ARGUMENT, TUNED, CARD, CONSTANT} else ""
    return f"{storage}const Value v{number} = {value};{remark}"


def _compute(plan: Plan, layout: CallLayout, *, late: bool) -> str:
    results = []
    for index, (name, rule, node) in enumerate(plan.computed):
        if (name in layout.late) != late:
            continue
        call = f"Constant(/*index=*/{index}, v{node})"
        if rule:
            slot, facts = len(layout.arguments) + index, cpp.rule(rule, scope="")
            call = f"Argument(/*index=*/{index}, v{node}, /*slot=*/{slot}, Rule{facts})"
        results.append((node, f"{call};  {cpp.comment([name])}"))
    for index, name in enumerate([] if late else layout.keys, len(plan.computed)):
        node = plan.keys[name]
        results.append((node, f"Key(/*index=*/{index}, v{node});  {cpp.comment([name])}"))
    needed = needed_nodes(plan.nodes, (node for node, _ in results))
    lines = [_statement(number, plan.nodes[number], layout) for number in needed]
    lines.append(f"Results<{len(results)}> results(request, key);")
    lines += [f"results.{call}" for _, call in results]
    return "\n".join(f"  {line}" for line in [*lines, "return results.End();"])


def _tuned(plan: Plan, layout: CallLayout) -> str:
    def value(config: dict[str, str], name: str) -> str:
        if name in config:
            return _value(config[name])
        return f"AsOmitted({_value(plan.defaults.get(name, 'default'))})"

    return "".join(
        "      {}\n      {{{}}},\n".format(
            cpp.comment([config_name(config) or "The defaults."]),
            ", ".join(value(config, name) for name in layout.tuned),
        )
        for config in [*plan.configs, {}]
    )


def _slots(unit: cpp.Unit, layout: CallLayout, names: Iterable[str], table: str) -> str:
    return unit.table("std::size_t", [str(layout.slot(name)) for name in names], table)


def _configs(unit: cpp.Unit, layout: CallLayout, plan: Plan, number: int) -> list[str]:
    zeroed = {
        names: _slots(unit, layout, names, f"kZeroed{number}_{index}")
        for index, names in enumerate(dict.fromkeys(map(tuple, plan.zeroed)))
    }
    rows = (
        cpp.named(
            name=cpp.string(config_name(config)),
            suffix=cpp.string(config_suffix(config, plan)),
            zeroed=zeroed[tuple(names)],
        )
        for config, names in zip(plan.configs, plan.zeroed, strict=True)
    )
    return list(map(cpp.braces, rows))


def _winner(winner: Winner) -> str:
    members = cpp.named(
        card=cpp.string(winner.card),
        key=cpp.string(winner.key),
        config=cpp.string("\t".join([config_name(winner.config), *winner.zeroed])),
        kept_if="nullptr" if winner.kept_if is None else cpp.string(winner.kept_if),
    )
    return cpp.braces(members)


def _input(name: str, layout: CallLayout) -> str:
    return cpp.braces(cpp.named(argument=layout.slot(name), read=name in layout.read))


def render_decorators(
    unit: cpp.Unit,
    layout: CallLayout,
    plans: dict[str, TargetPlan],
    digests: TuningDigests,
) -> str:
    """Add the definitions to `unit`, and return the address of the Decorators."""
    functions: dict[tuple[str, str], str] = {}

    def function(kind: str, template: str, **parts: object) -> str:
        identity = (template, str(parts))
        if identity not in functions:
            functions[identity] = f"{kind}{len(functions)}"
            unit.add("static " + template.format(name=functions[identity], **parts))
        return functions[identity]

    rows = []
    early_functions = set()
    for number, (target, (plan, winners, answers, pruner, _)) in enumerate(plans.items()):
        early = function("ComputeEarly", _COMPUTE, body=_compute(plan, layout, late=False))
        early_functions.add(early)
        members = cpp.named(
            target=cpp.string(target),
            early=early,
            late=function("ComputeLate", _COMPUTE, body=_compute(plan, layout, late=True))
            if layout.late
            else "nullptr",
            tuned=function(
                "ConfigValues", _TUNED, width=max(len(layout.tuned), 1), rows=_tuned(plan, layout)
            )
            if plan.configs
            else "nullptr",
            configs=unit.table("Config", _configs(unit, layout, plan, number), f"kConfigs{number}"),
            winners=unit.table("Winner", list(map(_winner, winners)), f"kWinners{number}"),
            answers=unit.table(
                "PrunerAnswer",
                [cpp.braces(list(map(cpp.string, pair))) for pair in answers.items()],
                f"kAnswers{number}",
            ),
            pruner=cpp.string(pruner) if pruner else "nullptr",
        )
        rows.append(cpp.braces(members))
    members = cpp.named(
        plans=unit.table("Plan", rows),
        uniform=len(early_functions) == 1 and not layout.card_facts,
        depends_on_target=any(each.depends_on_target for each in plans.values()),
        card_facts=unit.table(
            "CardFact", [f"CardFact::{cpp_name(LAUNCH_FACTS[name])}" for name in layout.card_facts]
        ),
        inputs=unit.table("Input", [_input(name, layout) for name in layout.inputs]),
        tuned=unit.table("const char*", list(map(cpp.string, layout.tuned)), "kTunedNames"),
        reset=_slots(unit, layout, layout.reset, "kReset"),
        restore=_slots(unit, layout, layout.restore, "kRestore"),
        hooked=any(plan.pruned or any(plan.zeroed) for plan, *_ in plans.values()),
        digest=cpp.string(digests.current),
        first_releases_digest=cpp.string(digests.first_releases),
        has_new_digest=digests.is_new,
    )
    return "&" + unit.record("Decorators", members)
