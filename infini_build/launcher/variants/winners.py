"""Matches a recording's tuning results to a kernel's configs."""

from collections.abc import Callable

from infini_build.launcher.variants.recording import Recorded, RecordedTuning
from infini_build.model.description import Description, Winner, config_name


def _winner(tuning: RecordedTuning, description: Description) -> Winner | None:
    """Return None if the kernel's configs or tuning keys have changed since the recording."""
    plan = description.plan
    tensors = [a.name for a in description.arguments if a.name in tuning.key]
    is_tensor = {name: text.startswith(("*", "tensordesc")) for name, text in tuning.key.items()}
    order = [name for name in plan.keys if not is_tensor.get(name, False)]
    order += [name for name in tensors if is_tensor[name]]
    if tuning.config not in plan.configs or set(order) != tuning.key.keys():
        return None
    key = config_name({name: tuning.key[name] for name in order})
    return Winner(tuning.card, key, plan.configs.index(tuning.config))


def find_winners(
    recorded: Recorded, description: Description, target: str, report: Callable[[str], None]
) -> list[Winner]:
    """If recorded lines disagree, the last line is used."""
    winners = {}
    stale = []
    for tuning in recorded.tunings:
        if tuning.architecture == target and len(description.plan.configs) > 1:
            if winner := _winner(tuning, description):
                winners[winner.card, winner.key] = winner
            else:
                stale.append(tuning.place)
    if stale:
        report(
            f"{stale[0]}: warning: the kernel no longer has this config or these tuning keys, so "
            f"{len(stale)} tuning result(s) are ignored. Delete those lines, and record again."
        )
    return sorted(winners.values())
