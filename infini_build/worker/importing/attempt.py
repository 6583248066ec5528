"""Tries something in a copy of this process, so that a failure leaves no trace here."""

import ctypes
import os
import pickle
import signal
import sys
import tempfile
from collections.abc import Callable

from ...model.failures import KernelError, UnavailableError

_PR_SET_PDEATHSIG = 1


def attempt(work: Callable[[], None]) -> KernelError | UnavailableError | None:
    """Run `work` in a forked copy of this process.

    If `work` succeeds, return None in the copy, which then continues instead of this process. If
    `work` fails, return its error in this process.
    """
    sys.stdout.flush()
    sys.stderr.flush()
    # Use a file, because a process that the user's code starts would keep a pipe open.
    with tempfile.TemporaryFile() as report:
        if (child := os.fork()) == 0:
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL))
            try:
                work()
            except (KernelError, UnavailableError) as error:
                pickle.dump(error, report)
                for output in (report, sys.stdout, sys.stderr):
                    output.flush()
                os._exit(0)
            return None
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if os.fstat(report.fileno()).st_size:
            report.seek(0)
            failure: KernelError | UnavailableError = pickle.load(report)
            return failure
    # The copy continued instead of this process, and has ended. End in the same way, so that the
    # client can report it.
    if status < 0:
        os.kill(os.getpid(), -status)
    os._exit(abs(status))
