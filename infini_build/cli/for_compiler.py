"""The private command that wraps the compiler. It imports few modules, so it starts quickly."""

import sys

from infini_build.cli.output import guarded, say
from infini_build.launcher.runtime_objects import compile_unit


def main() -> int:
    """The arguments are the word "object", the build directory and the compiler's command."""
    _, build, *command = sys.argv[1:]
    return guarded(lambda: sys.exit(compile_unit(build, command, say)))
