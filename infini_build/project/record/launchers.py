"""Groups launches into launchers, and uses the worker to check that each launcher can be built."""

import os
import re
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from infini_build.errors import BuildError
from infini_build.launcher.client import WorkerCommand, start_worker
from infini_build.launcher.codegen import cpp
from infini_build.launcher.codegen.call_layout import CallLayout, lay_out
from infini_build.launcher.codegen.names import LauncherName
from infini_build.launcher.spec import DeviceSettings
from infini_build.model.description import Plan
from infini_build.model.job import Job
from infini_build.model.launches import Launch, Passed
from infini_build.model.protocol import MOST_COMPILERS


@dataclass(frozen=True)
class Launcher:
    name: LauncherName
    job: Job
    launches: list[Launch]
    layout: CallLayout
    plan: Plan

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


def _job(name: LauncherName, launches: list[Launch], device: DeviceSettings) -> Job:
    first = launches[0]
    options = _unchanged(launch.options for launch in launches)
    return Job(
        name=name.qualified,
        kernel=first.kernel,
        backend=device.backend,
        source="" if first.installed else first.file,
        module=first.module if first.installed else "",
        constants=first.objects | _unchanged(launch.constants for launch in launches),
        options=options,
        from_caller=[option for option in first.options if option not in options],
        # A full import would run the script again.
        import_mode="" if first.module else "lean",
        cards=device.cards,
        toolkit_version=device.toolkit_version,
        toolkit_environment=device.toolkit_environment,
    )


def _describe(
    name: LauncherName, launches: list[Launch], command: WorkerCommand, device: DeviceSettings
) -> Launcher | str:
    """Return the launcher, or the reason why it cannot be built."""
    job = _job(name, launches, device)
    while True:
        try:
            with start_worker(command, job, device.targets[0]) as worker:
                description = worker.describe()
            break
        except BuildError as error:
            # If C++ cannot run a heuristic, the caller passes the heuristic's recorded results.
            named = re.search(r"add FROM_CALLER (\w+)$", str(error))
            if not named or named[1] in job.from_caller:
                return str(error)
            job = replace(job, from_caller=[*job.from_caller, named[1]])
    layout = lay_out(job.kernel, [description])
    launcher = Launcher(name, job, launches, layout, description.plan)
    for launch in launches:
        passed = launcher.passed(launch)
        if missing := [a.name for a in layout.arguments if a.name not in passed and not a.default]:
            return f"its wrapper or a heuristic gives {missing[0]} a value that C++ cannot pass"
    return launcher


def sort_launches(
    launches: list[Launch], target: str, command: WorkerCommand, device: DeviceSettings
) -> Sorted:
    found = Sorted(refusals=[Refusal(x.site, x.name, x.refusal) for x in launches if x.refusal])
    # Launches share a launcher only if they have the same objects and the same option names.
    groups: dict[object, list[Launch]] = {}
    for x in launches:
        if not x.refusal:
            key = x.file, x.kernel, frozenset(x.objects.items()), frozenset(x.options)
            groups.setdefault(key, []).append(x)
    names: list[LauncherName] = []
    taken: set[str] = set()
    for first, *_ in groups.values():
        stem = cpp.identifier(first.kernel.replace(".fn", "").rpartition(".")[2])
        name = next(
            n for n in [stem, *(f"{stem}_{i + 2}" for i in range(len(taken)))] if n not in taken
        )
        taken |= {name, *(f"{name}_{ending}" for ending in ("args", "meta", "prepare"))}
        names.append(LauncherName("", target, cpp.identifier(target), name))
    with ThreadPoolExecutor(min(len(os.sched_getaffinity(0)), MOST_COMPILERS)) as pool:
        described = pool.map(
            lambda n, group: _describe(n, group, command, device), names, groups.values()
        )
        for launcher, group in zip(described, groups.values(), strict=True):
            if isinstance(launcher, Launcher):
                found.launchers.append(launcher)
            else:
                found.refusals += [Refusal(x.site, x.name, launcher) for x in group]
    found.refusals = list(dict.fromkeys(found.refusals))
    return found
