"""Finds the back end that Triton itself would use for a target, and lists its options."""

import contextlib
import dataclasses
import importlib
import sys
from typing import Any

import triton
from triton.backends.compiler import GPUTarget

from ...model.failures import UnavailableError
from ...platforms import ACCELERATORS, KNOWN_OPTIONS, Platform
from .installation import identity


def _spellings(platform: Platform, architecture: str) -> list[Any]:
    return [GPUTarget(*t) for t in platform.triton_targets(architecture, triton.backends.backends)]


def _first_backend(spellings: list[Any]) -> Any:
    """Several back ends may support one target. Only make_backend knows which to use."""
    for target in spellings:
        if any(each.compiler.supports_target(target) for each in triton.backends.backends.values()):
            return importlib.import_module("triton.compiler.compiler").make_backend(target)
    return None


def _samples() -> list[Any]:
    """Return one target for each back end. Upstream Triton's come first."""
    pairs = ((p, name) for p in ACCELERATORS.values() for name in reversed(p.example_architectures))
    return [_spellings(*pair)[0] for pair in pairs]


def find_backend(platform: Platform, architecture: str) -> Any:
    """Find the back end. The CPU can use the front end of any GPU back end."""
    cause = f"its back ends are: {', '.join(triton.backends.backends)}"
    try:
        found = _first_backend(
            _samples() if platform.is_cpu else _spellings(platform, architecture)
        )
    except Exception as error:
        found, cause = None, f"{type(error).__name__}: {str(error).rstrip('.')}"
    if found is None:
        raise UnavailableError(
            f"{identity()}, in {sys.executable}, has no back end for {architecture} ({cause}).\n"
            "  Set INFINI_JIT_PYTHON to a Python that has a Triton for this device."
        )
    if refusal := platform.refusal_of(identity()):
        raise UnavailableError(
            f"{identity()}, in {sys.executable}, cannot be used for {architecture}: {refusal}"
        )
    return found


def _fields(backend: Any) -> dict[str, object]:
    options = backend.parse_options({})
    return {field.name: getattr(options, field.name) for field in dataclasses.fields(options)}


def option_defaults(backend: Any) -> dict[str, object]:
    """Return the back end's options, with their defaults.

    Hygon's back end also accepts older options, which it removes from the dict that it parses.
    """
    fields = _fields(backend)
    others = {name: value for name, value in KNOWN_OPTIONS.items() if name not in fields}
    left = dict(others)
    with contextlib.suppress(Exception):
        backend.parse_options(left)
    return fields | {name: value for name, value in others.items() if name not in left}


def options_of_every_backend() -> dict[str, object]:
    found: dict[str, object] = {}
    for target in _samples():
        # A vendor's back end may reject the architectures of upstream Triton.
        with contextlib.suppress(Exception):
            found |= _fields(_first_backend([target]))
    return found
