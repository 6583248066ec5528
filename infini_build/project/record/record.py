"""Implements the record command."""

import collections
import contextlib
import os
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from infini_build import files
from infini_build.errors import BuildError
from infini_build.launcher.archive import with_bytecode
from infini_build.launcher.client import WorkerCommand
from infini_build.launcher.spec import DeviceSettings
from infini_build.model.launches import FunctionCall, Launch, Watch
from infini_build.model.variables import compiler_variables
from infini_build.platforms import ACCELERATORS, CPU
from infini_build.project.for_cmake.cards import visible
from infini_build.project.for_cmake.configure import device_settings
from infini_build.project.record import calls, lists
from infini_build.project.record.launchers import MODULES, Launcher, Reader, sort_launches
from infini_build.project.record.operators import Operator, sort_calls
from infini_build.project.record.program import read_lines, run_watched
from infini_build.project.record.recording_lines import render_recording
from infini_build.toolkits.host import Host
from infini_build.toolkits.selection import card_facts, select

Report = Callable[[str], None]
_NAMES = (
    "kernels.jsonl",
    "kernels.cmake",
    "calls.cc",
    "CMakeLists.txt",
    "checks.cc",
    "saved",
    MODULES,
)


@dataclass(frozen=True)
class RecordOptions:
    directory: Path
    program: list[str]  # Python's arguments.
    target: str
    saved_bytes: int  # 0 without --check.
    tolerances: list[str]
    function: str  # MODULE:NAME, to record an operator.


class _Project(NamedTuple):
    functions: Sequence[Launcher | Operator]
    texts: dict[str, str]
    # For each function, the scratch file of each saved call, and the code that replays the call.
    replays: list[dict[str, str]]


@contextlib.contextmanager
def _scratch_in(directory: Path) -> Iterator[Path]:
    """Create a scratch directory on the project's file system, so that saved calls can be moved."""
    if taken := [name for name in _NAMES if os.path.lexists(directory / name)]:
        raise BuildError(
            f"{directory} already has {', '.join(taken)}. Nothing was run.\n"
            "  Pass a new directory to -o, or move those files."
        )
    directory.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(
        prefix=".record-", dir=directory, ignore_cleanup_errors=True
    ) as name:
        yield Path(name)


def _device() -> tuple[DeviceSettings, bool]:
    """Return the device settings of a build on this machine, and whether the machine has a card."""
    host = Host()
    choice = select(host)
    settings = device_settings(choice, card_facts(host, choice), host, rpath=True)
    has_card = any(visible(each, host, None) for each in ACCELERATORS.values())
    usable = has_card and choice.device in settings and settings[choice.device].targets
    return settings[choice.device if usable else CPU], has_card


def _move_saved(project: _Project, scratch: Path, directory: Path) -> dict[str, str]:
    checks = {}
    for function, replays in zip(project.functions, project.replays, strict=True):
        for number, (file, code) in enumerate(replays.items(), 1):
            checks[name := f"{function.name.name}.{number}"] = code
            (directory / "saved").mkdir(exist_ok=True)
            (scratch / file).replace(directory / "saved" / f"{name}.call")
    return checks


def _report_unsaved(calls: list[tuple[str, str, str]], report: Report) -> None:
    for (site, name, why), count in collections.Counter(calls).items():
        if why:
            report(f"{site}: {count} call(s) of {name} have no check, since {why}.")


def _launchers(
    options: RecordOptions, lines: list[str], reader: Reader, report: Report
) -> _Project:
    found = sort_launches(list(map(Launch.decode, lines)), options.target, reader)
    for site, kernel, reason in found.refusals:
        report(f"{site}: {kernel} has no launcher: {reason.rstrip('.')}.")
    launchers = found.launchers
    _report_unsaved([(x.site, x.name, x.unsaved) for y in launchers for x in y.launches], report)
    texts = {
        "kernels.jsonl": render_recording(launchers),
        "kernels.cmake": lists.render_kernels(launchers, options.directory.resolve()),
        "calls.cc": calls.render_calls(launchers),
    }
    texts |= {each.job.source: each.module for each in launchers if each.module}
    replays = [
        {x.saved: calls.replay_launch(each, x) for x in each.launches if x.saved}
        for each in launchers
    ]
    return _Project(launchers, texts, replays)


def _operators(options: RecordOptions, lines: list[str], report: Report) -> _Project:
    name, seen = options.function.partition(":")[2], list(map(FunctionCall.decode, lines))
    for site, reason in dict.fromkeys((x.site, x.refusal) for x in seen if x.refusal):
        report(f"{site}: {name} has no operator: {reason.rstrip('.')}.")
    _report_unsaved([(x.site, name, x.unsaved) for x in seen], report)
    operators = sort_calls([x for x in seen if not x.refusal], options.target, name)
    text = lists.render_operators(operators, options.directory.resolve())
    replays = [
        {x.saved: calls.replay_call(each, x) for x in each.calls if x.saved} for each in operators
    ]
    return _Project(operators, {"kernels.cmake": text}, replays)


def record(options: RecordOptions, report: Report) -> None:
    python = os.environ.get("INFINI_JIT_PYTHON") or sys.executable
    directory = options.directory.resolve()
    device, has_card = _device()
    with _scratch_in(directory) as scratch:
        archive = scratch / "worker.zip"
        files.write(archive, with_bytecode(archive))
        if not has_card:
            report("This machine has no card, so kernels run on the CPU device.")
        variables = [v for v in compiler_variables(os.environ) if "TRITON_INTERPRET=" not in v]
        cpu = "" if has_card else os.uname().machine
        watch = Watch(str(scratch), options.saved_bytes, cpu, variables, options.function)
        status = run_watched(python, options.program, archive, watch)
        if options.function:
            project = _operators(options, read_lines(scratch), report)
        else:
            reader = Reader(WorkerCommand(python, archive, device.library_path), device, scratch)
            project = _launchers(options, read_lines(scratch), reader, report)
        checks = _move_saved(project, scratch, directory)

    ending = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
    if not project.functions and options.function:
        raise BuildError(
            f"The program {ending}, and made no call of {options.function} that can be turned into "
            "an operator. Nothing was written.\n"
            "  The function must be in a module that the program imports, and not in its script."
        )
    if not project.functions:
        raise BuildError(
            f"The program {ending}, and made no launch that can be turned into a launcher. "
            "Nothing was written.\n"
            "  record detects only kernel[grid](...) and kernel.run(...), and only in Python "
            "processes that inherit PYTHONPATH."
        )
    texts = project.texts
    texts["CMakeLists.txt"] = lists.render_project(
        options.target, list(checks), options.tolerances, has_calls="calls.cc" in texts
    )
    if checks:
        texts["checks.cc"] = calls.render_checks(project.functions, checks)
    for name, text in texts.items():
        files.write(directory / name, text)
    made = f"{len(project.functions)} {'operator' if options.function else 'launcher'}(s)"
    report(f"Wrote {made} and {len(checks)} check(s) in {directory}.")
    if status != 0:
        raise BuildError(
            f"The program {ending}.\n"
            "  The project contains the launches that the program made before it ended."
        )
    if options.saved_bytes and not checks:
        raise BuildError(
            "No call could be saved, so the project has no checks.\n"
            "  The lines above give the reasons."
        )
