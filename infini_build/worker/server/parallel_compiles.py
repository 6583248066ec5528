"""Compiles the variants that will be requested next, in forked copies of this process."""

import contextlib
import functools
import os
import signal
import socket
import tempfile
from collections.abc import Callable, Sequence
from multiprocessing import connection
from typing import TypeAlias

from ...model import protocol
from ...model.protocol import CompileRequest
from ..processes.forking import start_copy
from ..processes.watchdog import SOCKET

# A verdict and its payload.
Answer = list[bytes]

# Any other verdict may be caused by compiling in parallel, so that compile is repeated alone.
_LASTING = (protocol.OK, protocol.FAILED, protocol.UNFIT)
# A connection to a copy. Each message is a request, or a reply.
_Copy: TypeAlias = "connection.Connection[Sequence[bytes], Sequence[bytes]]"


class Compilers:
    """Compiles variants in parallel, and returns the answers one at a time.

    Compiling can change the kernel's description. `knowledge` returns a digest of the parts that
    can change. A copy's answer is dropped if this process has never had the copy's digest.
    """

    def __init__(
        self, compile_here: Callable[[CompileRequest], Answer], knowledge: Callable[[], bytes]
    ) -> None:
        self._compile_here = compile_here
        self._knowledge = knowledge
        self._known = {knowledge()}
        self._idle: list[_Copy] = []
        self._busy: dict[CompileRequest, _Copy] = {}
        self._done: dict[CompileRequest, Sequence[bytes]] = {}
        # A compile may start threads, and a forked copy would not have them. So each copy is forked
        # from a template process, which is forked here and never compiles. This cannot wait for the
        # first request to compile, because describing a kernel may also run the compiler.
        self._orders, theirs = socket.socketpair()
        with theirs:
            start_copy(functools.partial(self._make_copies, theirs))

    def _make_copies(self, orders: socket.socket) -> None:
        os.close(SOCKET)
        self._orders.close()
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        while descriptors := socket.recv_fds(orders, 1, 1)[1]:  # type: ignore[misc]
            parent: _Copy = connection.Connection(descriptors[0])
            with parent, contextlib.suppress(OSError):
                start_copy(functools.partial(self._work, parent))

    def _work(self, parent: _Copy) -> None:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        # Error messages quote what the compiler printed, so each copy has its own output file.
        with tempfile.TemporaryFile() as output:
            os.dup2(output.fileno(), 1)
            os.dup2(output.fileno(), 2)
        while True:
            request = CompileRequest(*parent.recv())
            start = os.fstat(2).st_size
            answer = self._compile_here(request)
            printed = os.pread(2, os.fstat(2).st_size - start, start)
            parent.send([*answer, printed, self._knowledge()])

    def _start(self, request: CompileRequest) -> None:
        try:
            if not self._idle:
                ours, theirs = socket.socketpair()
                with theirs:
                    socket.send_fds(self._orders, [b"."], [theirs.fileno()])
                self._idle.append(connection.Connection(ours.detach()))
            copy = self._idle.pop()
            copy.send(request)
            self._busy[request] = copy
        except OSError:
            self._done[request] = []

    def _collect(self, *, wait: bool) -> None:
        ready = connection.wait(self._busy.values(), None if wait else 0)
        for request, copy in list(self._busy.items()):
            if copy not in ready:
                continue
            del self._busy[request]
            try:
                self._done[request] = copy.recv()
                self._idle.append(copy)
            except (EOFError, OSError):
                self._done[request] = []
                copy.close()

    def _wait_for(self, wanted: list[CompileRequest], jobs: int) -> Sequence[bytes]:
        """Return a copy's reply to the first request. Keep the copies busy with the others."""
        self._collect(wait=False)
        while True:
            for request in wanted:
                if len(self._busy) < jobs and not (request in self._busy or request in self._done):
                    self._start(request)
            if wanted[0] in self._done:
                return self._done.pop(wanted[0])
            self._collect(wait=True)

    def answer(self, request: CompileRequest, following: list[CompileRequest], jobs: int) -> Answer:
        """Return the answer that this process would give.

        At most `jobs` variants compile at the same time.
        """
        begun = request in self._busy or request in self._done
        sent = (
            self._wait_for([request, *following], jobs) if begun or (jobs > 1 and following) else []
        )
        while self._idle and not following:
            self._idle.pop().close()
        if sent and sent[0] in _LASTING and sent[3] in self._known:
            os.write(2, sent[2])
            return list(sent[:2])
        answer = self._compile_here(request)
        self._known.add(self._knowledge())
        return answer
