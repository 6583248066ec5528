"""Runs a kernel's pruner for one call. model/protocol.py describes the answers."""

import contextlib
import copy
from collections.abc import Mapping

from ...model.description import config_name
from ...model.failures import KernelError
from ...model.signature import Default, join_items, named_items, split_signature
from ..importing.modules.failures import explain_exception
from ..symbolic.changing_inputs import noting_changing_inputs
from ..triton.decorators import DecoratedKernel, Kept, Pruner
from ..triton.functions import with_fields
from ..triton.pruner_values import Missing, NeededError, Tensor, pruner_value
from ..triton.values import from_triton, to_triton
from .hook_effects import config_effects, hook_error, without_decorators
from .object_names import ObjectNames
from .parameters import LauncherParameters


class Pruning:
    def __init__(
        self,
        pruner: Pruner,
        kernel: DecoratedKernel,
        parameters: LauncherParameters,
        changing: list[str],
    ) -> None:
        self._pruner, self._changing = pruner, changing
        self._parameters = copy.copy(parameters)
        self._parameters.constants = {
            name: from_triton(pruner.constants.get(name, value))
            for name, value in parameters.constants.items()
        }
        self._objects = ObjectNames(dict(pruner.objects))
        self._tensors: dict[str, Tensor] = {}
        self._listed = [(self._objects.texts(each.values), each) for each in pruner.configs]
        # The pruner sees the results of only those heuristics that run before it.
        tuner = kernel.layers.index(parameters.tuner) if parameters.tuner else 0
        outer = kernel._replace(layers=kernel.layers[:tuner]).heuristics
        self._names: list[str] = [argument.name for argument in parameters.arguments]
        self._names += [name for name in parameters.heuristics if name in outer]

    def _value(self, name: str, text: str) -> object:
        value = pruner_value(name, text, self._tensors)
        if name in self._parameters.derived:
            return self._objects.from_constant(name, value)
        parameter = self._parameters.by_name.get(name)
        with contextlib.suppress(ValueError):  # The compile reports a wrong length.
            return with_fields(parameter and parameter.named_tuple, value)
        return value

    def _values(self, texts: Mapping[str, str]) -> dict[str, object]:
        values = {name: self._value(name, texts[name]) for name in self._names if name in texts}
        return {name: value for name, value in values.items() if value is not Default.VALUE}

    def _line(self, kept: Kept) -> str:
        parameters, texts = self._parameters, self._objects.texts(kept.values)
        parameters.check_config(kept.values)
        added = [name for name in texts if name not in parameters.tuned]
        added += [f"{n}={v!r}" for n, v in kept.values.items() if self._objects.loses_class(n, v)]
        for name in ["ir_override"] if kept.overrides_ir else added:
            raise parameters.error(
                f"has a pruner (prune_configs_by) that sets {name}, which no listed config sets.\n"
                f"  Set {name} in the list of configs too."
            )
        # Use the listed order of the items, because the order is a part of a config's name.
        texts, listed = next((pair for pair in self._listed if pair[0] == texts), (texts, None))
        effects = config_effects(kept.hook, kept.values, parameters)
        # A compile runs the hook of the listed config.
        hook = listed.hook if listed else None
        if hook is not kept.hook and (
            effects.blocks or config_effects(hook, kept.values, parameters).blocks
        ):
            raise hook_error("sets a block shape, and that the pruner adds or removes", parameters)
        return "\t".join([config_name(texts), *sorted(effects.zeroed)])

    def _run(self, values: Mapping[str, object]) -> list[Kept]:
        parameters = self._parameters
        fixed = {n: to_triton(v) for n, v in (parameters.options | parameters.constants).items()}
        try:
            with noting_changing_inputs(parameters.environment, self._changing):
                kept = self._pruner.prune(fixed | dict(values), Missing("grid"))
        except Exception as error:
            raise KernelError(
                f"{explain_exception(error)}\n"
                "  This error comes from the kernel's pruner (prune_configs_by). The pruner "
                "receives numbers, and tensors that have only an address and a dtype.\n"
                f"  {without_decorators(parameters)}"
            ) from None
        if not kept:
            raise parameters.error(
                "has a pruner (prune_configs_by) that keeps no config for this call.\n"
                "  Correct the call, or add a config that suits it."
            )
        return kept

    def _answer(self, first: str, kept: list[Kept]) -> str:
        return "\n".join([first, *{self._line(each): None for each in kept}])

    def prune(self, call: str) -> str:
        try:
            kept = self._run(self._values(split_signature(call)[1]))
        except NeededError as error:
            raise self._parameters.error(
                f"has a pruner (prune_configs_by) that reads {error}, but it cannot see the grid, "
                "or more of a descriptor than its dtype and its block shape.\n"
                "  Let the pruner read sizes from other arguments."
            ) from None
        return self._answer("".join(self._changing[:1]), kept)

    def _outcome(self, values: Mapping[str, object]) -> object:
        with contextlib.suppress(KernelError, NeededError):
            return [(each.values, bool(each.hook)) for each in self._run(values)]
        return None

    def _needed(self, values: dict[str, object]) -> str | None:
        """Return the name of a missing value that the pruner's answer depends on."""
        missing = [name for name, value in values.items() if type(value) is Missing]
        try:
            self._run(values)
        except NeededError as error:
            return str(error)
        # A test such as `is None`, or a value that the call leaves out, does not use the value.
        usual = self._outcome(values)
        for name in missing:
            others = [values | {name: other} for other in (None, True, False)]
            if any(a.name == name and a.default for a in self._parameters.arguments):
                others.append({n: value for n, value in values.items() if n != name})
            if any(self._outcome(other) != usual for other in others):
                return name
        # Without its address, a tensor may be any other tensor of its type.
        tensors = {name: value for name, value in values.items() if type(value) is Tensor}
        for name, tensor in tensors.items():
            twins = (each for each in tensors.values() if tensor.may_be(each))
            if any(self._outcome(values | {name: twin}) != usual for twin in twins):
                return name
        return None

    def vet(self, known: str, more: str) -> str:
        offered = split_signature(more)[1]
        values = {name: Missing(name) for name in self._names} | self._values(
            split_signature(known)[1]
        )
        used: dict[str, str] = {}
        while name := self._needed(values):
            if name not in offered or name in used:
                return ""
            used[name] = offered[name]
            values |= self._values(used)
        kept = self._run(values)
        return "" if self._changing else self._answer(join_items(named_items(used)), kept)
