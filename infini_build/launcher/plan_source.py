"""Writes a kernel's heuristics and configs as C++."""

from infini_build.launcher import cpp
from infini_build.launcher.layout import Layout, needed_nodes
from infini_build.launcher.selection import Winner, config_name, config_suffix
from infini_build.worker.heuristics.graph import ARGUMENT, CONSTANT, FAIL, TUNED, Node
from infini_build.worker.job import Plan
from infini_build.worker.signature import Default, parse_constant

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


def _value(text: str) -> str:
    value = parse_constant(text)
    return cpp.value(Default.VALUE if isinstance(value, tuple) else value)


def _statement(number: int, node: Node, layout: Layout) -> str:
    kind, first, *_ = node
    operands = ", ".join(f"v{operand}" for operand in node[1:])
    storage = ""
    if kind == ARGUMENT:
        value = f"Read(request.inputs[{layout.inputs.index(first)}])"
    elif kind == TUNED:
        value = f"tuned[{layout.tuned.index(first)}]"
    elif kind == CONSTANT:
        # A string is looked up once.
        value, storage = _value(first), "static " * first.startswith("'")
    elif kind == FAIL:
        value = f"Fail({cpp.string(first)})"
    elif kind == "select":
        value = f"Select({operands})"
    else:
        value = f"Apply<Op::k{kind.title().replace('_', '')}>({operands})"
    return f"{storage}const Value v{number} = {value};"


def _compute(plan: Plan, layout: Layout, *, late: bool) -> str:
    results = []
    for index, (name, rule, node) in enumerate(plan.computed):
        if (name in layout.late) == late:
            slot = len(layout.arguments) + index
            form = f"Argument({{}}, {slot}, Rule{{}})" if rule else "Constant({})"
            results.append((node, form.format(f"{index}, v{node}", rule and cpp.rule(rule))))
    for index, name in enumerate([] if late else layout.keys, len(plan.computed)):
        results.append((plan.keys[name], f"Key({index}, v{plan.keys[name]})"))
    needed = needed_nodes(plan.nodes, (node for node, _ in results))
    lines = [_statement(number, plan.nodes[number], layout) for number in needed]
    lines.append(f"Results<{len(results)}> results(request, key);")
    lines += [f"results.{call};" for _, call in results]
    return "\n".join(f"  {line}" for line in [*lines, "return results.End();"])


def _tuned(plan: Plan, layout: Layout) -> str:
    return "".join(
        "      {{{}}},\n".format(
            ", ".join(_value((plan.defaults | config).get(n, "default")) for n in layout.tuned)
        )
        for config in plan.configs
    )


def render_decorators(
    unit: cpp.Unit, layout: Layout, plans: dict[str, tuple[Plan, list[Winner]]], digest: str
) -> str:
    """Add the definitions to `unit`, and give the address of the Decorators."""
    functions: dict[tuple[str, str], str] = {}

    def function(kind: str, template: str, **parts: object) -> str:
        identity = (template, str(parts))
        if identity not in functions:
            functions[identity] = unit.name(f"{kind}{len(functions)}")
            unit.add("static " + template.format(name=functions[identity], **parts))
        return functions[identity]

    rows = []
    for number, (target, (plan, winners)) in enumerate(plans.items()):
        won = {winner.config for winner in winners}
        configs = [
            f"{{{cpp.string(config_name(config))}, {cpp.string(config_suffix(config, plan))}, "
            f"{str(index in won).lower()}}}"
            for index, config in enumerate(plan.configs)
        ]
        results = [f"{{{cpp.string(card)}, {cpp.string(key)}, {i}}}" for card, key, i in winners]
        members = [
            cpp.string(target),
            function("early", _COMPUTE, body=_compute(plan, layout, late=False)),
            function("late", _COMPUTE, body=_compute(plan, layout, late=True))
            if layout.late
            else "nullptr",
            function("tuned", _TUNED, width=len(layout.tuned), rows=_tuned(plan, layout))
            if configs
            else "nullptr",
            unit.table("Config", f"configs{number}", configs),
            unit.table("Winner", f"winners{number}", results),
        ]
        rows.append(members)

    names = [argument.name for argument in layout.arguments]
    upkeep = dict.fromkeys(layout.restore, "kRestore") | dict.fromkeys(layout.reset, "kReset")
    inputs = [
        f"{{{names.index(name)}, {str(name in layout.read).lower()}, "
        f"Upkeep::{upkeep.get(name, 'kNothing')}}}"
        for name in layout.inputs
    ]
    members = [
        unit.table("Plan", "plans", [f"{{{', '.join(row)}}}" for row in rows]),
        str(len({row[1] for row in rows}) == 1).lower(),
        unit.table("Input", "inputs", inputs),
        str(layout.pruned).lower(),
        cpp.string(digest),
    ]
    return unit.record("Decorators", "decorators", members)
