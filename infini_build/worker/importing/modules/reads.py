"""Notes every file that the user's code reads or looks for, and its environment variables."""

import hashlib
import os
import pathlib
import stat
import sys
import tempfile
from collections.abc import Callable, Sequence
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from types import ModuleType
from typing import Any

from ....model.inputs import ABSENT, DIRECTORY, FILE, LISTED, file_digest
from ....model.job import EmbeddedJob, Job
from ...triton import installation
from .sources import (
    caller,
    is_installed,
    is_plumbing,
    is_standard,
    package_of,
    running_statement,
    stack,
)

# What these packages read during their own import describes the machine, not the kernel.
_FRAMEWORKS = ("numpy", "torch", "triton")
_EVENTS = {"exec", "import", "open", "os.listdir", "os.scandir", "ctypes.dlopen"}
_SEARCHERS = ("importlib._bootstrap_external", "importlib.metadata", "_frozen_importlib_external")
_MODULE_ENDINGS = ("", ".py", "/__init__.py", EXTENSION_SUFFIXES[0])


def is_writing(flags: int) -> bool:
    return flags & os.O_ACCMODE != os.O_RDONLY


def _user_is_reading(*, searching: bool = False) -> bool:
    """With `searching`, Python's search for a module does not count."""
    statement = running_statement()
    if statement is None or package_of(statement) in _FRAMEWORKS:
        return False
    for frame in stack():
        if not is_plumbing(frame):
            return package_of(frame) != "triton"
        name = frame.f_globals.get("__name__", "")
        is_search = name.startswith(_SEARCHERS) or name.endswith(".modules.sources")
        if frame is statement or (searching and is_search):
            break
    return False


def before_each_call(owner: object, name: str, note: Callable[..., None]) -> None:
    """Make `note` see the arguments of each call of a function that raises no audit event."""
    real = getattr(owner, name)

    def watched(*given: object, **named: object) -> object:
        note(*given[:2])
        return real(*given, **named)

    setattr(owner, name, watched)
    for supported in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
        supported.update([watched] * (real in supported))


class Reads:
    """It starts to watch when it is created, and never stops, because a compile may read too."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self.inputs: dict[str, str] = {}  # See model/inputs.py.
        self.variables: set[str] = set()
        self._digests: dict[str, str] = {}
        self._busy = False
        # The program contains these files, so whatever is now at their paths does not matter.
        embedded = job.sources.values() if isinstance(job, EmbeddedJob) else ()
        self._ignored = {source.path for source in embedded}
        self._passing = tuple(
            f"{place}/" for place in ("/proc", "/sys", "/dev", tempfile.gettempdir())
        )
        sys.addaudithook(self._audit)
        for owner, name in ((os, "stat"), (os, "access"), (os.path, "lexists")):
            before_each_call(owner, name, self._look)
        before_each_call(type(os.environ), "__getitem__", self._variable)
        # Python 3.10 keeps os.stat here.
        if accessor := getattr(pathlib, "_normal_accessor", None):
            accessor.stat = os.stat

    def find_spec(self, name: str, path: Sequence[str] | None, _: ModuleType | None = None) -> None:
        """Note each place where a file would change what this import finds."""
        if name.partition(".")[0] in {*sys.stdlib_module_names, *_FRAMEWORKS}:
            return
        if _user_is_reading() or caller() is None:
            places = sys.path if path is None else path
            for place in [place for place in places if type(place) is str]:
                stem = f"{place or '.'}/{name.rpartition('.')[2]}"
                for ending in _MODULE_ENDINGS:
                    self._note(stem + ending, ABSENT)

    def _variable(self, _: object, name: object) -> None:
        if type(name) is str and not self._busy and _user_is_reading():
            self.variables.add(name)

    def _look(self, name: object = None, *_: object) -> None:
        if not self._busy and _user_is_reading():
            self._note(name, DIRECTORY)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _EVENTS or self._busy:
            return
        if event == "exec":
            if (name := getattr(arguments[0], "co_filename", "<"))[:1] != "<":
                self._note(name, FILE)
        elif event == "import":  # It has a path only for a compiled module.
            self._note(arguments[1], FILE)
        elif event in {"os.listdir", "os.scandir"}:
            if _user_is_reading(searching=True):
                self._note(arguments[0] or ".", LISTED)
        elif not (event == "open" and is_writing(arguments[2])) and _user_is_reading():
            self._note(arguments[0], FILE)

    def _note(self, name: Any, depth: str) -> None:
        """`depth` says how much the code has learned, if the path exists."""
        if not isinstance(name, str | bytes | os.PathLike):
            return
        self._busy = True
        try:
            path = Path(os.fsdecode(name)).absolute()
            text = str(path)
            if text in self._digests or text in self._ignored or text.startswith(self._passing):
                return
            if "__pycache__" in path.parts or is_standard(path) or installation.is_tritons(path):
                return
            self._note_path(path, depth)
        except (OSError, ValueError):
            pass  # The user's own call fails in the same way.
        finally:
            self._busy = False

    def _note_path(self, path: Path, depth: str) -> None:
        try:
            mode = path.stat().st_mode
        except (FileNotFoundError, NotADirectoryError):
            self.inputs.setdefault(str(path), ABSENT)
            return
        if stat.S_ISDIR(mode) and depth == LISTED:
            self.inputs[str(path)] = LISTED
            names = repr(sorted(each.name for each in path.iterdir() if each.name != "__pycache__"))
            self._digests[str(path)] = hashlib.sha256(names.encode()).hexdigest()
        elif stat.S_ISDIR(mode) and depth != ABSENT:
            self.inputs.setdefault(str(path), DIRECTORY)
        elif stat.S_ISREG(mode) and depth == FILE:
            # Hash the project's files now, because an editor may save them during the build.
            digest = "" if is_installed(path) else file_digest(path)
            self._digests[str(path)], self.inputs[str(path)] = digest, digest or FILE
        elif stat.S_ISREG(mode) and depth != ABSENT:
            self.inputs.setdefault(str(path), FILE)

    def contents(self) -> dict[str, str]:
        """Return the hash of everything that was read, under a name that fits any machine."""
        roots = [*sys.path, *self._job.directories]
        roots = sorted({f"{root}/" for root in roots if root}, key=len, reverse=True)
        found: dict[str, str] = {}
        for path, digest in list(self._digests.items()):
            name = next((path[len(root) :] for root in roots if path.startswith(root)), path)
            if name.partition("/")[0] not in _FRAMEWORKS:
                self._digests[path] = digest or file_digest(Path(path))
                found[name] = found.get(name, "") + self._digests[path]
        return found
