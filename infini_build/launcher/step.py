"""The build step of a target, which works on several of its launchers at the same time."""

import contextlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from infini_build import files
from infini_build.errors import BuildError
from infini_build.launcher import inputs, job_slots
from infini_build.launcher.codegen.names import without_symbols
from infini_build.launcher.generate import Step, build_launcher, launcher_headers
from infini_build.launcher.generate_operator import generate_operator, operator_headers
from infini_build.launcher.spec import Spec, call_site, read_spec
from infini_build.launcher.workers import Workers
from infini_build.model.inputs import FILE


def _generate(spec: Spec, step: Step, started: int) -> None:
    kind = "operator" if spec.job.operator else "launcher"
    step.report(f"Generating the {kind} {spec.job.name} for {spec.job.device}")
    outputs, read = (
        generate_operator(spec, step) if spec.job.operator else build_launcher(spec, step).generated
    )
    for path, content in outputs.items():
        files.write_if_changed(path, content)
    settings = dict.fromkeys(map(str, [*spec.settings_files, *spec.recordings]), FILE)
    inputs.mark_end(spec.path, settings | read, outputs, started)


def _write_headers(spec: Spec, step: Step) -> None:
    """These are for an editor. No variant is compiled, so the symbols may not be final."""
    headers = (operator_headers if spec.job.operator else launcher_headers)(spec, step)
    for path, text in headers.items():
        if without_symbols(files.read_text(path)) != without_symbols(str(text)):
            # The next build sees that this file has changed, and generates the launcher again.
            files.write(path, text)


def run_step(paths: list[Path], report: Callable[[str], None], *, headers_only: bool) -> None:
    """One launcher's failure does not stop the others. The error lists every failure."""
    started = 0 if headers_only else inputs.mark_start(paths)
    failures: dict[Path, str] = {}
    specs = []
    for path in paths:
        try:
            specs.append(read_spec(path))
        except BuildError as error:
            failures[path] = str(error)

    def work(step: Step, spec: Spec) -> None:
        try:
            with step.workers.kept_for(spec):
                _write_headers(spec, step) if headers_only else _generate(spec, step, started)
        except BuildError as error:
            failures[spec.path] = str(error)

    if specs:
        # In this order, a module's worker ends before many others have started.
        specs.sort(key=lambda spec: (spec.job.source, spec.job.module.split(".")))
        slots = job_slots.JobSlots(specs[0].own_directory / "slots")
        threads = ThreadPoolExecutor(job_slots.threads())
        with threads, contextlib.closing(Workers(specs, slots, report)) as workers:
            step = Step(workers, slots, report)
            list(threads.map(lambda spec: work(step, spec), specs))

    places: dict[str, str] = {}
    for path in filter(failures.__contains__, paths):
        place = f"\n  in {call_site(path)}"
        if place not in places.setdefault(failures[path], ""):
            places[failures[path]] += place
    if places:
        raise BuildError("\n".join(message + place for message, place in places.items()))
