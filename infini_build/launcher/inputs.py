"""Decides whether a launcher is up to date.

A build tool cannot decide this, because one step generates all launchers of a target. It would
also miss a file that is saved while the step runs, or that is replaced by an older file.
"""

import json
import os
import stat
from collections.abc import Iterable, Mapping
from pathlib import Path

from infini_build import files
from infini_build.model.inputs import ABSENT, DIRECTORY, FILE, LISTED, file_digest
from infini_build.model.variables import compiler_variables

_MOST_HASHED_BYTES = 1 << 20
_CHANGED = "changed"  # No path is ever in this state.


def _state(path: str) -> str:
    try:
        status = Path(path).stat()
        installed = "/site-packages/" in path or "/dist-packages/" in path
        # A package manager may give all files the same date. The RECORD file still shows a change.
        by_date = status.st_size > _MOST_HASHED_BYTES or (installed and path[-7:] != "/RECORD")
        digest = "" if by_date or not stat.S_ISREG(status.st_mode) else file_digest(Path(path))
    except OSError:
        return ABSENT
    return f"{status.st_mtime_ns} {status.st_size} {digest}"


def _list_of(spec: Path) -> Path:
    return spec.with_suffix(".inputs")


def outdated(specs: Iterable[Path]) -> list[Path]:
    states: dict[str, str] = {}  # Launchers share most of their inputs.

    def is_unchanged(path: str, then: str) -> bool:
        now = states[path] = states.get(path) or _state(path)
        return now != ABSENT if then == DIRECTORY else now == then

    def is_current(spec: Path) -> bool:
        try:
            variables, listed = json.loads(_list_of(spec).read_bytes())
        except (OSError, ValueError):
            return False
        is_same = variables == compiler_variables(os.environ)
        return is_same and all(is_unchanged(*item) for item in listed.items())

    return [spec for spec in specs if not is_current(spec)]


def mark_start(specs: list[Path]) -> int:
    """Return the current time from the file system, whose clock may be on another machine."""
    for spec in specs:
        files.write(_list_of(spec), "")
    return _list_of(specs[0]).stat().st_mtime_ns


def _state_when_read(name: str, found: str, started: int) -> str:
    path = Path(name)
    if found in {ABSENT, DIRECTORY}:
        return found
    # A directory's date changes when it gains or loses an entry. An import may make a file for
    # itself, and may delete it again. That does not count as a change.
    state = _state(name)
    is_file = found != LISTED and path.is_file()
    if is_file and path.stat().st_ctime_ns > started and found != file_digest(path):
        return _CHANGED
    return state


def mark_end(spec: Path, read: Mapping[str, str], written: Iterable[Path], started: int) -> None:
    """`read` has what was found at each path. See model/inputs.py."""
    found = {str(spec): FILE, **read}
    states = {name: _state_when_read(name, what, started) for name, what in found.items()}
    states |= {str(path): _state(str(path)) for path in written}
    files.write(_list_of(spec), json.dumps([compiler_variables(os.environ), states], indent=0))
