"""Forks a worker that has done a part of an import, for each job that continues that import."""

import contextlib
import fcntl
import functools
import gc
import os
import socket
import stat
import threading
from collections.abc import Callable, Iterator
from io import BufferedIOBase
from pathlib import Path

from ...model import protocol
from ...model.failures import KernelError
from ..processes.forking import ending, start_copy, wait_for
from ..processes.watchdog import SOCKET


def _readable_files() -> set[int]:
    found = set()
    for descriptor in [int(path.name) for path in Path("/proc/self/fd").iterdir()]:
        with contextlib.suppress(OSError):
            mode = fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE
            if mode != os.O_WRONLY and not stat.S_ISCHR(os.fstat(descriptor).st_mode):
                found.add(descriptor)
    return found


@contextlib.contextmanager
def refusing_shared_state() -> Iterator[None]:
    """Copies would share their position in an open file, and would not have a running thread."""
    before = _readable_files()
    yield
    if threading.active_count() > 1 or _readable_files() - before:
        raise KernelError("This import cannot be shared.")


def _watch(stream: BufferedIOBase, converse: Callable[[], None], given: list[int]) -> None:
    connection, output = given
    os.dup2(connection, SOCKET, inheritable=False)
    os.dup2(output, 1)
    os.dup2(output, 2)
    os.close(connection)
    os.close(output)
    status = wait_for(start_copy(converse))
    protocol.write_frames(stream, [protocol.DIED, ending(status).encode()])


def serve_copies(stream: BufferedIOBase, converse: Callable[[], None]) -> None:
    """In each copy, `stream` leads to the copy's own client. See model/protocol.py."""
    gc.freeze()
    with socket.socket(fileno=os.dup(SOCKET)) as orders:

        def watch(given: list[int]) -> None:
            orders.close()
            _watch(stream, converse, given)

        while given := socket.recv_fds(orders, 1, 2)[1]:  # type: ignore[misc]
            start_copy(functools.partial(watch, given))
            for descriptor in given:
                os.close(descriptor)
