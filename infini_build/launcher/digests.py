"""The kernel's part of each cache key.

Cache entries must stay valid in later releases. So these functions list the parts of a cache key
explicitly, and a new part may change the cache key only for a launcher that uses that part.
"""

import hashlib
import json

from infini_build.launcher.archive import cpu_translator
from infini_build.model.description import Description
from infini_build.model.job import Job
from infini_build.model.path_map import mapped


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def _call(job: Job) -> list[object]:
    return [
        [job.name, job.kernel, job.backend, job.no_autotune],
        [job.constants, job.options, job.from_caller, job.do_not_specialize, job.environment],
    ]


def variant_digest(job: Job, descriptions: list[Description]) -> str:
    """Hash everything that can change a variant's code, except its signature and architecture."""
    kernels = [
        [d.closure.kernel.identity, d.triton, d.compiler, d.compiler_sources] for d in descriptions
    ]
    # Compiled code contains the path of its source file, for debuggers and for assertions.
    kernels.append([mapped(d.path, job.path_map) for d in descriptions])
    # Such a kernel is imported again for an architecture that the build did not name.
    files = [d.closure.kernel.files for d in descriptions if d.closure.depends_on_target]
    translator = cpu_translator() if job.backend == "cpu" else ""
    return digest(
        *_call(job), kernels, files, job.toolkit_environment, translator, job.compiler[1:]
    )


def launcher_identity(job: Job, header: str, source: str | None) -> str:
    """With `source`, any change to the kernel changes the identity and recompiles the callers."""
    return digest(*_call(job), header, source)


def tuning_digests(job: Job, descriptions: list[Description], candidates: object) -> list[str]:
    """Return the current digest, and then the digest that the first release used.

    `candidates` distinguishes launchers that would time different configs.
    """
    plans = [[d.plan.configs, list(d.plan.keys)] for d in descriptions]
    current = [[d.triton, d.closure.kernel.identity, d.compiler] for d in descriptions]
    first = [[d.triton, d.first_releases_key, d.compiler] for d in descriptions]
    return [digest(*_call(job), kernels, plans, candidates) for kernels in (current, first)]
