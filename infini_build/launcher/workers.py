"""The workers of one build step, which import what several kernels need only once.

To import `a.b`, Python imports `a` and then continues. So a worker that has imported `a` can be
forked for `a.b` and for `a.c`, and each copy is in the state that a separate import would reach.
The same holds for the kernels of one module. If a copy fails, its job starts again with nothing
imported, because only then can it try another import mode.
"""

import collections
import contextlib
import itertools
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

from infini_build.errors import BuildError
from infini_build.launcher.client import Worker, WorkerCommand, start_worker
from infini_build.launcher.job_slots import JobSlots
from infini_build.launcher.spec import Spec
from infini_build.model.job import Job


@dataclass(eq=False)
class _Stage:
    """A worker that has done a part of an import, and is only forked from then on."""

    command: WorkerCommand
    job: Job
    target: str
    users: int = 0
    is_kept: bool = False
    outcome: Worker | BuildError | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)
    stack: contextlib.ExitStack = field(default_factory=contextlib.ExitStack)


def _partial_jobs(job: Job, target: str) -> Iterator[tuple[Job, str]]:
    """Yield the job that imports only Triton, and then the job for each module on the way."""
    toolkit = job.toolkit_environment
    yield Job("", "", job.device, environment=job.environment, toolkit_environment=toolkit), ""
    for module in itertools.accumulate(job.module.split("."), "{}.{}".format):
        yield replace(job.without_kernel(), module=module), target


class Workers:
    def __init__(
        self, specs: Iterable[Spec], slots: JobSlots, report: Callable[[str], None]
    ) -> None:
        self._slots, self._report = slots, report
        self._paths: dict[tuple[str, str], list[_Stage]] = collections.defaultdict(list)
        stages: dict[str, _Stage] = {}
        for spec in specs:
            command = WorkerCommand(spec.python, spec.archive, spec.device.library_path)
            for target in spec.device.targets:
                for part in _partial_jobs(spec.job, target):
                    stage = stages.setdefault(repr((command, part)), _Stage(command, *part))
                    # An operator uses its module again, for each of its kernels.
                    stage.users += 1
                    stage.is_kept |= bool(spec.job.operator) and part[0].module == spec.job.module
                    self._paths[str(spec.path), target].append(stage)
        for path in self._paths.values():
            # Only stop where the users go different ways.
            later = [stage.users for stage in path[2:]] + [1]
            path[1:] = [
                s for s, users in zip(path[1:], later, strict=True) if s.users > users or s.is_kept
            ]

    def _shared(self, path: list[_Stage]) -> Worker:
        *earlier, stage = path
        with stage.lock:
            try:
                if stage.outcome is None and earlier:
                    stage.outcome = self._fork(earlier, stage.job, stage.target, stage.stack)
                elif stage.outcome is None:
                    with self._slots.one():
                        starting = start_worker(stage.command, stage.job, stage.target)
                        stage.outcome = stage.stack.enter_context(starting)
            except BuildError as error:
                stage.outcome = error
            if isinstance(stage.outcome, BuildError):
                raise stage.outcome
            return stage.outcome

    def _fork(
        self, path: list[_Stage], job: Job, target: str, stack: contextlib.ExitStack
    ) -> Worker:
        try:
            parent = self._shared(path)
            with self._slots.one():
                return stack.enter_context(parent.fork(job, target))
        except BuildError:
            if len(path) == 1:
                raise
        return self._fork(path[:1], job, target, stack)

    def _end(self, stage: _Stage) -> None:
        if isinstance(stage.outcome, Worker) and (printed := stage.outcome.printed().strip()):
            self._report(printed)
        stage.outcome = BuildError("The build was interrupted.")
        stage.stack.close()

    @contextlib.contextmanager
    def open(self, spec: Spec, target: str) -> Iterator[Worker]:
        """Any thread may call this, inside `kept_for`."""
        path = self._paths[str(spec.path), target]
        # An operator's own kernels are in another file.
        is_shared = path[-1].job.source == spec.job.source
        with contextlib.ExitStack() as stack:
            yield self._fork(path if is_shared else path[:1], spec.job, target, stack)

    @contextlib.contextmanager
    def kept_for(self, spec: Spec) -> Iterator[None]:
        """Afterwards, end each worker that no other launcher needs."""
        try:
            yield
        finally:
            for target in spec.device.targets:
                for stage in reversed(self._paths[str(spec.path), target]):
                    with stage.lock:
                        stage.users -= 1
                        if not stage.users:
                            self._end(stage)

    def close(self) -> None:
        # The first worker of a path ends all its copies, so no thread keeps a lock for long.
        for depth in itertools.zip_longest(*self._paths.values()):
            for stage in filter(None, depth):
                with stage.lock:
                    self._end(stage)
