"""Compiles one unit of our runtime, or takes its object from the user's cache."""

import hashlib
import itertools
import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

from infini_build import files
from infini_build.errors import BuildError
from infini_build.launcher.build_cache import BuildCache

# The word after each of these flags is only a path, so it is not part of the cache key.
_PLACES = {"-o", "-c", "-MT", "-MF", "-isystem"}
# Each of these flags writes a second file, reads a file that no flag names, or hides the strings in
# the object file.
_NOT_CACHED = (
    "--coverage", "-ftest-coverage", "-fprofile-", "-fauto-profile", "-fbranch-probabilities",
    "-gsplit-dwarf", "-gz", "-save-temps", "-ftime-trace", "-fdump-", "-fstack-usage",
    "-fsave-optimization-record", "-fcallgraph-info", "-fplugin", "-Xclang", "@",
)  # fmt: skip


def _flags(command: list[str]) -> Iterator[str]:
    for before, word in itertools.pairwise(command):
        if _PLACES.isdisjoint({before, word}) and not word.startswith(("-I", "-include/")):
            yield word


def _digest(command: list[str], build: str) -> str | None:
    """Return the cache key, or None if preprocessing fails.

    Preprocessing also writes the depfile.
    """
    flags = list(_flags(command))
    output = command.index("-o")
    words = [word for word in command[:output] + command[output + 2 :] if word != "-c"]
    # Only with these flags does an object record where its sources are.
    has_places = any(flag.startswith(("-g", "-fsanitize")) for flag in flags)
    text = subprocess.run(
        [*words, "-E", "-dD", *([] if has_places else ["-P"])], capture_output=True, check=False
    )
    if text.returncode != 0:
        return None
    version = subprocess.run([command[0], "--version"], capture_output=True, check=False).stdout
    compiler = Path(shutil.which(command[0]) or command[0]).stat()
    named = (Path(flag.partition("=")[2]) for flag in flags)
    parts = [
        version,
        b"%d %d" % (compiler.st_size, compiler.st_mtime_ns),
        *map(os.fsencode, flags),
        *(path.read_bytes() for path in named if os.path.isfile(path)),  # noqa: PTH113 - A flag may be too long.
        text.stdout,
    ]
    return hashlib.sha256(b"\0".join(parts).replace(os.fsencode(build), b".")).hexdigest()


def compile_unit(build: str, command: list[str], warn: Callable[[str], None]) -> int:
    """Return the compiler's exit status."""

    def run() -> int:
        return subprocess.run(command, check=False).returncode

    if "-o" not in command or any(word.startswith(_NOT_CACHED) for word in command):
        return run()
    try:
        cache = BuildCache.of_user(warn)
    except BuildError:
        return run()  # The configure step has already printed the reason.
    if (digest := _digest(command, build)) is None:
        return run()
    output = Path(command[command.index("-o") + 1])
    if found := cache.get(digest):
        files.write(output, found.content)
        return 0
    status = run()
    if status == 0 and os.fsencode(build) not in (content := output.read_bytes()):
        unit = next((part for part in output.parts if part.endswith(".dir")), output.name)
        cache.put(digest, content, kernel="runtime", key=unit.removesuffix(".dir"))
        cache.trim()
    return status
