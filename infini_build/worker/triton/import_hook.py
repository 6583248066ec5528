"""Runs a function on a module as soon as something has imported it."""

import importlib.abc
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


class _AfterImport(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def __init__(self, name: str, then: Callable[[ModuleType], None]) -> None:
        self._name = name
        self._then = then
        self._loader: Any = None
        self._is_searching = False

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        # A later finder may ask all the finders again.
        if fullname != self._name or self._is_searching:
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        self._is_searching = True
        try:
            spec = next(filter(None, (finder.find_spec(fullname, path) for finder in later)), None)
        finally:
            self._is_searching = False
        if spec and spec.loader:
            self._loader, spec.loader = spec.loader, self
        return spec

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__spec__"].loader = module.__loader__ = self._loader
        self._loader.exec_module(module)
        self._then(module)


def after_import(name: str, then: Callable[[ModuleType], None]) -> None:
    """If the module has been imported already, `then` runs now."""
    if name in sys.modules:
        then(sys.modules[name])
    else:
        sys.meta_path.insert(0, _AfterImport(name, then))
