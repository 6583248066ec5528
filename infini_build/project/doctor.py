"""Gathers the report of `doctor`: what this machine has, and whether a kernel really runs."""

import contextlib
import importlib.metadata
import os
import platform
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from infini_build import __version__, programs
from infini_build.errors import BuildError
from infini_build.launcher.client import WorkerCommand, start_worker
from infini_build.launcher.spec import Spec, read_spec
from infini_build.platforms import ACCELERATORS, Platform
from infini_build.project.steps import own_definitions
from infini_build.toolkits.finders import LAYOUT_VARIABLES, finder
from infini_build.toolkits.host import Host
from infini_build.toolkits.search import numbers
from infini_build.toolkits.selection import DeviceChoice, select

_PROJECT = Path(__file__).parent / "doctor_project"
_TIMEOUT_SECONDS = 900
_OUTPUT_LINES = 25
_RUNS = {
    "embedded": "launch an embedded variant",
    "compiled": "compile and launch at run time",
    "dot": "launch a tl.dot with scalar arguments",
    "graph": "capture and replay a graph",
}
_RUNS_WITHOUT_LAUNCHER = {"copy": "copy to the card and back"}
_VENDOR_PREFIXES = "|".join(name.partition("_")[0] for name in LAYOUT_VARIABLES)
_VARIABLES = (
    r"INFINI_\w+|TRITON_\w+|DTK\w*|(ROCM|HIP|HYHAL|CUDA|LD_LIBRARY)_PATH|CUDA_HOME|"
    r"CUDAToolkit_ROOT|\w+_VISIBLE_DEVICES|CXX|"
    rf"({_VENDOR_PREFIXES})\w*_(ROOT|HOME|PATH)"
)


@dataclass
class PlatformReport:
    toolkit: dict[str, str | list[str]] | None
    passed_over: list[dict[str, str]]
    cards: list[str]
    facts: dict[str, str]


@dataclass
class Check:
    name: str
    status: str  # ok, failed or skipped.
    detail: str = ""


@dataclass
class Report:
    format: int = 1
    versions: dict[str, str] = field(default_factory=dict)
    environment: dict[str, str] = field(default_factory=dict)
    platforms: dict[str, PlatformReport] = field(default_factory=dict)
    device: str | None = None
    architectures: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return all(check.status != "failed" for check in self.checks)


def _run(command: Sequence[str | Path], **variables: str) -> str:
    """Return the command's output. If the command fails, raise BuildError with the last lines."""
    try:
        done = subprocess.run(
            [programs.find(str(command[0])) or command[0], *command[1:]],
            env=os.environ | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=_TIMEOUT_SECONDS,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise BuildError(str(error)) from None
    text = done.stdout.decode(errors="replace")
    if done.returncode != 0:
        # Omit the progress lines of CMake and Ninja, and the commands that they print.
        lines = [
            line
            for line in text.splitlines()
            if line and not re.match(r"--|\[\d|FAILED:|cd |ninja:", line)
        ]
        raise BuildError("\n".join(lines[-_OUTPUT_LINES:]) or f"exit status {done.returncode}")
    return text


def _versions() -> dict[str, str]:
    versions = {
        "infini-build": __version__,
        "system": platform.platform(),
        "python": f"{platform.python_version()} ({sys.executable})",
    }
    compiler = shlex.split(os.environ.get("CXX") or "c++")
    for name, command in (("cmake", ["cmake"]), ("ninja", ["ninja"]), ("c++", compiler)):
        try:
            versions[name] = _run([*command, "--version"]).partition("\n")[0]
        except BuildError:
            versions[name] = "missing"
    return versions


def _platform(described: Platform, host: Host) -> PlatformReport:
    search = finder(described).find_toolkit(host, None)
    toolkit = search.found
    return PlatformReport(
        toolkit=None
        if toolkit is None
        else {
            "root": str(toolkit.root),
            "found through": search.origin,
            "version": toolkit.version or "unknown",
            "api": toolkit.api,
            "libraries": list(map(str, toolkit.libraries)),
            "run path": list(map(str, toolkit.run_path)),
        },
        passed_over=[
            {"path": str(path), "origin": origin, "reason": reason}
            for (path, origin), reason in search.rejected
        ],
        cards=finder(described).find_cards(host, toolkit),
        facts=finder(described).describe(host, toolkit),
    )


def _launcher(build: Path) -> tuple[Spec, WorkerCommand]:
    spec = read_spec(build / "infini-build/launchers/kernels/add.json")
    return spec, WorkerCommand(spec.python, spec.archive, spec.device.library_path)


def release_warnings(release: str) -> list[str]:
    """Compare a release of Triton with the range in our own metadata. A fork has a local part."""
    # Only this check needs our dependencies, so all else works after `pip install --no-deps`.
    with contextlib.suppress(ImportError, ValueError):
        from packaging.requirements import Requirement  # noqa: PLC0415
        from packaging.version import Version  # noqa: PLC0415

        needed = map(Requirement, importlib.metadata.requires("infini-build") or ())
        (tested,) = (each.specifier for each in needed if each.name == "triton")
        if Version(release).base_version not in tested:
            return [
                f"Triton {release} is outside the releases that infini-build supports ({tested}).\n"
                "  If a check fails, set INFINI_JIT_PYTHON to a Python that has one of those."
            ]
    return []


def driver_warnings(described: Platform, driver: str, toolkit: str, cards: list[str]) -> list[str]:
    """`driver` looks like 6.3.16-V1.1.0c. There is no warning if either version is unknown."""
    needed = [
        least
        for release, target, least in described.least_drivers
        if numbers(toolkit) >= numbers(release) and target in {"", *cards}
    ]
    found = numbers(driver.partition("-")[0])
    if not needed or not found or found >= numbers(needed[-1]):
        return []
    return [
        f"The kernel driver has version {driver}, but {described.toolkit_name} {toolkit} needs "
        f"{needed[-1]} or later on this machine.\n  Upgrade the host's driver, or choose an older "
        f"{described.toolkit_name} with {described.root_variable}."
    ]


def _name_triton(build: Path, report: Report) -> str:
    spec, command = _launcher(build)
    with start_worker(command, spec.job, spec.device.targets[0]) as worker:
        description = worker.describe()
    report.warnings += release_warnings(description.triton_release)
    return f"{description.triton} ({spec.python})"


def _compile_dot(build: Path) -> str:
    spec, command = _launcher(build)
    job = replace(spec.job, source=str(_PROJECT / "dot.py"), kernel="square_tile")
    for target in spec.device.targets:
        with start_worker(command, job, target) as worker:
            worker.compile(worker.resolve("*fp32:16, *fp32:16, i1, i64, fp32"))
    return ""


def _try_kernel(
    selection: DeviceChoice,
    host: Host,
    check: Callable[[str, Callable[[], str]], bool],
    report: Report,
) -> None:
    with tempfile.TemporaryDirectory(prefix="infini-doctor-") as directory:
        build = Path(directory)
        launches = bool(selection.platform.triton_backend)
        choices = {
            "CHECK_LAUNCHER": str(launches),
            **own_definitions(),
            "CMAKE_MAKE_PROGRAM": programs.find("ninja") or "ninja",
            **host.variables,
        }
        configure: list[str | Path] = ["cmake", "-GNinja", "-S", _PROJECT, "-B", build]
        configure += [f"-D{name}={value}" for name, value in choices.items()]

        def quietly(command: Sequence[str | Path]) -> Callable[[], str]:
            def action() -> str:
                _run(command, INFINI_JIT_CACHE_DIR=str(build / "cache"), INFINI_JIT_COMPILE="1")
                return ""

            return action

        making = "compile a kernel and link it" if launches else "link the runtime"
        built = (
            check("configure a project", quietly(configure))
            and (not launches or check("find Triton", lambda: _name_triton(build, report)))
            and check(making, quietly(["cmake", "--build", build]))
        )
        if built and launches:
            check("compile a tl.dot", lambda: _compile_dot(build))
        for word, name in (_RUNS if launches else _RUNS_WITHOUT_LAUNCHER).items():
            if built and (selection.cards or selection.toolkit is None):
                check(name, quietly([build / "check", word]))
            else:
                report.checks.append(Check(name, "skipped", "no card is visible" if built else ""))


def examine(host: Host, progress: Callable[[str], None]) -> Report:
    shown = {
        name: value
        for name, value in sorted(host.environment.items())
        if re.fullmatch(_VARIABLES, name)
    }
    report = Report(versions=_versions(), environment=shown)

    def check(name: str, action: Callable[[], str]) -> bool:
        progress(name)
        try:
            report.checks.append(Check(name, "ok", action()))
        except BuildError as error:
            report.checks.append(Check(name, "failed", str(error)))
        return report.checks[-1].status == "ok"

    try:
        for name, described in ACCELERATORS.items():
            report.platforms[name] = _platform(described, host)
        selection = select(host)
    except BuildError as error:
        report.checks.append(Check("choose a device", "failed", str(error)))
        return report
    report.device, report.architectures = selection.device, selection.architectures
    report.warnings = [*selection.warnings, *selection.unused_toolkits]
    if toolkit := selection.toolkit:
        driver = report.platforms[selection.device].facts.get("kernel driver", "")
        report.warnings += driver_warnings(
            selection.platform, driver, toolkit.version, selection.cards
        )
    report.checks.append(Check("choose a device", "ok", f"{selection.device} ({selection.reason})"))
    _try_kernel(selection, host, check, report)
    return report
