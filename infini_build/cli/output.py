"""Prints messages, and turns errors into exit statuses."""

import sys
from collections.abc import Callable

from infini_build.errors import BuildError, UsageError

_INTERRUPTED = 130


def say(text: str) -> None:
    # On a terminal, Ninja leaves its status line unfinished.
    clear = "\r\x1b[K" if sys.stderr.isatty() else ""
    sys.stderr.write(f"{clear}{text}\n")
    sys.stderr.flush()


def guarded(command: Callable[[], None], prefix: str = "") -> int:
    """Run a command, and return its exit status. A user's mistake prints no traceback."""
    try:
        command()
    except BuildError as error:
        say(f"{prefix}{error}")
        return 2 if isinstance(error, UsageError) else 1
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        say(
            f"{prefix}{place}{error.strerror or error}.\n"
            "  Check the path, its permissions and the free disk space."
        )
        return 1
    except KeyboardInterrupt:
        return _INTERRUPTED
    return 0
