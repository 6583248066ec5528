"""Runs the worker at build time."""

import contextlib
import os
import socket
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from io import BufferedIOBase
from pathlib import Path
from typing import IO

from infini_build.errors import BuildError
from infini_build.launcher import isolation
from infini_build.model import protocol
from infini_build.model.description import Description
from infini_build.model.job import Job
from infini_build.model.operator import Trace
from infini_build.model.protocol import CompileRequest
from infini_build.model.variables import WORKER_VARIABLES

_OUTPUT_TAIL = 2000


class KernelError(BuildError):
    """The error is caused by the kernel, not by the machine."""


class UnfitError(KernelError):
    """The kernel or the assembler rejected a variant's constants."""


class UntranslatedError(KernelError):
    """C++ cannot compute the heuristic for `name`."""

    def __init__(self, payload: str) -> None:
        self.name, _, message = payload.partition("\n")
        super().__init__(message)


_REFUSALS: dict[bytes, type[BuildError]] = {
    protocol.UNTRANSLATED: UntranslatedError,
    protocol.FAILED: KernelError,
    protocol.UNFIT: UnfitError,
}


@dataclass(frozen=True)
class WorkerCommand:
    python: str
    archive: Path
    library_path: list[str]
    hidden: frozenset[str] = frozenset()  # Environment variables that the worker does not get.


@dataclass
class Worker:
    _process: subprocess.Popen[bytes] | None  # None for a copy of another worker.
    _socket: socket.socket
    _stream: BufferedIOBase
    _output: IO[bytes]
    _python: str

    def ask(self, *frames: bytes) -> bytes:
        try:
            protocol.write_frames(self._stream, frames)
            verdict, payload = protocol.read_frames(self._stream, 2)
        except (EOFError, ConnectionError):
            if not self._process:
                raise self._death("its parent process has ended") from None
            status = self._process.wait()
            how = f"signal {-status}" if status < 0 else f"exit status {status}"
            raise self._death(how) from None
        if verdict == protocol.DIED:
            raise self._death(payload.decode())
        if verdict != protocol.OK:
            raise _REFUSALS.get(verdict, BuildError)(payload.decode())
        return payload

    def _death(self, how: str) -> BuildError:
        printed = self.printed()[-_OUTPUT_TAIL:].strip()
        return BuildError(
            f"The compiler ({self._python}) ended without an answer ({how})."
            + (f" It printed:\n{printed}" if printed else "")
        )

    def _request(self, verb: bytes, text: bytes = b"") -> bytes:
        return self.ask(verb, text, b"", b"")

    def describe(self) -> Description:
        return Description.decode(self._request(protocol.DESCRIBE))

    def trace(self) -> Trace:
        return Trace.decode(self._request(protocol.TRACE))

    def resolve(self, signature: str) -> str:
        return self._request(protocol.RESOLVE, signature.encode(errors="surrogateescape")).decode()

    def compile(self, signature: str, following: Sequence[str] = (), jobs: int = 1) -> bytes:
        """The worker also starts to compile `following`, and runs `jobs` compilers in total."""
        first, *others = (CompileRequest(s.encode(), b"embedded") for s in [signature, *following])
        return self.ask(protocol.COMPILE, *first, protocol.write_ahead(others, jobs))

    def vet(self, known: str, more: str) -> str:
        # The pruner may work only at run time, where more is known of the call and of the card.
        with contextlib.suppress(KernelError):
            return self.ask(protocol.VET, known.encode(), more.encode(), b"").decode()
        return ""

    def has_learned(self) -> bool:
        """Whether a compile has read a file or a variable that the import did not read."""
        return bool(self._request(protocol.LEARNED))

    def printed(self) -> str:
        descriptor = self._output.fileno()
        return os.pread(descriptor, os.fstat(descriptor).st_size, 0).decode(errors="replace")

    def fork(self, job: Job, target: str) -> contextlib.AbstractContextManager["Worker"]:
        """Continue this worker's import in a copy. This worker's own job must have no kernel."""

        def start(connection: int, output: int) -> None:
            # If this fails, the copy's socket is closed, and its first request reports that.
            with contextlib.suppress(OSError):
                socket.send_fds(self._socket, [b"."], [connection, output])

        return _converse(start, self._python, job, target)


@contextlib.contextmanager
def _converse(
    start: Callable[[int, int], subprocess.Popen[bytes] | None], python: str, job: Job, target: str
) -> Iterator[Worker]:
    """`start` gets the file descriptors for the worker's socket and for its output."""
    ours, theirs = socket.socketpair()
    with ours, tempfile.TemporaryFile() as output:
        with theirs:
            process = start(theirs.fileno(), output.fileno())
        stream = ours.makefile("rwb")
        try:
            worker = Worker(process, ours, stream, output, python)
            worker.ask(job.encode(), target.encode())
            yield worker
        finally:
            # The worker exits when its socket closes.
            ours.shutdown(socket.SHUT_RDWR)
            with contextlib.suppress(OSError):
                stream.close()
            if process:
                process.wait()


def start_worker(
    command: WorkerCommand, job: Job, target: str
) -> contextlib.AbstractContextManager[Worker]:
    environment = isolation.environment_for(command.python) | WORKER_VARIABLES
    environment = {name: text for name, text in environment.items() if name not in command.hidden}
    if command.library_path:
        inherited = environment.get("LD_LIBRARY_PATH")
        environment["LD_LIBRARY_PATH"] = os.pathsep.join(
            filter(None, [*command.library_path, inherited])
        )

    def start(connection: int, output: int) -> subprocess.Popen[bytes]:
        try:
            return subprocess.Popen(
                [command.python, str(command.archive)],
                stdin=connection,
                stdout=output,
                stderr=output,
                env=environment,
                start_new_session=True,
            )
        except OSError as error:
            raise BuildError(
                f"Cannot start {command.python}: {error.strerror}.\n"
                "  Set INFINI_JIT_PYTHON to a Python that has Triton."
            ) from None

    return _converse(start, command.python, job, target)
