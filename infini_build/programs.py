"""Finds and runs the programs that a step needs."""

import contextlib
import importlib
import os
import shlex
import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from infini_build.errors import BuildError


def _search_path() -> str:
    """Prefer the CMake and Ninja that pip installed, even if their environment is not active."""
    directories = []
    for module, attribute in (("cmake", "CMAKE_BIN_DIR"), ("ninja", "BIN_DIR")):
        with contextlib.suppress(ImportError, AttributeError):
            directories.append(str(getattr(importlib.import_module(module), attribute)))
    return os.pathsep.join(filter(None, [*directories, os.environ.get("PATH", os.defpath)]))


def find(program: str) -> str | None:
    return shutil.which(program, path=_search_path())


@contextlib.contextmanager
def started(command: Sequence[str], **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
    """Start a process and wait for it. An interrupt sends SIGTERM, so srun can cancel its job."""
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
            process.wait()
        except BaseException:
            process.terminate()
            process.wait()
            raise


def run(
    step: str,
    arguments: Sequence[str | Path],
    environment: Mapping[str, str],
    *,
    capture: bool = False,
) -> str:
    program = find(str(arguments[0]))
    if program is None:
        raise BuildError(f"{arguments[0]} was not found.\n  Install it: pip install cmake ninja")
    command = [program, *map(str, arguments[1:])]
    stdout = subprocess.PIPE if capture else None
    with started(command, env={**os.environ, **environment}, stdout=stdout) as process:
        output = process.stdout.read() if process.stdout else b""
    if process.returncode != 0:
        raise BuildError(
            f"The {step} step failed. Its output, above, shows the cause.\n"
            f"  The command was: {shlex.join(command)}"
        )
    return output.decode(errors="replace")
