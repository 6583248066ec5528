"""Writes launches as a recording. The runtime's recording_writer.cc writes the same lines."""

import json
from collections.abc import Iterator

from infini_build.model.formats import RECORDING_VERSION
from infini_build.model.launches import Launch, Passed
from infini_build.model.operations import LAUNCH_FACTS
from infini_build.model.signature import constant_text
from infini_build.project.record.launchers import Launcher


def _value(passed: Passed) -> str:
    if not passed.items:
        return passed.number or passed.item
    return f"({' '.join(f'{_value(item)},' for item in passed.items)})"


def _call(launcher: Launcher, launch: Launch) -> dict[str, object]:
    passed = launcher.passed(launch)
    # Include the fixed constants, so that the line stays valid if one is removed from CONSTANTS.
    arguments = {name: each.item for name, each in passed.items()} | launch.constants
    values = {
        n: each.number for n, each in passed.items() if each.number and n in launcher.layout.read
    }
    for name in launcher.layout.card_facts:
        if text := launch.card.get(LAUNCH_FACTS[name]):
            values[name] = str(constant_text(text)) if name == "card.name" else text
    return {"arguments": arguments, "values": values} if values else {"arguments": arguments}


def _tuning(launcher: Launcher, launch: Launch) -> dict[str, object] | None:
    """Return the tuning result, or None. The CPU has no result, because nothing was timed there."""
    passed = launcher.passed(launch)
    defaults = {a.name: a.default for a in launcher.layout.arguments if a.default}
    known = defaults | {name: _value(each) for name, each in (launch.derived | passed).items()}
    # A heuristic may have overwritten a config's value.
    computed = {argument.name for argument in launcher.layout.computed}
    configs = [
        config
        for config in launcher.plan.configs
        if all(known.get(name) == text for name, text in config.items() if name not in computed)
    ]
    if launcher.plan.pruned and not configs:
        configs = [{name: known[name] for name in launcher.plan.defaults if name in known}]
    keys = launcher.layout.keys
    if (
        "name" not in launch.card
        or not launcher.plan.has_choice
        or not configs
        or not known.keys() >= set(keys)
    ):
        return None
    key = {name: known[name] for name in keys}
    key |= {
        n: each.item.partition(":")[0]
        for n, each in passed.items()
        if each.item.startswith(("*", "tensordesc"))
    }
    numbers = {n: _value(each) for n, each in passed.items() if n not in key and not each.shape}
    return {
        "architecture": launch.card["architecture"],
        "card": f"{launch.card['name']} ({launch.card['processors']} processors)",
        "key": key,
        "config": max(configs, key=len),
        **({"pruned_for": numbers} if launcher.plan.pruned else {}),
    }


def _lines(launchers: list[Launcher]) -> Iterator[str]:
    for launcher in launchers:
        head = {"version": RECORDING_VERSION, "kernel": launcher.name.qualified}
        for launch in launcher.launches:
            for fields in filter(None, [_call(launcher, launch), _tuning(launcher, launch)]):
                yield json.dumps(head | fields, ensure_ascii=False) + "\n"


def render_recording(launchers: list[Launcher]) -> str:
    return "".join(dict.fromkeys(_lines(launchers)))
