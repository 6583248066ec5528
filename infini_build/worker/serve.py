"""The worker's process: its surroundings, its conversation and its end."""

import contextlib
import importlib
import os
import select
import shutil
import signal
import socket
import sys
import tempfile
import threading
from collections.abc import Iterator
from io import BufferedIOBase
from pathlib import Path
from typing import NoReturn

from . import protocol
from .failures import KernelError, UnavailableError
from .job import Job

# They would change what "compile for this target" means, or send it to a shared cache.
_OVERRULED = ("TRITON_INTERPRET", "TRITON_OVERRIDE_ARCH", "TRITON_CACHE_MANAGER")
_FIRST_STRAY_DESCRIPTOR = 4


def _leave(directory: str) -> NoReturn:
    """End this process and any compiler that it started: they are one process group."""
    shutil.rmtree(directory, ignore_errors=True)
    if os.getpgrp() == os.getpid():
        os.killpg(0, signal.SIGKILL)
    os._exit(0)


def _leave_with_parent(connection: socket.socket, directory: str) -> None:
    hangup = select.poll()
    hangup.register(connection, select.POLLHUP)
    hangup.poll()
    _leave(directory)


def _set_environment(job: Job, directory: str) -> None:
    for name, path in job.toolkit_environment.items():
        # The toolkit's root is corrected. A user's own choice of compiler stands.
        chosen = name.startswith("TRITON_") and os.environ.get(name)
        if not chosen and Path(path).exists():
            os.environ[name] = path
    os.environ.update(job.environment)
    for name in _OVERRULED:
        os.environ.pop(name, None)
    # Triton's own cache breaks when many ranks share it on a network file system.
    os.environ["TRITON_CACHE_DIR"] = os.environ["TMPDIR"] = tempfile.tempdir = directory


def _require_triton(job: Job) -> None:
    try:
        importlib.import_module("triton.language")
    except Exception as error:
        missing = isinstance(error, ModuleNotFoundError) and error.name == "triton"
        problem = (
            "has no Triton"
            if missing
            else f"cannot import Triton ({type(error).__name__}: {error})"
        )
        wanted = job.triton or (
            "the vendor's Triton" if job.backend == "hip" else "Triton (pip install triton)"
        )
        raise UnavailableError(
            f"{sys.executable} {problem}.\n  Install {wanted} there, or set INFINI_JIT_PYTHON "
            "to a Python that has it."
        ) from None


@contextlib.contextmanager
def _answering(stream: BufferedIOBase) -> Iterator[list[bytes]]:
    answer = [protocol.OK, b""]
    try:
        yield answer
    except (KernelError, UnavailableError) as error:
        verdict = protocol.FAILED if isinstance(error, KernelError) else protocol.UNAVAILABLE
        answer = [verdict, str(error).encode(errors="backslashreplace")]
    sys.stdout.flush()
    sys.stderr.flush()
    protocol.write_frames(stream, answer)
    if answer[0] != protocol.OK:
        raise EOFError


def _text(frame: bytes) -> str:
    try:
        return frame.decode()
    except UnicodeDecodeError:
        raise KernelError("A string constant is not UTF-8. Pass UTF-8 text.") from None


def _converse(stream: BufferedIOBase, directory: str) -> None:
    encoded, target = protocol.read_frames(stream, 2)
    job = Job.decode(encoded)
    _set_environment(job, directory)
    with _answering(stream):
        _require_triton(job)
        from .kernel import Kernel  # noqa: PLC0415 - Triton reads the environment on import.

        kernel = Kernel(job, target.decode())
    while True:
        verb, signature, key = protocol.read_frames(stream, 3)
        with _answering(stream) as answer:
            if verb == protocol.DESCRIBE:
                answer[1] = kernel.describe().encode()
            elif verb == protocol.RESOLVE:
                answer[1] = kernel.resolve(_text(signature)).encode()
            else:
                answer[1] = kernel.compile(_text(signature), _text(key))


def main() -> NoReturn:
    # The host's files and locks are not ours to hold.
    for name in Path("/proc/self/fd").iterdir():
        if int(name.name) >= _FIRST_STRAY_DESCRIPTOR:
            with contextlib.suppress(OSError):
                os.close(int(name.name))
    connection = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    sys.dont_write_bytecode = True
    for output in (sys.stdout, sys.stderr):
        output.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    directory = tempfile.mkdtemp(prefix="infini-jit-")
    threading.Thread(target=_leave_with_parent, args=(connection, directory), daemon=True).start()
    try:
        _converse(connection.makefile("rwb"), directory)
    except (EOFError, ConnectionError):
        _leave(directory)
    finally:
        shutil.rmtree(directory, ignore_errors=True)
    _leave(directory)
