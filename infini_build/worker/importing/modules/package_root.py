"""Finds the directory from which Python would import a SOURCE file."""

import re
from collections.abc import Iterator
from pathlib import Path

_RELATIVE_IMPORT = re.compile(rb"^\s*from\s+(\.+)([\w.]*)\s+import\s+(\([^)]*|.*)", re.MULTILINE)


def _is_package(directory: Path) -> bool:
    return (directory / "__init__.py").is_file() and directory.name.isidentifier()


def _above_packages(directory: Path) -> Path:
    while _is_package(directory):
        directory = directory.parent
    return directory


def _reached_by_relative_imports(path: Path) -> Iterator[Path]:
    """Yield the directories that must be packages for relative imports to work.

    This covers the file itself, and the files that it reaches by relative imports.
    """
    files = [path, path.with_name("__init__.py")]
    for file in files:
        for dots, module, names in _RELATIVE_IMPORT.findall(
            file.read_bytes() if file.is_file() else b""
        ):
            base = file.parents[min(len(dots), len(file.parents)) - 1]
            yield base
            start = base.joinpath(*module.decode().split("."))
            for stem in [start, *(start / name.decode() for name in re.findall(rb"\w+", names))]:
                found = (stem.parent / f"{stem.name}.py", stem / "__init__.py")
                files += [each for each in found if each not in files and each.is_file()]


def import_root(path: Path, search_path: list[Path]) -> Path:
    """A directory with no __init__.py is a package too, if a relative import needs it to be."""
    root = _above_packages(path.parent)
    reached = [place for place in _reached_by_relative_imports(path) if root.is_relative_to(place)]
    if not reached:
        return root
    top = min(reached, key=lambda place: len(place.parts))
    # Prefer a root that gives the file the name by which the project's other modules import it.
    for place in top.parents:
        if place in search_path and all(map(str.isidentifier, top.relative_to(place).parts)):
            return _above_packages(place)
    return _above_packages(top.parent)


def outer_root(root: Path) -> Path:
    """Return the import root of the package that contains `root`, which has no __init__.py."""
    for place in root.parents:
        if _is_package(place):
            return _above_packages(place)
        if not place.name.isidentifier():
            break
    return root
