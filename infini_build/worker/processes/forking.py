"""Runs work in a forked copy of this process. A copy is killed when its parent ends."""

import ctypes
import os
import pickle
import random
import signal
import sys
import tempfile
import traceback
import warnings
from collections.abc import Callable
from typing import NoReturn, TypeVar

_PR_SET_PDEATHSIG = 1
_Failure = TypeVar("_Failure")


def _fork() -> int:
    sys.stdout.flush()
    sys.stderr.flush()
    # Python seeds a child's generator again, but the user's code may have chosen the seed.
    generator = random.getstate()
    with warnings.catch_warnings():
        # The child uses none of the threads that a library has started.
        warnings.simplefilter("ignore", DeprecationWarning)
        child = os.fork()
    if child == 0:
        random.setstate(generator)
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL))
    return child


def wait_for(child: int) -> int:
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def ending(status: int) -> str:
    return f"signal {-status}" if status < 0 else f"exit status {status}"


def _end_with(status: int) -> NoReturn:
    """End in the same way as a copy did, so that the client can report it."""
    if status < 0:
        os.kill(os.getpid(), -status)
    os._exit(abs(status))


def start_copy(work: Callable[[], None]) -> int:
    """Return the copy's process id, and do not wait."""
    if child := _fork():
        return child
    status = 1
    try:
        work()
        status = 0
    except (EOFError, ConnectionError):
        pass
    except BaseException:
        traceback.print_exc()
    os._exit(status)


def run_in_copy(work: Callable[[], None]) -> None:
    """Wait for the copy. If the copy dies, this process ends too."""
    if status := wait_for(start_copy(work)):
        _end_with(status)


def attempt(work: Callable[[], _Failure | None]) -> _Failure | None:
    """Try something, so that a failure leaves no trace in this process.

    If `work` returns None, return None in the copy, which then continues instead of this process.
    Any other result describes a failure, and is returned in this process.
    """
    # Use a file, because a process that the user's code starts would keep a pipe open.
    with tempfile.TemporaryFile() as report:
        if (child := _fork()) == 0:
            if (outcome := work()) is not None:
                pickle.dump(outcome, report)
                for output in (report, sys.stdout, sys.stderr):
                    output.flush()
                os._exit(0)
            return None
        status = wait_for(child)
        if os.fstat(report.fileno()).st_size:
            report.seek(0)
            failure: _Failure = pickle.load(report)
            return failure
    _end_with(status)
