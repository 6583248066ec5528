"""Triton's global settings that can change code: environment variables, and triton.knobs."""

import os
from collections.abc import Mapping

import triton

from ...model.variables import compiler_variables

# These groups of knobs do not affect code, and some have paths that differ in each process.
_IGNORED_GROUPS = {"autotuning", "build", "cache", "proton", "redis"}


def read_settings(environment: Mapping[str, str] = os.environ) -> dict[str, object]:
    """The key of an environment variable is its name. The key of a knob is GROUP.NAME."""
    settings: dict[str, object] = {}
    for entry in compiler_variables(environment):
        name, _, value = entry.partition("=")
        settings[name] = value
    for name, group in vars(triton.knobs).items() if hasattr(triton, "knobs") else ():
        if isinstance(group, triton.knobs.base_knobs) and name not in _IGNORED_GROUPS:
            for knob, value in vars(group).items():
                if not callable(value) or "stages" in knob:
                    settings[f"{name}.{knob}"] = value
    return settings


def changed_since(before: dict[str, object]) -> dict[str, object]:
    """Return the settings that differ from `before`. None means that a variable was removed."""
    now = read_settings()
    return {
        name: now.get(name) for name in sorted(before | now) if before.get(name) != now.get(name)
    }


def apply_settings(settings: dict[str, object]) -> None:
    for name, value in settings.items():
        group, _, knob = name.partition(".")
        if knob:
            vars(getattr(triton.knobs, group))[knob] = value
        elif value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = str(value)
