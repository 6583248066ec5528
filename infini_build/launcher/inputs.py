"""Lists a launcher's input files for the build tool, so that no change is missed.

A build tool only checks whether an input is newer than the output. That check misses a file that is
saved while the step runs, and a file that is replaced by a file with an older date.
"""

import hashlib
import re
from pathlib import Path

from infini_build import files
from infini_build.launcher.spec import Spec
from infini_build.model.description import Description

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


def _is_installed(path: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(path.parts)


def _check(path: Path) -> str:
    status = path.stat()
    # A package manager may give all files the same date. The RECORD file still shows a change.
    by_date = (_is_installed(path) and path.name != "RECORD") or status.st_size > _MOST_HASHED_BYTES
    digest = "" if by_date else hashlib.sha256(path.read_bytes()).hexdigest()
    facts = f'{status.st_mtime_ns // 10**9} {status.st_size} "{digest}"'
    return f"check_input({files.cmake_string(str(path))} {facts})\n"


def write_inputs(spec: Spec, descriptions: list[Description], started: int) -> None:
    """Write the depfile, and the lines that `detail/check_inputs.cmake` runs."""
    paths = {Path(path) for description in descriptions for path in description.dependencies}
    paths = {path for path in [*paths, *spec.recordings] if path.is_file()}
    texts = {Path(s.path): s.text for d in descriptions for s in d.sources.values()}

    def changed_meanwhile(path: Path) -> bool:
        if path.stat().st_ctime_ns <= started:
            return False
        # An import may write a module and then load it. That does not count as a change.
        if path in texts:
            return files.read_text(path).splitlines() != texts[path].splitlines()
        return _is_installed(path) or path in spec.recordings

    checks = (
        ["mark_stale()\n"] if any(map(changed_meanwhile, paths)) else map(_check, sorted(paths))
    )
    files.write(spec.source.with_suffix(".d"), _depfile(spec.source, sorted(map(str, paths))))
    files.write(spec.source.with_suffix(".inputs"), "".join(checks))
