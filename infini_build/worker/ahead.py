"""Compiles the variants that will be asked for next, in copies of this process."""

import contextlib
import functools
import os
import select
import signal
import socket
import tempfile
from collections.abc import Callable
from io import BufferedIOBase
from typing import NamedTuple

from ..model import protocol
from ..model.protocol import CompileRequest
from .process import SOCKET, start_copy

# A verdict and its payload.
Answer = list[bytes]

# Any other verdict may come from compiling many at once, so the compile is tried again alone.
_LASTING = (protocol.OK, protocol.FAILED, protocol.UNFIT)


class _Copy(NamedTuple):
    connection: socket.socket
    stream: BufferedIOBase

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self.stream.close()
        self.connection.close()


class Compilers:
    """`knowledge` gives a digest of what compiling has taught the process about the kernel.

    A copy's answer is dropped if the copy has learned something that this process has not.
    """

    def __init__(
        self, compile_here: Callable[[CompileRequest], Answer], knowledge: Callable[[], bytes]
    ) -> None:
        self._compile_here = compile_here
        self._knowledge = knowledge
        self._known = {knowledge()}
        self._idle: list[_Copy] = []
        self._busy: dict[CompileRequest, _Copy] = {}
        self._done: dict[CompileRequest, list[bytes]] = {}
        # A compile may start threads, and a copy would lack them. So each copy is made from one
        # that is made now, and that never compiles.
        self._orders, theirs = socket.socketpair()
        with theirs:
            start_copy(functools.partial(self._make_copies, theirs))

    def _make_copies(self, orders: socket.socket) -> None:
        os.close(SOCKET)
        self._orders.close()
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        while descriptors := socket.recv_fds(orders, 1, 1)[1]:  # type: ignore[misc]
            with socket.socket(fileno=descriptors[0]) as connection, contextlib.suppress(OSError):
                start_copy(functools.partial(self._work, connection))

    def _work(self, connection: socket.socket) -> None:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        stream = connection.makefile("rwb")
        # Error messages read what was printed, so each copy has its own file.
        with tempfile.TemporaryFile() as output:
            os.dup2(output.fileno(), 1)
            os.dup2(output.fileno(), 2)
        while True:
            request = CompileRequest(*protocol.read_frames(stream, 2))
            start = os.fstat(2).st_size
            answer = self._compile_here(request)
            printed = os.pread(2, os.fstat(2).st_size - start, start)
            protocol.write_frames(stream, [*answer, printed, self._knowledge()])

    def _start(self, request: CompileRequest) -> None:
        try:
            if not self._idle:
                ours, theirs = socket.socketpair()
                with theirs:
                    socket.send_fds(self._orders, [b"."], [theirs.fileno()])
                self._idle.append(_Copy(ours, ours.makefile("rwb")))
            copy = self._idle.pop()
            protocol.write_frames(copy.stream, request)
            self._busy[request] = copy
        except OSError:
            self._done[request] = []

    def _collect(self, *, wait: bool) -> None:
        connections = [copy.connection for copy in self._busy.values()]
        nothing: list[socket.socket] = []
        ready = select.select(connections, nothing, nothing, None if wait else 0)[0]
        for request, copy in list(self._busy.items()):
            if copy.connection not in ready:
                continue
            del self._busy[request]
            try:
                self._done[request] = protocol.read_frames(copy.stream, 4)
                self._idle.append(copy)
            except (EOFError, OSError):
                self._done[request] = []
                copy.close()

    def _wait_for(self, wanted: list[CompileRequest], jobs: int) -> list[bytes]:
        """Give what a copy sent for the first, and keep copies busy with the others."""
        self._collect(wait=False)
        while True:
            for request in wanted:
                if len(self._busy) < jobs and not (request in self._busy or request in self._done):
                    self._start(request)
            if wanted[0] in self._done:
                return self._done.pop(wanted[0])
            self._collect(wait=True)

    def answer(self, request: CompileRequest, following: list[CompileRequest], jobs: int) -> Answer:
        """At most `jobs` compile at once. The answer is the one that this process would give."""
        begun = request in self._busy or request in self._done
        sent = (
            self._wait_for([request, *following], jobs) if begun or (jobs > 1 and following) else []
        )
        while self._idle and not following:
            self._idle.pop().close()
        if sent and sent[0] in _LASTING and sent[3] in self._known:
            os.write(2, sent[2])
            return sent[:2]
        answer = self._compile_here(request)
        self._known.add(self._knowledge())
        return answer
