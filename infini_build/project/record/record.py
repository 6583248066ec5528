"""Implements the record command."""

import collections
import contextlib
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from infini_build import files
from infini_build.errors import BuildError
from infini_build.launcher.archive import with_bytecode
from infini_build.launcher.client import WorkerCommand
from infini_build.launcher.spec import DeviceSettings
from infini_build.model.launches import Launch, Watch
from infini_build.model.variables import compiler_variables
from infini_build.platforms import ACCELERATORS, CPU
from infini_build.project.for_cmake.cards import visible
from infini_build.project.for_cmake.configure import device_settings
from infini_build.project.record import calls, lists
from infini_build.project.record.launchers import MODULES, Launcher, Reader, sort_launches
from infini_build.project.record.program import read_launches, run_watched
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


def _move_saved(
    launchers: list[Launcher], scratch: Path, directory: Path
) -> list[tuple[str, Launcher, Launch]]:
    checks = []
    for launcher in launchers:
        saved = {launch.saved: launch for launch in launcher.launches if launch.saved}
        for number, launch in enumerate(saved.values(), 1):
            checks.append((f"{launcher.name.name}.{number}", launcher, launch))
            (directory / "saved").mkdir(exist_ok=True)
            (scratch / launch.saved).replace(directory / "saved" / f"{checks[-1][0]}.call")
    return checks


def _report_unsaved(launchers: list[Launcher], report: Report) -> None:
    unsaved = collections.Counter(
        (x.site, x.name, x.unsaved) for each in launchers for x in each.launches if x.unsaved
    )
    for (site, name, why), count in unsaved.items():
        report(f"{site}: {count} call(s) of {name} have no check, since {why}.")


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
        watch = Watch(str(scratch), options.saved_bytes, cpu, variables)
        status = run_watched(python, options.program, archive, watch)
        command = WorkerCommand(python, archive, device.library_path)
        found = sort_launches(
            read_launches(scratch), options.target, Reader(command, device, scratch)
        )
        checks = _move_saved(found.launchers, scratch, directory)

    for site, kernel, reason in found.refusals:
        report(f"{site}: {kernel} has no launcher: {reason.rstrip('.')}.")
    _report_unsaved(found.launchers, report)
    ending = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
    if not found.launchers:
        raise BuildError(
            f"The program {ending}, and made no launch that can be turned into a launcher. "
            "Nothing was written.\n"
            "  record detects only kernel[grid](...) and kernel.run(...), and only in Python "
            "processes that inherit PYTHONPATH."
        )
    texts = {
        "kernels.jsonl": render_recording(found.launchers),
        "kernels.cmake": lists.render_kernels(found.launchers, directory),
        "calls.cc": calls.render_calls(found.launchers),
        "CMakeLists.txt": lists.render_project(
            options.target, [name for name, *_ in checks], options.tolerances
        ),
    }
    texts |= {each.job.source: each.module for each in found.launchers if each.module}
    if checks:
        texts["checks.cc"] = calls.render_checks(found.launchers, checks)
    for name, text in texts.items():
        files.write(directory / name, text)
    report(f"Wrote {len(found.launchers)} launcher(s) and {len(checks)} check(s) in {directory}.")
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
