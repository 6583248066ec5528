"""Lists the files that programs and builds write to the kernel cache, and ignores other files."""

import re
import time
from dataclasses import dataclass
from pathlib import Path

from infini_build.model import cache_file
from infini_build.model.formats import CACHE_FILE_VERSIONS, MODULE_FILE_KIND

_KINDS = (*CACHE_FILE_VERSIONS, MODULE_FILE_KIND)
_NAME = re.compile(rf"[0-9a-f]{{16}}\.({'|'.join(_KINDS)})(\.lock|\.\d+-\d+\.tmp)?")
_DAY = 24 * 60 * 60
_HEADER_BYTES = 1 << 16


@dataclass(frozen=True)
class Entry:
    path: Path
    kind: str  # One of _KINDS, or "leftover" for a lock or an unfinished file.
    size: int
    idle_days: float
    newer_version: int = 0  # The file's format version, if a later release wrote the file.
    kernel: str = ""
    detail: str = ""
    fault: str = ""  # Why the file cannot be read. Such a file may be from a later release.


def _read(path: Path, kind: str) -> Entry:
    status = path.stat()
    size, idle_days = status.st_size, (time.time() - status.st_mtime) / _DAY
    if kind not in CACHE_FILE_VERSIONS:
        return Entry(path, kind, size, idle_days)
    try:
        with path.open("rb") as file:
            header = file.read(_HEADER_BYTES)
    except FileNotFoundError:
        raise
    except OSError as error:
        return Entry(path, kind, size, idle_days, fault=str(error.strerror))
    fields = cache_file.read_fields(header)
    # A cache key from a program starts with a digest and a hash. Only the rest is useful to show.
    detail = fields.get("key", "").split(" ", 0 if kind == "build" else 2)[-1]
    if "config" in fields:
        detail += f" -> {fields['config']}"
    newer = cache_file.newer_version(kind, header)
    return Entry(path, kind, size, idle_days, newer, fields.get("kernel", ""), detail)


def entries(cache: Path) -> list[Entry]:
    found = []
    for path in cache.iterdir() if cache.exists() else []:
        name = _NAME.fullmatch(path.name)
        if name and path.is_file() and not path.is_symlink():
            try:
                found.append(_read(path, "leftover" if name[2] else name[1]))
            except FileNotFoundError:
                continue  # A running program replaced or evicted it.
    return sorted(found, key=lambda entry: (entry.kernel, entry.detail))


def removable(entry: Entry, days: float | None) -> bool:
    """Return whether the entry may be removed.

    With `days`, only compiled code that has been unused for that many days may be removed. Tuning
    results are then kept, because they take long to make again.
    """
    if entry.newer_version:
        return False
    if entry.kind == "leftover":
        return entry.idle_days > 1  # A newer file may belong to a running compile.
    return days is None or (entry.kind != "tuning" and entry.idle_days >= days)
