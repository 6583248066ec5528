"""Tries something in a copy of this process, so that a failure leaves no trace here."""

import ctypes
import os
import pickle
import signal
import sys
import tempfile
from collections.abc import Callable
from typing import TypeVar

_PR_SET_PDEATHSIG = 1
_Failure = TypeVar("_Failure")


def attempt(work: Callable[[], _Failure | None]) -> _Failure | None:
    """Run `work` in a forked copy of this process.

    If `work` returns None, return None in the copy, which then continues instead of this process.
    Any other result describes a failure, and is returned in this process.
    """
    sys.stdout.flush()
    sys.stderr.flush()
    # Use a file, because a process that the user's code starts would keep a pipe open.
    with tempfile.TemporaryFile() as report:
        if (child := os.fork()) == 0:
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL))
            if (outcome := work()) is not None:
                pickle.dump(outcome, report)
                for output in (report, sys.stdout, sys.stderr):
                    output.flush()
                os._exit(0)
            return None
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if os.fstat(report.fileno()).st_size:
            report.seek(0)
            failure: _Failure = pickle.load(report)
            return failure
    # The copy continued instead of this process, and has ended. End in the same way, so that the
    # client can report it.
    if status < 0:
        os.kill(os.getpid(), -status)
    os._exit(abs(status))
