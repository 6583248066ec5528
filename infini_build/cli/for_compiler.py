"""The private command that CMake puts before the compiler. It imports little, to start quickly."""

import sys

from infini_build.cli.output import guarded, say
from infini_build.launcher.runtime_objects import compile_unit


def main() -> int:
    """The arguments are: object, the build directory, the project's launcher, --then, a command."""
    _, build, *words = sys.argv[1:]
    then = words.index("--then")
    return guarded(lambda: sys.exit(compile_unit(build, words[:then], words[then + 1 :], say)))
