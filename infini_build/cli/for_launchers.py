"""The private commands that generate a target's launchers. Every build runs them."""

import sys
from pathlib import Path

from infini_build.cli.output import guarded, say
from infini_build.launcher.inputs import outdated


def _run(command: str, directory: str, *names: str) -> None:
    specs = [Path(directory, f"{name}.json") for name in names]
    if specs := specs if command == "headers" else outdated(specs):
        # These imports are late, so that a build with nothing to do is quick.
        from infini_build.launcher.step import run_step  # noqa: PLC0415
        from infini_build.project import progress  # noqa: PLC0415

        run_step(specs, progress.sender(say), headers_only=command == "headers")


def main() -> int:
    return guarded(lambda: _run(*sys.argv[1:]))
