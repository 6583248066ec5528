"""Runs the function once for each path through its branches."""

import collections
import contextlib
import dis
import re
import sys
import traceback
import warnings
from collections.abc import Iterator
from types import FrameType
from typing import Any

from ...model.failures import KernelError, UnavailableError
from ...model.job import Job
from ...model.operator import MOST_PATHS, NOWHERE, Place, Step, Trace, text
from ...model.signature import parse_constant
from ...platforms.common.platform import Platform
from ..importing.entry import KernelImport
from ..importing.lean.placeholders import refusing_placeholders
from ..importing.modules.failures import explain_question
from ..importing.modules.sources import package_of
from ..symbolic.changing_inputs import watching_changing_inputs
from ..triton.launches import NEXT_POWER_OF_2, catching_launches
from ..triton.values import to_triton
from . import calling, program, pytorch, results
from .externals import Externals
from .launches import Launches
from .scope import Scope
from .sizes import numbers
from .sizes.path import Path, RealError, Refusal, here, is_users, message_at, place_of
from .tensors import kernels
from .tensors.tensor import SESSION, torch

# Paths that end in an error are short, so they have a higher limit.
_MOST_RUNS = 16 * MOST_PATHS
_STAND_INS = "In a build, the function's tensors and sizes are stand-ins that have no values."
_NUMBER = re.compile(f"{numbers.OPEN}(\\d+){numbers.CLOSE}")


def _next_power_of_2(n: Any, **more: Any) -> Any:
    return numbers.next_power_of_2(n) if numbers.is_symbolic(n) else NEXT_POWER_OF_2(n, **more)


def _is_meant(error: BaseException) -> bool:
    """Whether Python would raise this too. A stand-in may be the cause of another exception."""
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    assert last
    frame = last.tb_frame
    is_raised = dis.opname[frame.f_code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
    is_theirs = is_users(frame) or package_of(frame) == "triton"
    is_plain = is_raised or isinstance(error, LookupError | ArithmeticError)
    return isinstance(error, RealError | SystemExit) or (is_theirs and is_plain)


def _place(error: BaseException) -> Place:
    frames = [
        place_of(*each) for each in traceback.walk_tb(error.__traceback__) if is_users(each[0])
    ]
    return frames[-1] if frames else NOWHERE


def _see_exception(frame: FrameType, event: str, details: Any) -> Any:
    """The function must not catch an exception that only a stand-in raises, and then go on."""
    if event == "call":
        frame.f_trace_lines = False
        return _see_exception if is_users(frame) else None
    if event == "exception" and isinstance(error := details[1], TypeError | AttributeError):
        cause = error.args[0] if error.args else ""
        if type(cause) is str and re.search(r"\bNumber\b", cause):
            message = message_at(here(), f"{type(error).__name__}: {cause}\n{_STAND_INS}")
            Path.current.refusal = Path.current.refusal or message
    return _see_exception


@contextlib.contextmanager
def _seeing_exceptions() -> Iterator[None]:
    before = sys.gettrace()
    sys.settrace(_see_exception)
    try:
        yield
    finally:
        sys.settrace(before)


class Tracer:
    def __init__(self, job: Job, imported: KernelImport) -> None:
        assert job.operator
        self._job, self._call, self._imported = job, job.operator, imported
        self._card = imported.toolchain.card
        self._constants = {name: self._constant(name) for name in job.constants}
        names = [each.name for each in self._call.arguments]
        self._function = calling.caller(imported.function, job.kernel, names, list(job.constants))
        self._externals = Externals(self._call.external, imported.module)
        self._launches = Launches(imported.settings_before)
        catches = list(catching_launches(self._launches.add, _next_power_of_2))
        self._catching = Scope(catches[:-1])
        self._scope = Scope([*catches, *pytorch.patches(), *self._externals.patches])
        self._launches.plainly = lambda: self._scope.switched(on=False)
        self._externals.really = self._really
        self._unset: dict[str, Place] = {}

    def _constant(self, name: str) -> object:
        if name in self._imported.named_constants:
            return self._imported.named_constants[name]
        try:
            return to_triton(parse_constant(self._job.constants[name]))
        except ValueError as error:
            raise KernelError(f"Cannot take {name} from CONSTANTS:\n  {error}") from None

    @contextlib.contextmanager
    def _really(self) -> Iterator[None]:
        self._launches.are_ignored = True
        try:
            with self._scope.switched(on=False), self._catching.switched(on=True):
                yield
        finally:
            self._launches.are_ignored = False

    def _note_input(self, what: str, variable: str, is_set: bool) -> None:
        if self._launches.are_ignored:
            return
        if variable and not is_set:
            self._unset.setdefault(variable, here())
            return
        fix = (
            f"Give its value in ENVIRONMENT, as in {variable}=1, or unset it."
            if variable
            else "Pass that value as an argument, or name this function in EXTERNAL."
        )
        problem = f"this line uses {what}, which may be different in a later call.\n{fix}"
        Path.current.refusal = Path.current.refusal or message_at(here(), problem)

    def _raised(self, path: Path, error: BaseException) -> None:
        is_ours = isinstance(error, RealError)
        message = str(error) if is_ours else f"{type(error).__name__}: {error}".removesuffix(": ")
        if not _is_meant(error):
            problem = f"{message.splitlines()[0]}\n{_STAND_INS}"
            raise KernelError(message_at(_place(error), problem))
        values = ("values", *(path.texts[int(n)][0] for n in _NUMBER.findall(message)))
        message = _NUMBER.sub("{}", message.replace("{}", "{ }"))
        path.steps.append(Step("raise", _place(error), (False, text(message), values)))

    def _run(self, choices: list[bool]) -> Path | results.Returned:
        path = Path(choices)
        outcome: Path | results.Returned = path
        self._card.unanswered.clear()
        watching = watching_changing_inputs(
            self._job.environment, self._note_input, self._scope.see
        )
        try:
            with (
                refusing_placeholders(),
                torch().no_grad(),
                self._scope.switched(on=True),
                watching,
                _seeing_exceptions(),
            ):
                value = self._function(calling.make_arguments(self._call) | self._constants)
                outcome = results.read_results(value, self._call.results, self._job.kernel)
            path.refusal = path.refusal or next(filter(None, (t for _, t in path.texts)), "")
        except Refusal:
            pass
        except (KernelError, UnavailableError):
            if not self._card.unanswered:
                raise
        except (Exception, SystemExit) as error:
            if not path.refusal and not self._card.unanswered:
                self._raised(path, error)
        if self._card.unanswered:
            raise KernelError(explain_question(self._card.unanswered[0]))
        if path.refusal:
            raise KernelError(path.refusal)
        return outcome

    def _run_twice(self, choices: list[bool]) -> Path | results.Returned:
        """The first run may fill caches. The second run must repeat it, and must store nothing."""
        first = self._run(choices)
        if isinstance(first, Path):
            return first
        steps, before, generators = first.path.steps, self._scope.state(), pytorch.random_state()
        second = self._run(first.path.choices)
        if pytorch.random_state() != generators:
            raise KernelError(
                f"{self._job.kernel} draws random numbers on the host, which an operator cannot "
                "repeat.\n  Pass them as an argument."
            )
        if (again := (second if isinstance(second, Path) else second.path).steps) != steps:
            raise program.difference(steps, again)
        for module, state in self._scope.state().items():
            for key in (
                key for key, value in before.get(module, {}).items() if state.get(key) != value
            ):
                raise KernelError(
                    f"{self._job.kernel} changes {module}.{key[0]} in each call. An operator keeps "  # type: ignore[index]
                    "no state between calls.\n  Pass that value as an argument."
                )
        return second

    def _explore(self) -> tuple[list[results.Returned], list[Path], bool]:
        returned: list[results.Returned] = []
        failed: list[Path] = []
        pending = collections.deque[list[bool]]([[]])
        while pending and len(returned) < MOST_PATHS and len(failed) < _MOST_RUNS:
            given = pending.popleft()
            outcome = self._run_twice(given)
            if isinstance(outcome, Path):
                failed.append(outcome)
            else:
                returned.append(outcome)
            choices = (outcome if isinstance(outcome, Path) else outcome.path).choices
            pending += [[*choices[:n], True] for n in range(len(given), len(choices))]
        does_work = any(s.kind in {"launch", "external"} for r in returned for s in r.path.steps)
        if failed and not does_work:
            step = max(failed, key=lambda path: len(path.steps)).steps[-1]
            problem = (
                f"{step.operands[1][1].replace('{}', '...')}\nEvery call that would do any work "
            )
            raise KernelError(
                message_at(step.place, f"{problem}fails. Check ARGUMENTS and CONSTANTS.")
            )
        return returned, failed, bool(pending)

    def _explore_on_any_device(self) -> tuple[list[results.Returned], list[Path], bool]:
        """On the CPU, a function first sees a GPU, since it may launch its kernels only there."""
        platform = self._card.platform
        SESSION.is_host = platform.is_cpu
        kind = Platform.torch_device if platform.is_cpu else platform.torch_device
        try:
            SESSION.device = torch().device(kind, 0)
        except RuntimeError:  # The vendor's plugin for PyTorch, which adds this name, is missing.
            torch().utils.rename_privateuse1_backend(kind)
            SESSION.device = torch().device(kind, 0)
        try:
            return self._explore()
        except KernelError as error:
            if platform.is_cpu:
                SESSION.device = torch().device(platform.torch_device)
                SESSION.kernels.clear()
                with contextlib.suppress(KernelError):
                    return self._explore()
            raise error

    def trace(self) -> bytes:
        """Return the encoded Trace."""
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            returned, failed, is_cut = self._explore_on_any_device()
        for name in self._externals.unused:
            raise KernelError(f"{self._job.kernel} never calls {name}.\n  Remove it from EXTERNAL.")
        for name in self._call.named_results:
            if all(each.results[name] is None for each in returned):
                raise KernelError(
                    f"{self._job.kernel} always returns None for the result {name}.\n"
                    "  Write _ for it in RESULTS, or ask for that result in CONSTANTS."
                )
        results.deliver(returned, failed)
        paths = [*(each.path.steps for each in returned), *(path.steps for path in failed)]
        checks = [Step("unset", place, (name,)) for name, place in sorted(self._unset.items())]
        cut = (
            f"the function has more than {MOST_PATHS} paths, so some calls fail with an error. "
            "Fix or limit more sizes, in ARGUMENTS or WHERE."
        )
        own = (source for _, source in sorted(SESSION.own_kernels.items()))
        return Trace(
            body=checks + program.with_frees(program.joined(paths)),
            kernels=SESSION.kernels,
            own_kernels="\n\n".join([kernels.HEAD, *own]),
            externals=self._externals.declared,
            depends_on_target=self._card.was_asked,
            notes=[*self._imported.notes, *[cut] * is_cut],
            inputs=self._imported.reads.inputs,
        ).encode()
