"""Tells a failure of the machine, which may pass, from a fault of the kernel."""

import errno
import os
import signal
import subprocess
from collections.abc import Iterator

_SHORTAGES = (
    errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.ENOMEM, errno.EMFILE, errno.ENFILE,
    errno.EAGAIN, errno.EIO, errno.ESTALE,
)  # fmt: skip
# These come from outside a program. Others, such as SIGSEGV, are its own crash.
_KILLS = (signal.SIGKILL, signal.SIGTERM, signal.SIGXCPU, signal.SIGXFSZ)


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    """Also the errors that a `raise ... from None` has hidden."""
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
        # A shell gives 128 more than the signal's number.
        number = -error.returncode if error.returncode < 0 else error.returncode - 128
        if number in _KILLS:
            return f"a tool that the compiler ran was killed by signal {number}"
    # Another program's shortage reaches us only as text.
    return next((text for text in map(os.strerror, _SHORTAGES) if text in str(error)), "")


def explain_trouble(error: BaseException) -> str:
    """Empty if the machine is not to blame."""
    causes = list(filter(None, map(_cause, _chain(error))))
    if not causes:
        return ""
    return (
        f"compiling failed because of a problem on this machine: {causes[-1]}.\n"
        "  Check the free memory, the resource limits and the free space in TMPDIR. Then try "
        "again."
    )
