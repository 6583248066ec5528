"""The build step of one launcher: describe its kernel, compile its variants, write its C++."""

import dataclasses
import hashlib
import os
import re
from collections.abc import Callable
from pathlib import Path

from infini_build import files
from infini_build.errors import BuildError
from infini_build.launcher.client import Worker, WorkerCommand, start_worker
from infini_build.launcher.fallbacks import fallback_signatures
from infini_build.launcher.header import render_header
from infini_build.launcher.source import Compilation, Variant, render_source
from infini_build.launcher.spec import Spec
from infini_build.worker.job import Description

Report = Callable[[str], None]


def _compile_all(spec: Spec, worker: Worker, target: str, report: Report) -> list[Variant]:
    given = list(dict.fromkeys(map(worker.resolve, spec.signatures)))
    added = fallback_signatures(given, worker.describe().arguments) if spec.no_jit else []
    count = len(given) + len(added)
    total = count * len(spec.device.targets)
    variants = []
    for number, signature in enumerate(
        given + added, count * spec.device.targets.index(target) + 1
    ):
        report(
            f"{spec.job.name}: variant {number} of {total}, {total - number} left: "
            f"[{signature}] for {target}"
        )
        try:
            variants.append(Variant(target, signature, worker.compile(signature)))
        except BuildError as error:
            why = ", which NO_JIT adds for odd sizes and addresses" if signature in added else ""
            raise BuildError(
                f"{error}\n  while compiling [{signature}] for {target}{why}"
            ) from None
    return variants


def _compilation(spec: Spec, descriptions: dict[str, Description]) -> Compilation:
    first = next(iter(descriptions.values()))
    job = dataclasses.replace(
        spec.job,
        sources={name: text for d in descriptions.values() for name, text in d.sources.items()},
        entry_module=first.entry_module,
        triton=first.triton,
        fingerprints={target: d.fingerprint for target, d in descriptions.items()},
        toolkit_environment=spec.job.toolkit_environment if spec.device.embed_paths else {},
    ).encode()
    digest = hashlib.sha256(b"\0".join([job, spec.archive.read_bytes(), first.compiler.encode()]))
    library_path = os.pathsep.join(spec.device.library_path) if spec.device.embed_paths else ""
    return Compilation(job, digest.hexdigest(), spec.python, library_path)


def _depfile(output: Path, inputs: list[str]) -> str:
    def escape(path: str) -> str:
        return re.sub(r"([ #])", r"\\\1", path).replace("$", "$$")

    return f"{escape(str(output))}:" + "".join(f" \\\n  {escape(path)}" for path in inputs) + "\n"


def generate(spec: Spec, report: Report) -> None:
    command = WorkerCommand(spec.python, spec.archive, spec.device.library_path)
    descriptions = {}
    variants = []
    # A kernel's file may ask Triton about the target, so each target imports it afresh.
    for target in spec.device.targets:
        with start_worker(command, spec.job, target) as worker:
            variants += _compile_all(spec, worker, target, report)
            # Last, since compiling can import more of the project.
            descriptions[target] = worker.describe()
            if printed := worker.printed().strip():
                report(printed)
    first, *others = descriptions.values()
    if any(other.arguments != first.arguments for other in others):
        raise BuildError(
            f"{first.path}:{first.line}: {spec.job.kernel} has different parameters for different "
            "architectures.\n  Give it one list, or build each architecture in its own directory."
        )

    data_path = spec.source.with_suffix(".bin")
    compilation = None if spec.no_jit else _compilation(spec, descriptions)
    source, data = render_source(spec, first.arguments, variants, compilation, data_path)
    inputs = sorted(
        {path for description in descriptions.values() for path in description.dependencies}
    )
    files.write(spec.source.with_suffix(".d"), _depfile(spec.source, inputs))
    files.write(data_path, data)
    # Callers are recompiled only if the kernel's parameters changed.
    files.write_if_changed(spec.header, render_header(spec, first))
    # Last and always: the build tool takes this file as proof of the whole step.
    files.write(spec.source, source)
