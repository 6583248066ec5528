"""Matches a recording's tuning results to a kernel's configs."""

import functools
from collections.abc import Callable

from infini_build.launcher.variants.recording import Recorded, RecordedTuning
from infini_build.model.description import Description, Winner, config_name
from infini_build.model.signature import split_signature

# Sends a VET request to the worker.
Vet = Callable[[str, str], str]


def _winner(tuning: RecordedTuning, description: Description, vet: Vet) -> Winner | None:
    """Return None if the kernel's configs, pruner or tuning keys no longer fit the recording."""
    plan = description.plan
    tensors = [a.name for a in description.arguments if a.name in tuning.key]
    is_tensor = {name: text.startswith(("*", "tensordesc")) for name, text in tuning.key.items()}
    order = [name for name in plan.keys if not is_tensor.get(name, False)]
    order += [name for name in tensors if is_tensor[name]]
    if set(order) != tuning.key.keys():
        return None
    key = config_name({name: tuning.key[name] for name in order})
    answer = vet(key, config_name(tuning.pruned_for)) if plan.pruned else ""
    kept_if, *lines = answer.split("\n")
    for name, *zeroed in (line.split("\t") for line in lines):
        if (config := split_signature(name)[1]) == tuning.config:
            return Winner(tuning.card, key, config, zeroed, kept_if)
    if tuning.config in plan.configs and not lines:
        return Winner(tuning.card, key, plan.configs[plan.configs.index(tuning.config)], [], None)
    return None


def find_winners(
    recorded: Recorded,
    description: Description,
    target: str,
    vet: Vet,
    report: Callable[[str], None],
) -> list[Winner]:
    """If recorded lines disagree, the last line is used."""
    winners = {}
    stale = []
    vet = functools.cache(vet)
    for tuning in recorded.tunings:
        if tuning.architecture == target and description.plan.has_choice:
            if winner := _winner(tuning, description, vet):
                winners[winner.card, winner.key, str(winner.kept_if)] = winner
            else:
                stale.append(tuning.place)
    if stale:
        report(
            f"{stale[0]}: warning: the kernel no longer has this config or these tuning keys, or "
            f"its pruner rejects the config, so {len(stale)} tuning result(s) are ignored. Delete "
            "those lines, and record again."
        )
    return [winners[name] for name in sorted(winners)]
