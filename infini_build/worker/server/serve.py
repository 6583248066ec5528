"""The worker's process: it sets up the environment and answers requests."""

import contextlib
import functools
import gc
import importlib
import itertools
import os
import select
import shutil
import socket
import sys
import tempfile
from collections.abc import Callable
from io import BufferedIOBase
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from ...model import protocol
from ...model.failures import (
    KernelError,
    ToolError,
    UnavailableError,
    UnfitError,
    UntranslatedError,
)
from ...model.job import EmbeddedJob, Job, decode_job
from ...model.protocol import CompileRequest
from ...platforms import PLATFORMS
from ...platforms.common.layout import ToolkitLayout
from ..processes.forking import run_in_copy
from ..processes.watchdog import SOCKET, run_watched
from ..triton.loading import import_lazy_parts, import_triton
from .copies import serve_copies
from .machine_failures import explain_trouble
from .parallel_compiles import Answer, Compilers

if TYPE_CHECKING:
    from ..importing.entry import KernelImport

_OVERRULED = (
    # These would change what "compile for this target" means, or would use a shared cache.
    *("TRITON_INTERPRET", "TRITON_OVERRIDE_ARCH", "TRITON_CACHE_MANAGER"),
    # Hygon's faster launch and its tuner need a card, and C++ does the work of both.
    *("TRITON_FAST_JIT", "TRITON_HCUTUNE"),
)
_IDLE_SECONDS = 10


class _NoDirectoryError(Exception):
    pass


def _set_environment(job: Job, directory: str) -> None:
    if not directory:
        raise _NoDirectoryError(
            "The compiler cannot create a temporary directory.\n"
            "  Set TMPDIR to a writable directory that has free space."
        )
    for name, path in job.toolkit_environment.items():
        # Always override the toolkit's root, but keep a compiler that the user has chosen.
        chosen = name.startswith("TRITON_") and os.environ.get(name)
        if not chosen and Path(path).exists():
            os.environ[name] = path
    platform = PLATFORMS[job.device]
    if platform.compiler_programs and isinstance(layout := platform.toolkit, ToolkitLayout):
        root = os.environ.get(platform.root_variable, "")
        own = [f"{root}/{name}" for name in layout.program_directories if root]
        os.environ["PATH"] = os.pathsep.join([*own, os.environ.get("PATH", os.defpath)])
    os.environ.update(job.environment)
    for name in _OVERRULED:
        os.environ.pop(name, None)
    # Triton's own cache breaks when many processes share it on a network file system.
    os.environ["TRITON_CACHE_DIR"] = os.environ["TMPDIR"] = tempfile.tempdir = directory


def _require_triton(job: Job) -> None:
    def unusable(problem: str) -> UnavailableError:
        wanted = "Triton 3.1 or later (pip install triton)"
        if isinstance(job, EmbeddedJob):
            wanted = job.triton
        elif PLATFORMS[job.device].needs_vendors_triton:
            wanted = "the vendor's Triton"
        return UnavailableError(
            f"{sys.executable} {problem}.\n"
            f"  Install {wanted} for that Python, or set INFINI_JIT_PYTHON to a Python that has it."
        )

    # These modules are never freed, so the garbage collector can ignore them. That also makes each
    # fork faster.
    gc.disable()
    try:
        lacking = import_triton()
        if not lacking:
            # Import this once, for all later kernels.
            importlib.import_module(".conversation", __package__)
            import_lazy_parts()
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and error.name == "triton":
            raise unusable("has no Triton") from error
        raise unusable(f"cannot import Triton ({type(error).__name__}: {error})") from error
    if lacking:
        raise unusable(f"has a Triton that is too old: it does not have {lacking[0]}")
    gc.freeze()
    gc.enable()


_VERDICTS: dict[type[Exception], bytes] = {
    _NoDirectoryError: protocol.TROUBLE,
    UnavailableError: protocol.UNAVAILABLE,
    ToolError: protocol.BROKEN,
    UnfitError: protocol.UNFIT,
    UntranslatedError: protocol.UNTRANSLATED,
    KernelError: protocol.FAILED,
}


def _refusal(error: Exception) -> list[bytes]:
    """Turn an error into an answer. Raise `error` again if it is a bug in the worker."""
    if trouble := explain_trouble(error):
        return [protocol.TROUBLE, trouble.encode(errors="backslashreplace")]
    for kind, verdict in _VERDICTS.items():
        if isinstance(error, kind):
            return [verdict, str(error).encode(errors="backslashreplace")]
    raise error


def _answer(handler: Callable[[str, str], bytes], request: CompileRequest) -> Answer:
    try:
        return [protocol.OK, handler(_text(request.signature), _text(request.key))]
    except Exception as error:
        return _refusal(error)
    finally:
        sys.stdout.flush()
        sys.stderr.flush()


def _send(stream: BufferedIOBase, answer: Answer) -> None:
    # After the answer, the client may read what was printed.
    sys.stdout.flush()
    sys.stderr.flush()
    protocol.write_frames(stream, answer)


def _text(frame: bytes) -> str:
    try:
        return frame.decode()
    except UnicodeDecodeError:
        raise KernelError("A string constant is not UTF-8. Pass UTF-8 text.") from None


def _read_job(stream: BufferedIOBase) -> tuple[Job, str]:
    encoded, target = protocol.read_frames(stream, 2)
    return decode_job(encoded), target.decode()


def _converse(stream: BufferedIOBase, job: Job, target: str, begun: "KernelImport | None") -> None:
    # This import is late, because Triton reads the environment when it is imported.
    from .conversation import open_kernel, share  # noqa: PLC0415

    try:
        if not job.kernel:
            begun = share(job, target, begun)
        else:
            kernel = open_kernel(job, target, begun)
            compilers = Compilers(
                lambda request: _answer(kernel.handlers[protocol.COMPILE], request),
                kernel.knowledge,
            )
    except Exception as error:
        _send(stream, _refusal(error))
        return
    _send(stream, [protocol.OK, b""])
    if not job.kernel:
        serve_copies(stream, lambda: _converse(stream, *_read_job(stream), begun))
        return
    while True:
        _wait_for_request(job)
        verb, signature, key, ahead = protocol.read_frames(stream, 4)
        request = CompileRequest(signature, key)
        if verb == protocol.CLOSE:
            return
        if verb == protocol.COMPILE:
            _send(stream, compilers.answer(request, *protocol.read_ahead(ahead)))
        else:
            _send(stream, _answer(kernel.handlers[verb], request))


def _wait_for_request(job: Job) -> None:
    """Stop when idle. A running program keeps its worker, but may never need another variant."""
    if isinstance(job, EmbeddedJob) and not select.select([SOCKET], [], [], _IDLE_SECONDS)[0]:
        raise EOFError


def _serve(stream: BufferedIOBase, directory: str) -> NoReturn:
    """The client sends only jobs that have the same environment as the first job."""
    for number in itertools.count():
        job, target = _read_job(stream)
        if number == 0:
            try:
                _set_environment(job, directory)
                _require_triton(job)
            except (UnavailableError, _NoDirectoryError) as error:
                protocol.write_frames(stream, _refusal(error))
                break
        # Each kernel is imported in a fresh copy of this process, so kernels cannot interfere.
        run_in_copy(functools.partial(_converse, stream, job, target, None))
        protocol.write_frames(stream, [protocol.OK, b""])
        _wait_for_request(job)
    raise EOFError


def main() -> NoReturn:
    # Close inherited files, so that the worker does not keep the program's files and locks.
    for name in Path("/proc/self/fd").iterdir():
        if int(name.name) >= SOCKET:
            with contextlib.suppress(OSError):
                os.close(int(name.name))
    connection = socket.socket(fileno=os.dup2(0, SOCKET, inheritable=False))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    sys.dont_write_bytecode = True
    for output in (sys.stdout, sys.stderr):
        output.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    directory = ""
    with contextlib.suppress(OSError):
        directory = tempfile.mkdtemp(prefix="infini-jit-")
    stream = connection.makefile("rwb")
    ending = run_watched(functools.partial(_serve, stream, directory))
    shutil.rmtree(directory, ignore_errors=True)
    # A running program is not our parent process, so it cannot get our exit status.
    with contextlib.suppress(OSError):
        protocol.write_frames(stream, [protocol.DIED, ending.encode()])
    os._exit(0)
