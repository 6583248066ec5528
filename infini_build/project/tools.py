"""Finds and runs CMake's programs."""

import contextlib
import importlib
import os
import shlex
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from infini_build.errors import BuildError


def _search_path() -> str:
    """Those that pip installed with us come first: the environment need not be activated."""
    directories = []
    for module, attribute in (("cmake", "CMAKE_BIN_DIR"), ("ninja", "BIN_DIR")):
        with contextlib.suppress(ImportError, AttributeError):
            directories.append(str(getattr(importlib.import_module(module), attribute)))
    return os.pathsep.join(filter(None, [*directories, os.environ.get("PATH", os.defpath)]))


def find(program: str) -> str | None:
    return shutil.which(program, path=_search_path())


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
    result = subprocess.run(
        command,
        env={**os.environ, **environment},
        stdout=subprocess.PIPE if capture else None,
        check=False,
    )
    if result.returncode != 0:
        raise BuildError(
            f"The {step} step failed; its output above has the cause.\n"
            f"  It ran: {shlex.join(command)}"
        )
    return result.stdout.decode(errors="replace") if capture else ""
