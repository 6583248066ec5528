"""Reads @triton.heuristics and @triton.autotune into what C++ needs to stand in for them."""

import copy
import inspect
from collections.abc import Callable
from typing import Any

from . import diagnostics, triton_api
from .failures import KernelError
from .heuristics.graph import ARGUMENT, TUNED, Graph, Symbol, UntranslatableError
from .heuristics.translate import Translator
from .interface import Interface
from .job import NO_PLAN, Computed, Plan
from .signature import Default, constant_text, fixed_text
from .triton_api import Tuner, Unwrapped

_WITHOUT_TUNING = "Add NO_AUTOTUNE, and give its constants in CONSTANTS or in the call."


def _config_texts(config: Any, interface: Interface) -> dict[str, str]:
    texts = {}
    for name, value in config.all_kwargs().items():
        text = fixed_text(triton_api.from_triton(value))
        if text is None:
            raise interface.error(
                f"has a config whose {name} is a {type(value).__name__}, which C++ cannot hold.\n"
                f"  {_WITHOUT_TUNING}"
            )
        texts[name] = text
    return texts


def _configs(tuner: Tuner, interface: Interface) -> list[dict[str, str]]:
    if tuner.hooks:
        raise interface.error(
            f"is tuned with a {tuner.hooks[0]}, which only a Python launch can honour.\n"
            f"  {_WITHOUT_TUNING}"
        )
    configs = [_config_texts(config, interface) for config in tuner.configs]
    return [config for i, config in enumerate(configs) if config not in configs[:i]]


def _translate(
    translator: Translator,
    name: str,
    heuristic: Any,
    known: dict[str, object],
    interface: Interface,
) -> Symbol:
    try:
        return translator.translate(heuristic, known)
    except UntranslatableError as error:
        code = getattr(heuristic, "__code__", None)
        path, line = error.place or (
            (code.co_filename, code.co_firstlineno) if code else interface.place
        )
        message = f"the heuristic for {name} cannot run in C++: it {error}."
        if str(error).startswith("raises") and diagnostics.probes_hardware(str(error)):
            message += f" {diagnostics.NO_CARD}"
        raise KernelError(
            diagnostics.at(path, line, message)
            + f"\n  Compute it yourself and pass it in the call: add FROM_CALLER {name}"
        ) from None


def read_plan(kernel: Unwrapped, interface: Interface) -> Plan:
    graph = Graph(triton_api.from_triton)
    translator = Translator(graph)
    fixed = interface.options | interface.constants
    known: dict[str, object] = {name: triton_api.to_triton(v) for name, v in fixed.items()}
    known |= {
        argument.name: graph.leaf(ARGUMENT, argument.name) for argument in interface.arguments
    }
    # A heuristic may read a parameter before a later layer sets it.
    known |= {
        name: interface.parameters[name].default
        for name in interface.derived
        if name in interface.parameters and interface.parameters[name].has_default
    }
    plan = NO_PLAN
    results: dict[str, Symbol] = {}
    for layer in kernel.layers:
        if not isinstance(layer, Tuner):
            for name in filter(interface.heuristics.__contains__, layer):
                known[name] = results[name] = _translate(
                    translator, name, layer[name], dict(known), interface
                )
        elif layer is interface.tuner:
            plan = _tuning(layer, interface)
            keys = [name for name in layer.keys if isinstance(known.get(name), Symbol)]
            plan = plan._replace(keys={name: graph.lift(known[name]).node for name in keys})
            for name in interface.tuned:
                known[name] = graph.leaf(TUNED, name)
                # The kernel takes it as it takes any number, so C++ must specialise it.
                if interface.derived[name].rule is not None:
                    results[name] = graph.leaf(TUNED, name)
    computed = [Computed(n, interface.derived[n].rule, results[n].node) for n in interface.computed]
    return plan._replace(nodes=graph.nodes, computed=computed)


def _tuning(tuner: Tuner, interface: Interface) -> Plan:
    configs = _configs(tuner, interface)
    passed = {argument.name for argument in interface.arguments if argument.rule is not None}
    for name in {*tuner.reset, *tuner.restore} - passed:
        raise interface.error(
            f"resets or restores {name} while it is tuned, and no call passes that as a pointer.\n"
            f"  {_WITHOUT_TUNING}"
        )
    unset = str(constant_text(Default.VALUE))
    return NO_PLAN._replace(
        configs=configs,
        defaults={name: interface.derived[name].default or unset for name in interface.tuned},
        reset=tuner.reset,
        restore=[name for name in tuner.restore if name not in tuner.reset],
        pruned=(tuner.early_prune or tuner.model) is not None,
    )


def _run_pruner(pruner: Callable[..., Any], *values: object, **named: object) -> Any:
    try:
        return pruner(*values, **named)
    except Exception as error:
        raise KernelError(
            f"{diagnostics.explain_exception(error)}\n  That is the kernel's pruner. It is given "
            f"numbers, and tensors that have only an address and a dtype.\n  {_WITHOUT_TUNING}"
        ) from None


def prune(interface: Interface, arguments: dict[str, object]) -> list[dict[str, str]]:
    """Give the configs that the kernel's pruners keep for a call."""
    tuner = interface.tuner
    if tuner is None:
        return []
    # A pruner may change them, and the next call must not see that.
    configs = [copy.copy(config) for config in tuner.configs]
    for config in configs:
        config.kwargs = dict(config.kwargs)
    if tuner.early_prune:
        # Pruners look for an argument in either place, as their Python callers pass it.
        taken = list(inspect.signature(tuner.early_prune).parameters)[:2]
        named = {name: value for name, value in arguments.items() if name not in taken}
        configs = list(_run_pruner(tuner.early_prune, configs, dict(arguments), **named) or [])
    top = tuner.top_k
    count = max(int(len(configs) * top) if isinstance(top, float) and top <= 1 else int(top), 1)
    if (model := tuner.model) and len(configs) > count:
        configs.sort(key=lambda config: _run_pruner(model, **arguments | config.all_kwargs()))
        del configs[count:]
    kept = [_config_texts(config, interface) for config in configs]
    listed = _configs(tuner, interface)
    if not kept or any(config not in listed for config in kept):
        problem = "makes a config that is not in its list" if kept else "keeps no config"
        raise interface.error(f"has a pruner that {problem}, for this call.\n  {_WITHOUT_TUNING}")
    # As the list spells them: a pruner may have rebuilt one in another order.
    return [listed[listed.index(config)] for config in kept]
