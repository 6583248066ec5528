"""Reads @triton.heuristics and @triton.autotune into a plan, so that C++ can do their work."""

import re
from dataclasses import replace

from ...model.description import NO_PLAN, Computed, Plan
from ...model.dtypes import TYPES
from ...model.failures import UntranslatedError
from ...model.operations import ARGUMENT, CONSTANT, LAUNCH_FACTS, TUNED
from ...model.signature import Default, constant_text, scalar_text
from ...platforms.common.card import Card
from ..closure.freezing import survey
from ..hooks.blocks import hook_key
from ..importing.lean.placeholders import Placeholder
from ..importing.modules.failures import NO_CARD, at, probes_hardware
from ..symbolic.changing_inputs import noting_changing_inputs
from ..symbolic.graph import Graph, PassedArguments, Symbol, UntranslatableError, has_enum
from ..symbolic.translate import Translator
from ..triton.decorators import Autotune, DecoratedKernel, Heuristics
from ..triton.functions import field_names
from ..triton.values import LANGUAGE, to_triton
from .hook_effects import config_effects, upkeep, without_decorators
from .parameters import LauncherParameters


def _translate(
    translator: Translator,
    name: str,
    heuristic: object,
    arguments: PassedArguments,
    parameters: LauncherParameters,
) -> Symbol:
    changing: list[str] = []
    try:
        with noting_changing_inputs(parameters.environment, changing):
            result = translator.translate(heuristic, arguments)
        if changing:
            fix = ", or give the variable a value in ENVIRONMENT" * ("variable" in changing[0])
            raise UntranslatableError(f"reads {changing[0]} at each launch. Read that once{fix}")
        # The first call may have filled a cache. The second call must find nothing more to do.
        state = survey(heuristic, Placeholder).state
        again = translator.translate(heuristic, arguments)
        if again.node != result.node or survey(heuristic, Placeholder).state != state:
            raise UntranslatableError("changes something that it reads at the next launch")
        mixed = result.is_computed and any(
            has_enum(value) and constant_text(value) for value in result.choices
        )
        if mixed or not parameters.objects.keep_enums(name, result.choices):
            raise UntranslatableError("returns members of an enum, and values that may equal them")
    except UntranslatableError as error:
        path, line = error.place or parameters.place
        message = f"the heuristic for {name} cannot run in C++: it {error}."
        if str(error).startswith("raises") and probes_hardware(str(error)):
            message += f" {NO_CARD}"
        raise UntranslatedError(
            f"{name}\n{at(path, line, message)}\n"
            f"  To compute the value yourself and pass it in the C++ call, add FROM_CALLER {name}"
        ) from None
    return result


def read_plan(kernel: DecoratedKernel, parameters: LauncherParameters, card: Card) -> Plan:
    graph = Graph(parameters.objects.to_constant)
    translator = Translator(graph, LANGUAGE, card)
    fixed = parameters.options | parameters.constants
    known: dict[str, object] = {name: to_triton(v) for name, v in fixed.items()}
    given: dict[str, Symbol] = {}
    for name, rule, default in parameters.arguments:
        kind = parameters.by_name[name].named_tuple if rule else None
        leaf = replace(graph.leaf(ARGUMENT, name), fields=field_names(kind))
        known[name] = leaf
        if default:
            given[name] = graph.apply("given", leaf)
        # An argument may be a tuple if the kernel indexes, measures, unpacks or loops over it.
        as_tuple = rf"\b{name}\[|(len\(|\bin ){name}\b|, \w+\)? = {name}\n"
        if rule and not kind and not re.search(as_tuple, kernel.function.text):
            graph.mark_tensor(leaf)
    # Read the configs first, because recordings have the names of their objects.
    plan = _tuning(parameters.tuner, parameters) if parameters.tuner else NO_PLAN
    results: dict[str, Symbol] = {}
    for layer in kernel.layers:
        if isinstance(layer, Heuristics):
            for name in filter(parameters.heuristics.__contains__, layer.functions):
                arguments = PassedArguments(known, given)
                known[name] = results[name] = _translate(
                    translator, name, layer.functions[name], arguments, parameters
                )
                given.pop(name, None)
        elif layer is parameters.tuner:
            keys = [name for name in layer.keys if isinstance(known.get(name), Symbol)]
            plan = plan._replace(keys={name: graph.lift(known[name]).node for name in keys})
            for name in parameters.tuned:
                choices = tuple(config[name] for config in layer.configs if name in config)
                leaf = Symbol(graph.leaf(TUNED, name).node, choices, is_computed=False)
                known[name] = leaf
                if layer.pruner or any(name not in config for config in layer.configs):
                    given[name] = graph.apply("given", leaf)
                # This parameter is not a constexpr, so C++ must specialise it like any number.
                if parameters.derived[name].rule is not None:
                    results[name] = leaf
    computed = [
        Computed(n, parameters.derived[n].rule, results[n].node) for n in parameters.computed
    ]
    facts = {n: str(scalar_text(card.given[f])) for n, f in LAUNCH_FACTS.items() if f in card.given}
    return plan._replace(nodes=graph.nodes, computed=computed, card=facts)


def plan_notes(plan: Plan) -> list[str]:
    """Return lines for the build's output."""
    notes = []
    nodes: list[tuple[object, ...]] = plan.nodes
    for kind, *operands in nodes:
        sides = [nodes[i] for i in operands if isinstance(i, int) and kind in {"equal", "is"}]
        for side in sides:
            if side[0] == CONSTANT and side[1] in TYPES and any(s[0] == "dtype" for s in sides):
                notes.append(
                    f"a heuristic compares a tensor's dtype with Triton's {side[1]}. They are "
                    "never equal, because a tensor has one of PyTorch's dtypes."
                )
    return notes


def _tuning(tuner: Autotune, parameters: LauncherParameters) -> Plan:
    if tuner.overrides_ir:
        raise parameters.error(
            "is tuned with a config's ir_override, which works only in a Python launch.\n"
            f"  {without_decorators(parameters)}"
        )
    for name in parameters.tuned:
        if not parameters.objects.keep_enums(name, [each.get(name) for each in tuner.configs]):
            raise parameters.error(
                f"has configs in which {name} is a member of an enum, and an equal value of "
                "another type.\n  Use one type in all the configs."
            )
    configs: list[dict[str, str]] = []
    zeroed = []
    for config, hook in zip(tuner.configs, tuner.config_hooks, strict=True):
        if not tuner.pruner:
            parameters.check_config(config)
        texts, effects = parameters.objects.texts(config), config_effects(hook, config, parameters)
        if texts not in configs:
            configs.append(texts)
            zeroed.append(sorted(effects.zeroed))
        if effects.blocks:
            suffix = {name: text for name, text in texts.items() if name not in parameters.computed}
            parameters.block_hooks.setdefault(hook_key(suffix), hook)
    reset, restore = upkeep(tuner, parameters)
    passed = {argument.name for argument in parameters.arguments if argument.rule is not None}
    for name in {*reset, *restore} - passed:
        raise parameters.error(
            f"resets or restores {name} during autotuning, but {name} is not a pointer argument of "
            "the launcher.\n"
            f"  {without_decorators(parameters)}"
        )
    unset = str(scalar_text(Default.VALUE))
    return NO_PLAN._replace(
        configs=configs,
        defaults={name: parameters.derived[name].default or unset for name in parameters.tuned},
        reset=reset,
        restore=[name for name in restore if name not in reset],
        zeroed=zeroed,
        pruned=tuner.pruner is not None,
    )
