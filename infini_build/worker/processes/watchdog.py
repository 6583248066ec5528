"""Runs work in a child process. The parent runs no user code, so the parent cannot hang."""

import contextlib
import ctypes
import os
import select
import signal
from collections.abc import Callable

from .forking import ending, start_copy, wait_for

# The lower file descriptors are the standard streams and our own archive.
SOCKET = 4
_PATIENCE_MS = 100
_PR_SET_CHILD_SUBREAPER = 36


def run_watched(work: Callable[[], None]) -> str:
    """Wait until `work` and all of its child processes have ended, and return how `work` ended.

    If the client closes the socket first, all of these processes are killed.
    """
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1)
    child_lives, held = os.pipe()

    def in_own_group() -> None:
        os.setpgid(0, 0)
        work()

    child = start_copy(in_own_group)
    # Both the parent and the child do this, because either may run first.
    with contextlib.suppress(ProcessLookupError):
        os.setpgid(child, 0)
    os.close(held)
    events = select.poll()
    events.register(SOCKET, select.POLLRDHUP)
    events.register(child_lives, select.POLLIN)
    # A process that the child forked may keep the pipe open after the child is killed. The child is
    # not reaped yet, so that its process id still identifies its group.
    while not os.waitid(os.P_PID, child, os.WEXITED | os.WNOHANG | os.WNOWAIT):
        if any(descriptor == SOCKET for descriptor, _ in events.poll(_PATIENCE_MS)):
            break
    os.killpg(child, signal.SIGKILL)
    status = wait_for(child)
    with contextlib.suppress(ChildProcessError):
        while True:
            os.waitpid(-child, 0)
    return ending(status)
