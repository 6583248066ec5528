"""The order in which a full import would run the modules, as far as we have read them."""

import itertools
from collections.abc import Mapping

from .schedule import Module, Position


class ImportOrder:
    def __init__(self, modules: Mapping[str, Module], entry: str) -> None:
        self._modules = modules
        # For each importing module: (the statement's index, the name's depth, the imported name).
        self._imports: dict[str, set[tuple[int, int, str]]] = {}
        self._imported: set[str] = set()
        self.add("", 0, entry)

    def __contains__(self, name: str) -> bool:
        return name in self._imported

    def add(self, importer: str, index: int, name: str) -> bool:
        """Record an import. Return whether it was not known before."""
        imports = self._imports.setdefault(importer, set())
        before = len(imports)
        for depth, prefix in enumerate(itertools.accumulate(name.split("."), "{}.{}".format)):
            imports.add((index, depth, prefix))
            self._imported.add(prefix)
        return len(imports) > before

    def place_modules(self) -> None:
        placed: set[str] = set()
        stack: list[tuple[str, Position]] = [(n, (1, i)) for i, n in enumerate(self._modules)]
        stack = [*reversed(stack), ("", (0,))]
        while stack:
            name, position = stack.pop()
            if name in placed:
                continue
            placed.add(name)
            if name in self._modules:
                self._modules[name].position = position
            for index, depth, inner in sorted(self._imports.get(name, ()), reverse=True):
                if inner in self._imports or inner in self._modules:
                    stack.append((inner, (*position, index, depth)))
