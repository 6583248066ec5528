"""Generates one launcher: describes its kernel, compiles its variants, and writes its C++."""

import dataclasses
import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from infini_build.errors import BuildError
from infini_build.launcher import digests, interface
from infini_build.launcher.codegen.call_layout import CallLayout, lay_out
from infini_build.launcher.codegen.plan_source import TargetPlan
from infini_build.launcher.codegen.source import (
    Compilation,
    Contents,
    Variant,
    render_source,
    worker_symbol,
)
from infini_build.launcher.compiling import VariantCompiler
from infini_build.launcher.job_slots import JobSlots
from infini_build.launcher.spec import Spec
from infini_build.launcher.variants.chooser import VariantChooser, signatures_of
from infini_build.launcher.variants.fixed_values import without_fixed_values
from infini_build.launcher.variants.pruned import PrunerAnswers
from infini_build.launcher.variants.recording import Recorded, read_recordings
from infini_build.launcher.variants.spare_hints import find_spare_hints
from infini_build.launcher.variants.winners import find_winners
from infini_build.launcher.workers import Workers
from infini_build.model.description import Description, Frozen, Winner
from infini_build.model.job import EmbeddedJob, Source
from infini_build.model.path_map import mapped
from infini_build.platforms import PLATFORMS

Report = Callable[[str], None]


class Step(NamedTuple):
    """What the launchers of one target share."""

    workers: Workers
    slots: JobSlots
    report: Report


Outputs = dict[Path, str | bytes]


class Generated(NamedTuple):
    outputs: Outputs
    read: dict[str, str]  # See model/inputs.py.


class Built(NamedTuple):
    generated: Generated
    layout: CallLayout
    descriptions: list[Description]


def _read_recorded(spec: Spec, report: Report) -> Recorded:
    recorded = read_recordings(spec.recordings, spec.job.name)
    if spec.recordings and not recorded.calls and not spec.signatures:
        message = (
            f"The RECORDING {', '.join(map(str, spec.recordings))} has no call of "
            f"{spec.job.name}. The recorded launchers are: "
            f"{', '.join(sorted(recorded.kernels)) or 'none'}."
        )
        if spec.no_jit:
            raise BuildError(
                f"{message}\n"
                "  With NO_JIT, the launcher would have no variant to run. Record a call of this "
                "launcher, or add SIGNATURES."
            )
        report(f"warning: {message}")
    return recorded


def _check_pruned(spec: Spec, description: Description, target: str, won: list[Winner]) -> None:
    if spec.no_jit and description.plan.pruned and all(winner.kept_if is None for winner in won):
        raise BuildError(
            f"{description.path}:{description.line}: {spec.job.kernel} prunes its configs in "
            "Python, and its pruner reads values that the build does not know. With NO_JIT, the "
            f"program cannot run Python, and no tuning result is recorded for {target} that the "
            "build can check against the pruner.\n"
            "  Build without NO_JIT, run the program on that architecture with "
            "INFINI_JIT_AUTOTUNE=1 and INFINI_JIT_RECORD=<file>, and pass that file as "
            "RECORDING. Or add NO_AUTOTUNE."
        )


def _notes(spec: Spec, description: Description) -> list[str]:
    kernel, pruner, *_ = description.closure
    obstacle = kernel.obstacle or (pruner.obstacle if pruner else "")
    if spec.no_jit or not obstacle:
        return description.notes
    part = "kernel" if kernel.obstacle else "pruner"
    return [
        *description.notes,
        f"the {part} cannot be separated from its modules, since {obstacle}. So the program "
        "contains the project's own Python files, and imports them to compile at run time. Any "
        "installed package that the kernel uses must then be installed there too, or be on "
        "PYTHONPATH.",
    ]


def _embedded_job(spec: Spec, descriptions: dict[str, Description]) -> EmbeddedJob:
    """A compile at run time reads no file of the project, so these paths are only labels."""

    def rename(path: str) -> str:
        return mapped(path, spec.job.path_map)

    def renamed(part: Frozen) -> Frozen:
        return part._replace(paths=list(map(rename, part.paths)))

    first = next(iter(descriptions.values()))
    imported = [d for d in descriptions.values() if d.closure.needs_import]
    closures = {}
    for target, description in descriptions.items():
        kernel, pruner, *_ = description.closure
        closure = description.closure._replace(
            kernel=renamed(kernel), pruner=pruner and renamed(pruner)
        )
        closures[target] = closure.encode()
    job = dataclasses.replace(
        spec.job,
        source=rename(spec.job.source),
        search_path=list(map(rename, spec.job.search_path)),
        path_map={},
        import_mode=first.import_mode,
        toolkit_environment=spec.job.toolkit_environment if spec.device.embed_paths else {},
    )
    return EmbeddedJob(
        **vars(job),
        sources={
            name: Source(rename(path), text, package and list(map(rename, package)))
            for d in imported
            for name, (path, text, package) in d.sources.items()
        },
        entry_module=first.entry_module,
        triton=first.triton,
        closures=closures,
    )


def _compilation(spec: Spec, descriptions: dict[str, Description]) -> Compilation:
    job = _embedded_job(spec, descriptions)
    worker = (spec.own_directory / "worker.zip").read_bytes()
    return Compilation(
        worker=worker,
        job=job.encode(),
        digest=digests.variant_digest(
            dataclasses.replace(job, path_map=spec.job.path_map), list(descriptions.values())
        ),
        environment=digests.digest(
            job.environment, job.toolkit_environment, job.device, worker_symbol(worker)
        ),
        python=spec.python,
        library_path=os.pathsep.join(spec.device.library_path) if spec.device.embed_paths else "",
    )


def _for_any_size(
    chooser: VariantChooser, compiler: VariantCompiler, hold: Callable[[int], int]
) -> list[Variant]:
    """With NO_JIT, a call with other sizes needs variants too."""
    variants = compiler.compile_all(chooser.with_unhinted(), hold)
    attempt = functools.partial(compiler.try_each, hold=hold)
    more = chooser.for_other_sizes(find_spare_hints(variants, chooser.arguments, attempt))
    pairs = zip(more, attempt(more), strict=True)
    return variants + [variants[0]._replace(signature=s, record=r) for s, r in pairs if r]


def build_launcher(spec: Spec, step: Step) -> Built:
    report = step.report
    recorded = _read_recorded(spec, report)
    descriptions = {}
    winners = {}
    pruners = {}
    variants = []
    notes: dict[str, None] = {}
    # A kernel's file may query the architecture, so each architecture needs a new import.
    for target in spec.device.targets:
        with step.workers.open(spec, target) as worker, step.slots.one() as hold:
            description = worker.describe()
            fitting = without_fixed_values(recorded, spec.job, description, report)
            winners[target] = find_winners(fitting, description, target, worker.vet, report)
            pruner = pruners[target] = PrunerAnswers(
                description, worker.vet if spec.no_jit else None
            )
            chooser = VariantChooser(spec.job, description, winners[target], worker.resolve, pruner)
            traced = signatures_of(spec.traced_calls, description.arguments)
            wanted = chooser.choose(spec.signatures, traced, fitting, spec.optional)
            if not pruner.answers:
                _check_pruned(spec, description, target, winners[target])
            if spec.no_jit and not wanted:
                raise BuildError(
                    f"No recorded call of {spec.job.name} has the values that CONSTANTS and "
                    "OPTIONS set.\n"
                    "  With NO_JIT, the launcher would have no variant to run. Record again, or "
                    "add SIGNATURES."
                )
            if wanted:
                compiler = VariantCompiler(spec, worker, description, target, report)
                variants += (
                    _for_any_size(chooser, compiler, hold)
                    if spec.no_jit
                    else compiler.compile_all(wanted, hold)
                )
            # Compiling can import more of the project.
            descriptions[target] = worker.describe()
            notes |= dict.fromkeys(_notes(spec, descriptions[target]))
            if printed := worker.printed().strip():
                report(printed)

    for note in notes:
        report(f"{spec.job.name}: {note}")
    described = list(descriptions.values())
    layout = lay_out(spec.job.kernel, described)
    won = [
        [i for i, config in enumerate(d.plan.configs) if any(w.config == config for w in found)]
        for d, found in zip(described, winners.values(), strict=True)
    ]
    contents = Contents(
        platform=PLATFORMS[spec.job.device],
        shared=spec.is_shared,
        layout=layout,
        plans={
            target: TargetPlan(
                d.plan,
                winners[target],
                pruners[target].answers,
                digests.pruner_digest(d),
                d.closure.depends_on_target,
            )
            for target, d in descriptions.items()
        },
        tuning_digests=digests.tuning_digests(spec.job, described, [spec.no_jit, won]),
        variants=variants,
        compilation=None if spec.no_jit else _compilation(spec, descriptions),
    )
    data_path = spec.source.with_suffix(".bin")
    launcher = interface.identified(spec, described[0], contents)
    source, data = render_source(launcher, contents, data_path)
    texts = interface.render(spec, launcher, layout, described[0])
    outputs: Outputs = {data_path: data, spec.source: source, **texts}
    read = {path: found for d in described for path, found in d.inputs.items()}
    return Built(Generated(outputs, read), layout, described)


def launcher_headers(spec: Spec, step: Step) -> Outputs:
    described = []
    for target in spec.device.targets:
        with step.workers.open(spec, target) as worker:
            described.append(worker.describe())
    layout = lay_out(spec.job.kernel, described)
    return {**interface.render(spec, spec.launcher, layout, described[0])}
