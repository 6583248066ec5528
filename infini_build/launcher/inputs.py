"""Lists a launcher's input files for the build tool, so that no change is missed.

A build tool only checks whether an input is newer than the output. That check misses a file that is
saved while the step runs, and a file that is replaced by a file with an older date.
"""

import re
from pathlib import Path

from infini_build import files
from infini_build.launcher.spec import Spec
from infini_build.model.description import Description
from infini_build.model.inputs import ABSENT, DIRECTORY, FILE, LISTED, file_digest

_MOST_HASHED_BYTES = 1 << 20


def mark_start(source: Path) -> int:
    """Return the current time from the file system, whose clock may be on another machine."""
    path = source.with_suffix(".inputs")
    files.write(path, "")
    return path.stat().st_mtime_ns


def _depfile(output: Path, inputs: list[str]) -> str:
    def escape(path: str) -> str:
        return re.sub(r"([ #])", r"\\\1", path).replace("$", "$$")

    return f"{escape(str(output))}:" + "".join(f" \\\n  {escape(path)}" for path in inputs) + "\n"


def _check_file(path: Path) -> str:
    status = path.stat()
    installed = "site-packages" in path.parts or "dist-packages" in path.parts
    # A package manager may give all files the same date. The RECORD file still shows a change.
    by_date = (installed and path.name != "RECORD") or status.st_size > _MOST_HASHED_BYTES
    facts = (
        f'{status.st_mtime_ns // 10**9} {status.st_size} "{"" if by_date else file_digest(path)}"'
    )
    return f"check_input({files.cmake_string(str(path))} {facts})\n"


def _check(path: Path, found: str, started: int) -> str:
    if found in {ABSENT, DIRECTORY, LISTED}:
        exists = "FALSE" if found == ABSENT else "TRUE"
        return f"check_exists({files.cmake_string(str(path))} {exists})\n"
    if not path.is_file():
        return ""  # The import made this file for itself, and has deleted it.
    # An import may write a file and then read it. That does not count as a change.
    if path.stat().st_ctime_ns > started and found != file_digest(path):
        return "mark_stale()\n"
    return _check_file(path)


def write_inputs(spec: Spec, descriptions: list[Description], started: int) -> None:
    """Write the depfile, and the lines that `detail/check_inputs.cmake` runs."""
    found = dict.fromkeys(spec.recordings, FILE)
    found |= {Path(path): what for d in descriptions for path, what in d.inputs.items()}
    checks = [_check(path, found[path], started) for path in sorted(found)]
    # A directory's date changes when it gains or loses an entry.
    dated = [str(p) for p in sorted(found) if found[p] not in {ABSENT, DIRECTORY} and p.exists()]
    files.write(spec.source.with_suffix(".d"), _depfile(spec.source, dated))
    files.write(spec.source.with_suffix(".inputs"), "".join(checks))
