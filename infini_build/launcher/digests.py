"""The kernel's part of each cache key.

Cache entries must stay valid in later releases. So these functions list the parts of a cache key
explicitly, and a new part may change the cache key only for a launcher that uses that part.
"""

import hashlib
import json

from infini_build.launcher.archive import cpu_translator
from infini_build.launcher.codegen.plan_source import TuningDigests
from infini_build.model.description import Closure, Description
from infini_build.model.job import Job
from infini_build.model.path_map import mapped
from infini_build.platforms import PLATFORMS


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def _call(job: Job) -> list[object]:
    return [
        [job.name, job.kernel, PLATFORMS[job.device].triton_backend, job.no_autotune],
        [job.constants, job.options, job.from_caller, job.do_not_specialize, job.environment],
    ]


def _identity(closure: Closure) -> str:
    """With no closure, the kernel may depend on anything that its import has read."""
    kernel = closure.kernel
    return kernel.identity if kernel.text else digest(kernel.identity, closure.files)


def variant_digest(job: Job, descriptions: list[Description]) -> str:
    """Hash everything that can change a variant's code, except its signature and architecture."""
    kernels = [
        [_identity(d.closure), d.triton, d.compiler, d.compiler_sources]
        # Earlier releases missed a patch to the Python that a kernel runs, such as to `math`.
        + ["python"] * d.closure.kernel.runs_python
        # Their variants did not say which buffers timing must restore.
        + ["accesses"] * d.plan.has_choice
        + ["overlap"] * job.overlap
        for d in descriptions
    ]
    # Compiled code contains the path of its source file, for debuggers and for assertions.
    kernels.append([mapped(d.path, job.path_map) for d in descriptions])
    # Such a kernel is imported again for an architecture that the build did not name.
    closures = [d.closure for d in descriptions if d.closure.depends_on_target]
    files = [*(each.files for each in closures), *(each.plan for each in closures if each.plan)]
    translator = cpu_translator() if PLATFORMS[job.device].is_cpu else ""
    return digest(
        *_call(job), kernels, files, job.toolkit_environment, translator, job.compiler[1:]
    )


def pruner_digest(description: Description) -> str:
    """Hash everything that can change a pruner's answer, except the call and the card."""
    pruner, files = description.closure.pruner, description.closure.files
    return digest(pruner.identity, pruner.obstacle and files) if pruner else ""


def launcher_identity(job: Job, header: str, source: str | None) -> str:
    """With `source`, any change to the kernel changes the identity and recompiles the callers."""
    return digest(*_call(job), header, source)


def tuning_digests(job: Job, descriptions: list[Description], candidates: object) -> TuningDigests:
    """`candidates` distinguishes launchers that would time different configs."""
    plans = [[d.plan.configs, list(d.plan.keys)] for d in descriptions]
    current = [[d.triton, d.closure.kernel.identity, d.compiler] for d in descriptions]
    first = [[d.triton, d.first_releases_key, d.compiler] for d in descriptions]
    frozen = [d.closure.kernel for d in descriptions]
    return TuningDigests(
        digest(*_call(job), current, plans, candidates),
        digest(*_call(job), first, plans, candidates),
        any(kernel.obstacle or kernel.runs_python or kernel.has_set for kernel in frozen)
        or any(d.has_enums for d in descriptions),
    )
