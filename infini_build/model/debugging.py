"""Selects the project's debug and sanitizer flags that also apply to its CPU kernels."""

import re

DEBUG = "-g"
# With this flag, each load happens at its own source line. The worker removes the flag from the
# compiler's command.
EXACT_LINES = "-O0"
# "undefined" is left out, because Triton allows things that are undefined in C++, such as an
# invalid address in a masked lane.
_SANITIZERS = ("address", "hwaddress", "thread")


def debug_flags(project: list[str]) -> list[str]:
    """`project` has the flags in command-line order, so a later flag overrides an earlier flag."""
    debug = optimised = False
    sanitizers: set[str] = set()
    for flag in project:
        if level := re.fullmatch(r"-g(?:gdb)?([0-3]?)|-g(?:dwarf.*|line-tables-only)", flag):
            debug = level[1] != "0"
        elif flag.startswith("-O"):
            optimised = flag not in {"-O0", "-Og"}
        elif named := re.fullmatch(r"-f(no-)?sanitize=(.*)", flag):
            names = set(_SANITIZERS if named[2] == "all" else named[2].split(","))
            sanitizers = sanitizers - names if named[1] else sanitizers | names
    checks = [f"-fsanitize={name}" for name in _SANITIZERS if name in sanitizers]
    if not (debug or checks):
        return []
    return [DEBUG, *checks, *[EXACT_LINES] * bool(checks or not optimised)]
