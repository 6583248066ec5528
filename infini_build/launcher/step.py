"""The build step of a target, which works on several of its launchers at the same time."""

import contextlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from infini_build.errors import BuildError
from infini_build.launcher import inputs, job_slots
from infini_build.launcher.generate import Step, generate, generate_headers
from infini_build.launcher.spec import Spec, call_site, read_spec
from infini_build.launcher.workers import Workers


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
            (generate_headers if headers_only else generate)(spec, step)
        except BuildError as error:
            failures[spec.path] = str(error)

    if specs:
        # In this order, a module's worker ends before many others have started.
        specs.sort(key=lambda spec: (spec.job.source, spec.job.module.split(".")))
        slots = job_slots.JobSlots(specs[0].own_directory / "slots")
        threads = ThreadPoolExecutor(min(job_slots.job_limit(), job_slots.most_compilers()))
        with threads, contextlib.closing(Workers(specs, slots, report)) as workers:
            step = Step(workers, slots, report, started)
            list(threads.map(lambda spec: work(step, spec), specs))

    places: dict[str, str] = {}
    for path in filter(failures.__contains__, paths):
        place = f"\n  in infini_add_jit_launcher, at {call_site(path)}"
        if place not in places.setdefault(failures[path], ""):
            places[failures[path]] += place
    if places:
        raise BuildError("\n".join(message + place for message, place in places.items()))
