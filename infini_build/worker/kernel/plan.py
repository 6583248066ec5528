"""Reads @triton.heuristics and @triton.autotune into a plan, so that C++ can do their work."""

import re

from ...model.description import NO_PLAN, Computed, Plan, config_name
from ...model.failures import KernelError, UntranslatedError
from ...model.operations import ARGUMENT, LAUNCH_FACTS, TUNED
from ...model.signature import Default, constant_text, scalar_text
from ...platforms.common.card import Card
from ..hooks.blocks import hook_key
from ..hooks.paths import HookInputs, watch
from ..hooks.spies import Effects, RefusedError
from ..importing.modules.failures import NO_CARD, at, explain_exception, probes_hardware
from ..symbolic.graph import Graph, Symbol, UntranslatableError
from ..symbolic.translate import Translator
from ..triton.decorators import Autotune, Config, DecoratedKernel, Heuristics, Hook, Pruner
from ..triton.values import LANGUAGE, to_triton
from .object_names import ObjectNames
from .parameters import LauncherParameters

_WITHOUT_TUNING = "Add NO_AUTOTUNE, and give the tuned constants in CONSTANTS or in the C++ call."


def _config_texts(config: Config, objects: ObjectNames) -> dict[str, str]:
    return {name: str(constant_text(objects.to_constant(value))) for name, value in config.items()}


def _distinct(configs: list[Config], objects: ObjectNames) -> list[dict[str, str]]:
    texts = [_config_texts(config, objects) for config in configs]
    return [config for i, config in enumerate(texts) if config not in texts[:i]]


def _translate(
    translator: Translator,
    name: str,
    heuristic: object,
    known: dict[str, object],
    parameters: LauncherParameters,
) -> Symbol:
    try:
        return translator.translate(heuristic, known)
    except UntranslatableError as error:
        path, line = error.place or parameters.place
        message = f"the heuristic for {name} cannot run in C++: it {error}."
        if str(error).startswith("raises") and probes_hardware(str(error)):
            message += f" {NO_CARD}"
        raise UntranslatedError(
            f"{name}\n{at(path, line, message)}\n"
            f"  To compute the value yourself and pass it in the C++ call, add FROM_CALLER {name}"
        ) from None


def read_plan(kernel: DecoratedKernel, parameters: LauncherParameters, card: Card) -> Plan:
    graph = Graph(parameters.objects.to_constant)
    translator = Translator(graph, LANGUAGE, card)
    fixed = parameters.options | parameters.constants
    known: dict[str, object] = {name: to_triton(v) for name, v in fixed.items()}
    known |= {
        argument.name: graph.leaf(ARGUMENT, argument.name) for argument in parameters.arguments
    }
    for name, rule, _ in parameters.arguments:
        # An argument may be a tuple if the kernel indexes it, reads its length or loops over it.
        if rule and not re.search(rf"\b{name}\[|(len\(|\bin ){name}\b", kernel.function.text):
            graph.mark_tensor(graph.leaf(ARGUMENT, name))
    # A heuristic may read a parameter before an inner decorator sets it.
    known |= {
        name: parameters.by_name[name].default
        for name in parameters.derived
        if name in parameters.by_name and parameters.by_name[name].has_default
    }
    # Read the configs first, so that their objects get the same names as in a pruner.
    plan = _tuning(parameters.tuner, parameters) if parameters.tuner else NO_PLAN
    results: dict[str, Symbol] = {}
    for layer in kernel.layers:
        if isinstance(layer, Heuristics):
            for name in filter(parameters.heuristics.__contains__, layer.functions):
                known[name] = results[name] = _translate(
                    translator, name, layer.functions[name], dict(known), parameters
                )
        elif layer is parameters.tuner:
            keys = [name for name in layer.keys if isinstance(known.get(name), Symbol)]
            plan = plan._replace(keys={name: graph.lift(known[name]).node for name in keys})
            for name in parameters.tuned:
                known[name] = graph.leaf(TUNED, name)
                if any(graph.is_object(config.get(name)) for config in layer.configs):
                    graph.mark_object(graph.leaf(TUNED, name))
                # This parameter is not a constexpr, so C++ must specialise it like any number.
                if parameters.derived[name].rule is not None:
                    results[name] = graph.leaf(TUNED, name)
    computed = [
        Computed(n, parameters.derived[n].rule, results[n].node) for n in parameters.computed
    ]
    facts = {n: str(scalar_text(card.given[f])) for n, f in LAUNCH_FACTS.items() if f in card.given}
    return plan._replace(nodes=graph.nodes, computed=computed, card=facts)


def _hook_error(kind: str, doing: object, parameters: LauncherParameters) -> KernelError:
    return parameters.error(
        f"is tuned with {kind} that {doing}. In C++, a hook can only zero, save or restore a "
        "buffer, or set the block shape of a tensor descriptor.\n"
        f"  {_WITHOUT_TUNING}"
    )


def _watch_all(
    kind: str, hooks: list[Hook | None], configs: list[Config], parameters: LauncherParameters
) -> list[Effects]:
    """`hooks` has one item for each config: its hook, or None."""
    fixed = {name: to_triton(v) for name, v in (parameters.options | parameters.constants).items()}
    names = list(parameters.by_name)
    tensors = {argument.name for argument in parameters.arguments if argument.rule is not None}
    try:
        found = [
            watch(hook, HookInputs(names, tensors, fixed | config)) if hook else Effects()
            for hook, config in zip(hooks, configs, strict=True)
        ]
        # The hook probably changes something that we cannot see, such as a global tensor.
        if any(hooks) and not any(found):
            raise RefusedError("changes none of the kernel's arguments")
    except RefusedError as error:
        raise _hook_error(kind, error, parameters) from None
    return found


def _config_hooks(tuner: Autotune, parameters: LauncherParameters) -> dict[str, list[str]]:
    """Return the buffers that each config zeroes, keyed by the config's name.

    Also store the hooks that set block shapes.
    """
    kind = "a config's pre_hook"
    found = _watch_all(kind, tuner.config_hooks, tuner.configs, parameters)
    zeroed: dict[str, list[str]] = {}
    for config, hook, effects in zip(tuner.configs, tuner.config_hooks, found, strict=True):
        if effects.restored:
            raise _hook_error(kind, f"restores {min(effects.restored)} in every launch", parameters)
        texts = _config_texts(config, parameters.objects)
        zeroed.setdefault(config_name(texts), sorted(effects.zeroed))
        if effects.blocks:
            suffix = {name: text for name, text in texts.items() if name not in parameters.computed}
            parameters.block_hooks.setdefault(hook_key(suffix), hook)
    return zeroed


def _upkeep(tuner: Autotune, parameters: LauncherParameters) -> tuple[list[str], list[str]]:
    """Return the buffers that autotuning resets, and the buffers that it restores.

    With one config, nothing is timed, so the tuner's hooks are not examined.
    """
    if tuner.trial is None or len(tuner.configs) == 1:
        return tuner.reset, tuner.restore
    kind = "a pre_hook or post_hook"
    found = _watch_all(kind, [tuner.trial] * len(tuner.configs), tuner.configs, parameters)
    if any(effects.blocks for effects in found):
        raise _hook_error(
            kind, "sets a block shape only for the launches that autotuning times", parameters
        )
    return (
        sorted({name for effects in found for name in effects.zeroed}),
        sorted({name for effects in found for name in effects.restored}),
    )


def _tuning(tuner: Autotune, parameters: LauncherParameters) -> Plan:
    if tuner.overrides_ir:
        raise parameters.error(
            "is tuned with a config's ir_override, which works only in a Python launch.\n"
            f"  {_WITHOUT_TUNING}"
        )
    configs = _distinct(tuner.configs, parameters.objects)
    zeroed = _config_hooks(tuner, parameters)
    reset, restore = _upkeep(tuner, parameters)
    passed = {argument.name for argument in parameters.arguments if argument.rule is not None}
    for name in {*reset, *restore} - passed:
        raise parameters.error(
            f"resets or restores {name} during autotuning, but {name} is not a pointer argument of "
            "the launcher.\n"
            f"  {_WITHOUT_TUNING}"
        )
    unset = str(scalar_text(Default.VALUE))
    return NO_PLAN._replace(
        configs=configs,
        defaults={name: parameters.derived[name].default or unset for name in parameters.tuned},
        reset=reset,
        restore=[name for name in restore if name not in reset],
        zeroed=[zeroed[config_name(config)] for config in configs],
        pruned=tuner.pruner is not None,
    )


def prune(
    pruner: Pruner, parameters: LauncherParameters, arguments: dict[str, object]
) -> list[dict[str, str]]:
    """Return the configs that the kernel's pruners keep for a call."""
    try:
        configs = pruner.prune(arguments)
    except Exception as error:
        raise KernelError(
            f"{explain_exception(error)}\n"
            "  This error comes from the kernel's pruner (prune_configs_by). The pruner receives "
            "numbers, and tensors that have only an address and a dtype.\n"
            f"  {_WITHOUT_TUNING}"
        ) from None
    # The pruner has its own copy of each object. Naming them in the same order gives the same
    # names.
    objects = ObjectNames({})
    listed = _distinct(pruner.configs, objects)
    kept = [_config_texts(config, objects) for config in configs]
    if not kept or any(config not in listed for config in kept):
        problem = "returns a config that is not in the kernel's list" if kept else "keeps no config"
        raise parameters.error(
            f"has a pruner (prune_configs_by) that {problem} for this call.\n  {_WITHOUT_TUNING}"
        )
    # Return the list's own configs, because a pruner may have reordered a config's items.
    return [listed[listed.index(config)] for config in kept]
