"""Finds the back end that Triton itself would use for a target, and lists its options."""

import contextlib
import dataclasses
import importlib
import sys
from typing import Any

import triton
from triton.backends.compiler import GPUTarget

from ...model import targets
from ...model.failures import UnavailableError
from ...model.options import KNOWN_OPTIONS
from .installation import identity

# One target for each back end. Hygon's wheel has separate back ends for AMD's cards and for DCUs.
_SAMPLES = [
    ("cuda", "sm_90"),
    ("hip", "gfx942"),
    ("hip", "gfx936"),
    *((name, known[0].name) for name, known in targets.VENDOR_TARGETS.items()),
]


def _spellings(backend: str, architecture: str) -> list[Any]:
    """Return the names that Triton may use for a target, the most likely name first."""
    if backend == "cuda":
        return [GPUTarget(backend, int(architecture.removeprefix("sm_")), 32)]
    known = targets.named(backend, architecture)
    if known is None:
        return [GPUTarget(backend, architecture, 64)]
    # Iluvatar's older releases use the name "cuda". That name must not select NVIDIA's back end.
    borrowed = backend == "corex" and "nvidia" not in triton.backends.backends
    names = [backend, "cuda"] if borrowed else [backend]
    return [GPUTarget(name, known.triton_arch, known.warp_size) for name in names]


def _first_backend(spellings: list[Any]) -> Any:
    """Several back ends may support one target. Only make_backend knows which to use."""
    for target in spellings:
        if any(each.compiler.supports_target(target) for each in triton.backends.backends.values()):
            return importlib.import_module("triton.compiler.compiler").make_backend(target)
    return None


def _samples() -> list[Any]:
    return [_spellings(*sample)[0] for sample in _SAMPLES]


def find_backend(backend: str, architecture: str) -> Any:
    """Find the back end. The CPU can use the front end of any GPU back end."""
    cause = f"its back ends are: {', '.join(triton.backends.backends)}"
    try:
        found = _first_backend(
            _samples() if backend == "cpu" else _spellings(backend, architecture)
        )
    except Exception as error:
        found, cause = None, f"{type(error).__name__}: {str(error).rstrip('.')}"
    if found is None:
        raise UnavailableError(
            f"{identity()}, in {sys.executable}, has no back end for {architecture} ({cause}).\n"
            "  Set INFINI_JIT_PYTHON to a Python that has a Triton for this device."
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
