"""Imports Triton with no card, and checks that it has what the worker uses."""

import contextlib
import importlib
import importlib.util
import sys
from types import ModuleType
from typing import Any

from .import_hook import after_import

# Upstream Triton has these since 3.0. But a fork that reports 3.0 may be older or newer than that.
_NEEDED = (
    "backends.compiler.GPUTarget",
    "compiler.ASTSource",
    "compiler.make_backend",
    "runtime.driver.set_active",
    "Config.all_kwargs",
)


def vendor_hooks() -> ModuleType:
    """FlagTree keeps a vendor's changes to Triton in a package that it reads from the driver."""
    for backend in sys.modules["triton.backends"].backends:
        name = f"triton.backends.{backend}"
        if importlib.util.find_spec(name) and importlib.util.find_spec(f"{name}.spec"):
            return importlib.import_module(f"{name}.spec")
    raise AttributeError("no back end of this Triton has a 'spec' module of vendor hooks")


class _DriverDuringImport:
    """FlagTree would create the real driver only to read its hooks, and that needs a card."""

    def __init__(self, drivers: Any) -> None:
        self._drivers = drivers

    def __getattr__(self, name: str) -> Any:
        return vendor_hooks() if name == "spec" else getattr(self._drivers.default, name)


def _spare_the_driver(module: ModuleType) -> None:
    if hasattr(module, "spec"):
        module.driver.set_active(_DriverDuringImport(module.driver))


def _has(owner: object, name: str) -> bool:
    for part in name.split("."):
        owner = getattr(owner, part, None)
    return owner is not None


def import_lazy_parts() -> None:
    """Triton imports this at a kernel's first call, so each forked copy would import it again.

    Call this only after objects.py has recorded Triton's names. Otherwise identities change.
    """
    with contextlib.suppress(Exception):
        importlib.import_module("triton.experimental.gluon.nvidia.hopper")


def import_triton() -> list[str]:
    """Import Triton, and return the needed names that it does not have."""
    after_import("triton.runtime.driver", _spare_the_driver)
    triton = importlib.import_module("triton")
    return [f"triton.{name}" for name in _NEEDED if not _has(triton, name)]
