"""Imports the kernel's module: from the project at build time, from the job at run time."""

import functools
import glob
import importlib.abc
import importlib.util
import linecache
import sys
import sysconfig
from collections.abc import Callable, Collection, Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import FrameType, ModuleType

from ....model.job import EmbeddedJob, Job, Source
from .package_root import import_root, outer_root

_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))
_PLUMBING = {__name__.partition(".")[0], *sys.stdlib_module_names}
_IMPORTING = str(__package__).rpartition(".")[0]
_MAIN = vars(sys.modules["__main__"])

Runner = Callable[[Source, ModuleType], None]


@functools.cache
def _holds_packages(directory: Path) -> bool:
    """This runs inside an import, where Path.glob could start a lazy import of its own."""
    return directory.name in {"site-packages", "dist-packages"} or (
        str(directory) in sys.path and bool(glob.glob("*.dist-info", root_dir=directory))  # noqa: PTH207
    )


@functools.cache
def is_installed(path: Path) -> bool:
    return any(map(_holds_packages, path.parents))


def is_standard(path: Path) -> bool:
    return path.is_relative_to(_STANDARD_LIBRARY) and not is_installed(path)


def package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def is_plumbing(frame: FrameType) -> bool:
    """Whether a frame runs our code or the standard library, on behalf of its caller."""
    return frame.f_globals is _MAIN or package_of(frame) in _PLUMBING


def stack() -> Iterator[FrameType]:
    """Yield the frames of this thread, the innermost first."""
    frame: FrameType | None = sys._getframe(1)
    while frame:
        yield frame
        frame = frame.f_back


def caller() -> FrameType | None:
    """Return the innermost frame that is not plumbing."""
    return next((frame for frame in stack() if not is_plumbing(frame)), None)


def running_statement() -> FrameType | None:
    """Return the innermost frame that runs the top level of a module."""
    return next((frame for frame in stack() if frame.f_code.co_name == "<module>"), None)


def read_source(path: Path, package_path: Sequence[str] | None) -> Source:
    try:
        text = importlib.util.decode_source(path.read_bytes())
    except (UnicodeDecodeError, SyntaxError) as error:
        line = (
            len(error.object[: error.start + 1].splitlines())
            if isinstance(error, UnicodeDecodeError)
            else 1
        )
        raise SyntaxError(
            "this line is not valid UTF-8; save the file as UTF-8", (str(path), line, 1, "")
        ) from None
    if "\0" in text:  # As in UTF-16. Python's own error names no file.
        line = text.count("\n", 0, text.index("\0")) + 1
        raise SyntaxError(
            "this line has a NUL byte; save the file as UTF-8", (str(path), line, 1, "")
        )
    return Source(str(path), text, None if package_path is None else list(package_path))


def show_lines(source: Source) -> None:
    """Put the text in linecache, where Triton reads it. An entry with no date never expires."""
    lines = [line + "\n" for line in source.text.split("\n")]
    linecache.cache[source.path] = (len(source.text), None, lines, source.path)


def run_source(source: Source, module: ModuleType) -> None:
    exec(compile(source.text, source.path, "exec", dont_inherit=True), vars(module))


class _TextLoader(SourceFileLoader):
    """Runs a module from its text, so no .pyc is read or written."""

    def __init__(self, name: str, source: Source, run: Runner) -> None:
        super().__init__(name, source.path)
        self._source, self._run = source, run

    def exec_module(self, module: ModuleType) -> None:
        show_lines(self._source)
        self._run(self._source, module)


def _places(spec: ModuleSpec) -> list[Path]:
    return list(map(Path, [spec.origin] if spec.origin else spec.submodule_search_locations or []))


def _is_projects(spec: ModuleSpec) -> bool:
    places = _places(spec)
    return bool(places) and not any(is_installed(place) or is_standard(place) for place in places)


class ProjectImporter(importlib.abc.MetaPathFinder):
    """Finds the project's modules, and keeps their text."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._reads_project = not isinstance(job, EmbeddedJob)
        self.sources = dict(job.sources) if isinstance(job, EmbeddedJob) else {}
        self.entry_module = job.entry_module if isinstance(job, EmbeddedJob) else job.module
        # The kernel's own directory, unless Python would search it anyway.
        self._siblings: list[str] = []
        # How to run the project's modules, and the modules of these installed packages.
        self.run: Runner = run_source
        self.packages: Collection[str] = ()

    def install(self) -> None:
        if self._reads_project:
            self._prepare_search()
        sys.meta_path.insert(0, self)

    def _prepare_search(self) -> None:
        first, last = list(self._job.search_path), []
        if self._job.source:
            path = Path(self._job.source)
            root = import_root(path, list(map(Path, first)))
            self._name_entry(path, root)
            if root != path.parent or str(root) in first:
                first.insert(0, str(root))
            self._siblings = [] if str(path.parent) in first else [str(path.parent)]
            last = [*self._siblings, str(outer_root(root))]
        # Insert after the standard library, so that a kernel in select.py cannot break Triton.
        standard = [i for i, entry in enumerate(sys.path) if is_standard(Path(entry))]
        position = max(standard, default=0) + 1
        sys.path[position:position] = dict.fromkeys(first)
        sys.path += [place for place in dict.fromkeys(last) if place not in sys.path]

    def _name_entry(self, path: Path, root: Path) -> None:
        directories = path.parent.relative_to(root).parts
        parts = [part.replace(".", "_") for part in (*directories, path.stem)]
        is_package = parts[-1] == "__init__" and len(parts) > 1
        if is_package:
            parts.pop()
        top = root / path.relative_to(root).parts[0]
        other = None if (top / "__init__.py").is_file() else self.find_elsewhere(parts[0], None)
        hides = other and not _is_projects(other) and top not in _places(other)
        if hides or parts[0] in sys.modules or parts[0] in sys.stdlib_module_names:
            parts[0] += "_kernels"
        if directories and not (is_installed(top) and parts[0] == top.name):
            start = top / "__init__.py"
            self.sources[parts[0]] = (
                read_source(start, [str(top)]) if start.is_file() else Source("", "", [str(top)])
            )
        self.entry_module = ".".join(parts)
        self.sources[self.entry_module] = read_source(
            path, [str(path.parent)] if is_package else None
        )

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        top = fullname.partition(".")[0]
        if fullname not in self.sources and self._reads_project and top != "triton":
            self._collect(fullname, path)
        source = self.sources.get(fullname)
        if source is None:
            spec = self.find_elsewhere(fullname, path) if top in self.packages else None
            if not (spec and spec.origin and isinstance(spec.loader, SourceFileLoader)):
                return None
            source = read_source(Path(spec.origin), spec.submodule_search_locations)
        loader = _TextLoader(fullname, source, self.run)
        spec = ModuleSpec(fullname, loader, origin=source.path or None)
        spec.has_location = bool(source.path)
        spec.submodule_search_locations = source.package_path
        return spec

    def find_elsewhere(self, name: str, path: Sequence[str] | None) -> ModuleSpec | None:
        """Find a module as Python would, without the worker's own finders."""
        finders = [
            finder
            for finder in sys.meta_path
            if hasattr(finder, "find_spec") and not type(finder).__module__.startswith(_IMPORTING)
        ]
        return next(filter(None, (finder.find_spec(name, path) for finder in finders)), None)

    def _collect(self, name: str, path: Sequence[str] | None) -> None:
        spec = self.find_elsewhere(name, path)
        if spec is None or not _is_projects(spec):
            return
        # A file next to the kernel hides the project's other modules, but not installed modules.
        sibling = PathFinder.find_spec(name, self._siblings) if path is None else None
        spec = sibling if sibling and sibling.origin else spec
        if isinstance(spec.loader, SourceFileLoader):
            self.sources[name] = read_source(_places(spec)[0], spec.submodule_search_locations)
        elif spec.origin is None:  # A directory with no __init__.py.
            self.sources[name] = Source("", "", list(map(str, _places(spec))))
