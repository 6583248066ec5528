"""A toolkit's environment, as text for a POSIX shell."""

import shlex
from pathlib import Path

from infini_build.toolkits.search import Toolkit


def search_paths(toolkit: Toolkit) -> dict[str, list[Path]]:
    """Return the directories to put at the front of each variable."""
    return {"PATH": toolkit.program_path, "LD_LIBRARY_PATH": toolkit.run_path}


def exports(toolkit: Toolkit) -> str:
    """Return export commands that also work under `set -u`.

    They add no empty entry to a search path, because an empty entry means the working directory.
    """
    lines = [
        f"export {name}={shlex.quote(str(path))}" for name, path in toolkit.environment.items()
    ]
    for name, paths in (
        search_paths(toolkit) | {"CMAKE_PREFIX_PATH": toolkit.package_path}
    ).items():
        if paths:
            lines.append(
                f'export {name}={shlex.quote(":".join(map(str, paths)))}"${{{name}:+:${name}}}"'
            )
    return "".join(f"{line}\n" for line in lines)
