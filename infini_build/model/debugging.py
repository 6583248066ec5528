"""Which of a project's debug and sanitizer flags its CPU kernels get."""

import re

DEBUG = "-g"
# With it, each load happens at its own line. The worker takes it out of the compiler's command.
EXACT_LINES = "-O0"
# Not "undefined": Triton defines what C++ does not, such as an address in a masked lane.
_SANITIZERS = ("address", "hwaddress", "thread")


def debug_flags(project: list[str]) -> list[str]:
    """`project` is in the order of the command line, where a later flag beats an earlier one."""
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
