"""Turns a tuner's hooks into the work that a launcher does, or refuses them."""

import contextlib

from ...model.failures import KernelError
from ..closure.freezing import survey
from ..hooks.limits import seeing_all_work
from ..hooks.paths import HookInputs, watch
from ..hooks.spies import Effects, RefusedError
from ..triton.decorators import Autotune, Config, DecoratedKernel, Hook
from ..triton.values import to_triton
from .parameters import LauncherParameters

_CONFIG_HOOK = "a config's pre_hook"


def without_decorators(parameters: LauncherParameters) -> str:
    return (
        f"Write KERNEL {parameters.bare_name}, which has no decorator, and do that work in C++. "
        "Give the tuned constants in CONSTANTS, in CONFIGS or in the C++ call."
    )


def hook_error(
    doing: object, parameters: LauncherParameters, kind: str = _CONFIG_HOOK
) -> KernelError:
    return parameters.error(
        f"is tuned with {kind} that {doing}. In C++, a hook can only zero, save or restore a "
        "buffer, or set the block shape of a tensor descriptor.\n"
        f"  {without_decorators(parameters)}"
    )


def _watch(hook: Hook, config: Config, parameters: LauncherParameters) -> Effects:
    fixed = {name: to_triton(v) for name, v in (parameters.options | parameters.constants).items()}
    arguments = parameters.arguments
    names = [name for name in parameters.by_name if name not in parameters.tuned]
    inputs = HookInputs(
        names=[*names, *(a.name for a in arguments), *parameters.heuristics],
        tensors={a.name for a in arguments if a.rule is not None},
        optional={a.name for a in arguments if a.default} | {*parameters.heuristics},
        known=fixed | config,
    )
    return watch(hook, inputs)


def config_effects(hook: Hook | None, config: Config, parameters: LauncherParameters) -> Effects:
    """Return what a config's pre_hook does before every launch."""
    if hook is None:
        return Effects()
    try:
        with seeing_all_work(hook):
            effects = _watch(hook, config, parameters)
    except RefusedError as error:
        raise hook_error(error, parameters) from None
    if effects.restored:
        raise hook_error(f"restores {min(effects.restored)} in every launch", parameters)
    return effects


def upkeep(tuner: Autotune, parameters: LauncherParameters) -> tuple[list[str], list[str]]:
    """Return the buffers that the tuner's own hooks reset, and the buffers that they restore.

    With one config, nothing is timed, so these hooks never run.
    """
    if tuner.trial is None or tuner.last_reset is None or len(tuner.configs) == 1:
        return tuner.reset, tuner.restore
    try:
        found = [_watch(tuner.trial, config, parameters) for config in tuner.configs]
        found.append(last := _watch(tuner.last_reset, tuner.configs[0], parameters))
        # The hook probably changes something that we cannot see, such as a global tensor.
        if not any(found):
            raise RefusedError("changes none of the kernel's arguments")
        if any(effects.blocks for effects in found):
            raise RefusedError("sets a block shape only for the launches that autotuning times")
    except RefusedError as error:
        raise hook_error(error, parameters, "a pre_hook or post_hook") from None
    touched = {name for effects in found for name in effects.zeroed | effects.restored}
    return sorted(last.zeroed), sorted(touched)


def check_dropped_tuner(kernel: DecoratedKernel, parameters: LauncherParameters) -> None:
    """NO_AUTOTUNE drops the hooks too. That is safe only if they just set block shapes."""

    def is_safe(hook: Hook | None, config: Config) -> bool:
        with contextlib.suppress(KernelError):
            return not config_effects(hook, config, parameters).zeroed
        return False

    for tuner in (layer for layer in kernel.layers if isinstance(layer, Autotune)):
        may_add_hook = tuner.pruner and "pre_hook" in survey(tuner.pruner.early).state
        if may_add_hook or not all(map(is_safe, tuner.config_hooks, tuner.configs)):
            raise parameters.error(
                "is tuned with a config's pre_hook that the result may depend on, and NO_AUTOTUNE "
                "would drop that hook.\n"
                f"  {without_decorators(parameters)}"
            )
