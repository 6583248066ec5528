"""Caches what builds compile, under a hash of all the inputs. See docs/formats.md."""

import contextlib
import os
import stat
from collections.abc import Callable
from pathlib import Path

from infini_build import files
from infini_build.errors import BuildError
from infini_build.model import cache_file
from infini_build.model.formats import CACHE_MEBIBYTES

_KIND = "build"


def users_directory() -> Path:
    """Return the directory of the kernel cache, which running programs also use."""
    if chosen := os.environ.get("INFINI_JIT_CACHE_DIR"):
        return Path(chosen)
    if (base := os.environ.get("XDG_CACHE_HOME", "")).startswith("/"):
        return Path(base, "infini-build")
    if home := os.environ.get("HOME"):
        return Path(home, ".cache/infini-build")
    raise BuildError(
        "The kernel cache has no directory, because HOME is not set.\n"
        "  Set INFINI_JIT_CACHE_DIR to a writable directory."
    )


def _limit() -> int:
    text = os.environ.get("INFINI_JIT_CACHE_LIMIT") or str(CACHE_MEBIBYTES)
    if not (text.isascii() and text.isdigit() and int(text)):
        raise BuildError(
            f"INFINI_JIT_CACHE_LIMIT is '{text}'.\n  Set it to a whole number of MiB above 0."
        )
    return int(text) << 20


class BuildCache:
    """The cache only saves time, so a failure to read or write a file does not fail the build."""

    def __init__(self, directory: Path, warn: Callable[[str], None]) -> None:
        self._directory = directory
        self._warn = warn
        self._grown = self._failed = False

    @classmethod
    def of_user(cls, warn: Callable[[str], None]) -> "BuildCache":
        """Open the user's cache. Raise BuildError, with the reason, if the cache cannot be used."""
        directory = users_directory()
        try:
            directory.mkdir(0o700, parents=True, exist_ok=True)
            mode = directory.stat().st_mode
        except OSError as error:
            raise BuildError(
                f"The cache directory {directory} cannot be created: {error.strerror}.\n"
                "  Set INFINI_JIT_CACHE_DIR to a writable directory."
            ) from None
        if mode & stat.S_IWOTH:
            raise BuildError(
                f"Everybody can write to the cache {directory}. This is unsafe, because the cache "
                "contains executable code.\n"
                "  Run chmod o-w on that directory, or set INFINI_JIT_CACHE_DIR to another "
                "directory."
            )
        return cls(directory, warn)

    def _path(self, digest: str) -> Path:
        return self._directory / f"{digest[:16]}.{_KIND}"

    def get(self, digest: str) -> cache_file.CacheFile | None:
        path = self._path(digest)
        try:
            found = cache_file.read(_KIND, path.read_bytes()) if path.is_file() else None
        except OSError:
            return None
        if found is None or found.fields.get("digest") != digest:
            return None
        with contextlib.suppress(OSError):
            os.utime(path)
        return found

    def put(self, digest: str, content: bytes, **fields: str) -> None:
        data = cache_file.write(_KIND, {"digest": digest, **fields}, content)
        try:
            files.write(self._path(digest), data)
            self._grown = True
        except OSError as error:
            if not self._failed:
                self._warn(
                    f"warning: the code that this build compiles is not cached ({self._directory}: "
                    f"{error.strerror}). Set INFINI_JIT_CACHE_DIR to a writable directory."
                )
            self._failed = True

    def trim(self) -> None:
        """If the cache exceeds its size limit, remove the least recently used files."""
        if not self._grown:
            return
        found = []
        for path in self._directory.glob(f"{'[0-9a-f]' * 16}.{_KIND}"):
            with contextlib.suppress(OSError):
                found.append((path.lstat(), path))
        excess = sum(status.st_size for status, _ in found) - _limit()
        for status, path in sorted(found, key=lambda pair: pair[0].st_mtime_ns):
            if excess <= 0:
                return
            with contextlib.suppress(OSError):
                if stat.S_ISREG(status.st_mode) and not cache_file.newer_version(
                    _KIND, path.read_bytes()
                ):
                    path.unlink()
                    excess -= status.st_size
