"""Answers the requests about one kernel."""

import sys
from collections.abc import Callable
from typing import NamedTuple

from ...model import protocol
from ...model.failures import UnavailableError
from ...model.job import EmbeddedJob, Job
from ..importing.entry import KernelImport
from ..kernel.embedded_kernel import EmbeddedKernel
from ..kernel.imported_kernel import ImportedKernel
from ..triton import installation
from ..triton.toolchain import Toolchain
from .copies import refusing_shared_state

# The arguments are the request's signature frame and cache key frame, as text.
Handler = Callable[[str, str], bytes]


class OpenKernel(NamedTuple):
    # A handler for each verb that a build or a running program may send.
    handlers: dict[bytes, Handler]
    # See Compilers. A running program does not need this digest, so the default returns b"".
    knowledge: Callable[[], bytes] = bytes


def share(job: Job, target: str, begun: KernelImport | None) -> KernelImport | None:
    """Do the work of a job that has no kernel, for all copies of this process."""
    installation.sources_hash()
    if not (job.module or job.source):
        return None
    with refusing_shared_state():
        return _import(job, target, begun)


def _import(job: Job, target: str, begun: KernelImport | None) -> KernelImport:
    if begun is None:
        return KernelImport(job, Toolchain(job, target))
    begun.go_on(job)
    return begun


def open_kernel(job: Job, target: str, begun: KernelImport | None) -> OpenKernel:
    if isinstance(job, EmbeddedJob) and job.triton != installation.identity():
        raise UnavailableError(
            f"the program was built with {job.triton}, but {sys.executable} has "
            f"{installation.identity()}.\n"
            f"  Set INFINI_JIT_PYTHON to a Python that has {job.triton}."
        )
    if isinstance(job, EmbeddedJob):
        embedded = EmbeddedKernel(job, target, Toolchain(job, target))
        return OpenKernel(
            {
                protocol.COMPILE: embedded.compile,
                protocol.PRUNE: lambda call, _: embedded.prune(call).encode(),
            }
        )
    if job.operator:
        # This import is late, because most jobs have no operator.
        from ..operators.tracing import Tracer  # noqa: PLC0415

        tracer = Tracer(job, _import(job, target, begun))
        return OpenKernel({protocol.TRACE: lambda _, __: tracer.trace()})
    imported = ImportedKernel(job, target, _import(job, target, begun))
    at_first = imported.knowledge()
    handlers: dict[bytes, Handler] = {
        protocol.DESCRIBE: lambda _, __: imported.describe().encode(),
        protocol.RESOLVE: lambda signature, _: imported.kernel.resolve(signature).encode(),
        protocol.COMPILE: imported.kernel.compile,
        protocol.VET: lambda known, more: (
            imported.kernel.vet(imported.pruner, known, more).encode() if imported.pruner else b""
        ),
        protocol.LEARNED: lambda _, __: b"yes" * (imported.knowledge() != at_first),
    }
    return OpenKernel(handlers, imported.knowledge)
