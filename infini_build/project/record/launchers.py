"""Groups launches into launchers, and uses the worker to check that each launcher can be built."""

import os
import re
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from infini_build import files
from infini_build.errors import BuildError
from infini_build.launcher.client import UntranslatedError, WorkerCommand, start_worker
from infini_build.launcher.codegen import cpp
from infini_build.launcher.codegen.call_layout import CallLayout, lay_out
from infini_build.launcher.codegen.names import LauncherName
from infini_build.launcher.spec import DeviceSettings
from infini_build.model.description import Description, Plan
from infini_build.model.job import DEFINITIONS, Job
from infini_build.model.launches import Copy, Launch, Passed
from infini_build.model.protocol import MOST_COMPILERS
from infini_build.model.variables import compiler_variables

MODULES = "python"  # The project's directory for the kernels that were taken from the program.
# The environment variables that describe the machine. A later build may not have any others.
_OF_THE_MACHINE = re.compile(r"PATH|HOME|TMPDIR|LANG|(LC_|LD_|PYTHON|XDG_|CUDA|HIP|ROCM|DTK).*")


@dataclass(frozen=True)
class Launcher:
    name: LauncherName
    job: Job
    launches: list[Launch]
    layout: CallLayout
    plan: Plan
    module: str = ""  # The text of `job.source`, if that file must be written into the project.

    def passed(self, launch: Launch) -> dict[str, Passed]:
        """Return the value of each launcher argument that the C++ call sets."""
        texts = launch.options | launch.constants
        known = launch.derived | launch.arguments | {n: Passed(text) for n, text in texts.items()}
        return {a.name: known[a.name] for a in self.layout.arguments if a.name in known}


class Refusal(NamedTuple):
    site: str
    kernel: str
    reason: str


@dataclass
class Sorted:
    launchers: list[Launcher] = field(default_factory=list)
    refusals: list[Refusal] = field(default_factory=list)


def _unchanged(values: Iterable[dict[str, str]]) -> dict[str, str]:
    first, *others = values
    return {n: text for n, text in first.items() if all(each.get(n) == text for each in others)}


class Reader(NamedTuple):
    """Reads kernels as a build will. It never runs a statement of the program that does work."""

    command: WorkerCommand
    device: DeviceSettings
    scratch: Path

    def _describe(self, job: Job, *, plain: bool = False) -> tuple[Job, Description]:
        """With `plain`, the worker gets only the environment that any build would have."""
        kept = {entry.partition("=")[0] for entry in compiler_variables(os.environ)}
        hidden = [
            n for n in os.environ if plain and not (n in kept or _OF_THE_MACHINE.fullmatch(n))
        ]
        command = replace(self.command, hidden=frozenset(hidden))
        while True:
            try:
                with start_worker(command, job, self.device.targets[0]) as worker:
                    return job, worker.describe()
            except UntranslatedError as error:
                # If C++ cannot run a heuristic, the caller passes the heuristic's recorded results.
                if error.name in job.from_caller:
                    raise
                job = replace(job, from_caller=[*job.from_caller, error.name])

    def _job(self, name: LauncherName, launches: list[Launch]) -> Job:
        first = launches[0]
        options = _unchanged(launch.options for launch in launches)
        return Job(
            name=name.qualified,
            kernel=first.kernel,
            device=self.device.device,
            constants=first.objects | _unchanged(launch.constants for launch in launches),
            options=options,
            from_caller=[option for option in first.options if option not in options],
            cards=self.device.cards,
            toolkit_version=self.device.toolkit_version,
            toolkit_environment=self.device.toolkit_environment,
        )

    def _imported(self, job: Job, first: Launch) -> tuple[Job, Description]:
        """Raise BuildError unless a plain import gives the kernel that the program launched."""
        if not first.file or not all(first.objects.values()):
            what = "one of its constants" if first.file else "the kernel"
            raise BuildError(f"{what} has no name in a module other than the program's script")
        source = "" if first.module else first.file
        job = replace(job, source=source, module=first.module, import_mode=DEFINITIONS)
        try:
            job, description = self._describe(job, plain=True)
        except BuildError:
            if source:
                raise
            # The package needs a variable, so a build without that variable fails too.
            job, description = self._describe(job)
        if description.whole != first.copy.identity:
            raise BuildError(f"an import of {first.file} gives other values than the program had")
        return replace(job, import_mode=description.import_mode), description

    def _copied(self, job: Job, copy: Copy, path: str) -> tuple[Job, Description, str]:
        text = (self.scratch / f"{copy.identity}.py").read_text("utf-8")
        files.write(self.scratch / path, text)
        job = replace(
            job,
            source=str(self.scratch / path),
            kernel=copy.kernel,
            constants=job.constants | copy.objects,
            from_caller=[*job.from_caller, *copy.left_out],
        )
        job, description = self._describe(job)
        return replace(job, source=path), description, text

    def launcher(self, name: LauncherName, launches: list[Launch]) -> Launcher | str:
        """Return the launcher, or the reason why it cannot be built."""
        job, copy, module = self._job(name, launches), launches[0].copy, ""
        try:
            job, description = self._imported(job, launches[0])
        except BuildError as error:
            if copy.obstacle:
                return (
                    f"{error}\n  The kernel cannot be copied from the program either, since "
                    f"{copy.obstacle}. Define it in a module that sets its own values"
                )
            try:
                job, description, module = self._copied(job, copy, f"{MODULES}/{name.name}.py")
            except BuildError as of_copy:
                return re.sub(rf"{re.escape(str(self.scratch))}/\S+ ", "", str(of_copy))
        layout = lay_out(job.kernel, [description])
        launcher = Launcher(name, job, launches, layout, description.plan, module)
        for launch in launches:
            passed = launcher.passed(launch)
            if missing := [
                a.name for a in layout.arguments if a.name not in passed and not a.default
            ]:
                return f"its wrapper or a heuristic gives {missing[0]} a value that C++ cannot pass"
        return launcher


def sort_launches(launches: list[Launch], target: str, reader: Reader) -> Sorted:
    found = Sorted(refusals=[Refusal(x.site, x.name, x.refusal) for x in launches if x.refusal])
    # Launches share a launcher only if they have the same values, objects and option names.
    groups: dict[object, list[Launch]] = {}
    for x in launches:
        if not x.refusal:
            key = (
                x.file,
                x.kernel,
                x.copy.identity,
                frozenset(x.objects.items()),
                frozenset(x.options),
            )
            groups.setdefault(key, []).append(x)
    names: list[LauncherName] = []
    taken: set[str] = set()
    for first, *_ in groups.values():
        stem = cpp.identifier(first.kernel.replace(".fn", "").rpartition(".")[2] or first.name)
        name = next(
            n for n in [stem, *(f"{stem}_{i + 2}" for i in range(len(taken)))] if n not in taken
        )
        taken |= {name, *(f"{name}_{ending}" for ending in ("args", "meta", "prepare"))}
        names.append(LauncherName("", target, cpp.identifier(target), name))
    with ThreadPoolExecutor(min(len(os.sched_getaffinity(0)), MOST_COMPILERS)) as pool:
        described = pool.map(reader.launcher, names, groups.values())
        for launcher, group in zip(described, groups.values(), strict=True):
            if isinstance(launcher, Launcher):
                found.launchers.append(launcher)
            else:
                found.refusals += [Refusal(x.site, x.name, launcher) for x in group]
    found.refusals = list(dict.fromkeys(found.refusals))
    return found
