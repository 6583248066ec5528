"""Distinguishes a problem of the machine, which may be temporary, from a bug in the kernel."""

import errno
import os
import signal
import subprocess
from collections.abc import Iterator

_SHORTAGES = (
    errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.ENOMEM, errno.EMFILE, errno.ENFILE,
    errno.EAGAIN, errno.EIO, errno.ESTALE,
)  # fmt: skip
# These signals are sent from outside a process. Others, such as SIGSEGV, mean that it crashed.
_KILLS = (signal.SIGKILL, signal.SIGTERM, signal.SIGXCPU, signal.SIGXFSZ)


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    """Yield the error and its causes, including those that `raise ... from None` has hidden."""
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _cause(error: BaseException) -> str:
    if isinstance(error, MemoryError):
        return "out of memory"
    if isinstance(error, OSError) and error.errno in _SHORTAGES:
        return str(error)
    if isinstance(error, subprocess.CalledProcessError):
        # A shell reports a signal as 128 plus the signal's number.
        number = -error.returncode if error.returncode < 0 else error.returncode - 128
        if number in _KILLS:
            return f"a tool that the compiler ran was killed by signal {number}"
    # When another process runs out of a resource, we see only the text of its error.
    return next((text for text in map(os.strerror, _SHORTAGES) if text in str(error)), "")


def explain_trouble(error: BaseException) -> str:
    """Return a message, or an empty string if the machine did not cause the error."""
    causes = list(filter(None, map(_cause, _chain(error))))
    if not causes:
        return ""
    return (
        f"compiling failed because of a problem on this machine: {causes[-1]}.\n"
        "  Check the free memory, the resource limits and the free space in TMPDIR. Then try "
        "again."
    )
