"""Configures, builds, installs and tests a project. CMake's cache keeps the user's choices."""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from infini_build import files, programs
from infini_build.errors import BuildError
from infini_build.launcher import job_slots
from infini_build.model.variables import DUMP_VARIABLE
from infini_build.project import progress
from infini_build.project.for_cmake.cmake_cache import read_cache
from infini_build.project.slurm import srun
from infini_build.project.summary import Summary, read_junit


@dataclass(frozen=True)
class Options:
    """Each field has the name that argparse gives to its option."""

    source: Path
    build: Path
    prefix: Path | None
    device: str | None
    arch: list[str]
    definitions: list[str]
    preset: str | None
    jobs: int | None
    labels: list[str]
    names: str | None
    verbose: bool
    slurm: list[str] | None
    junit: Path | None


def own_definitions() -> dict[str, str]:
    """Return the CMake variables that make a project use this infini-build and this Python."""
    return {"InfiniBuild_DIR": str(files.CMAKE), "_INFINI_BUILD_PYTHON:INTERNAL": sys.executable}


class Project:
    def __init__(self, options: Options, report: Callable[[str], None]) -> None:
        self._options = options
        self._report = report
        self._summary = Summary()
        # Written after configuring has succeeded, because a failed attempt also leaves a cache.
        self._stamp = options.build / "infini-build" / "configured"

    def run(self, steps: Iterable[Callable[["Project"], None]]) -> None:
        """Run the steps, then report a summary. Failed tests get a summary too."""
        try:
            for step in steps:
                step(self)
        except BuildError:
            if self._summary.tests:
                self._report_summary()
            raise
        self._report_summary()

    def _report_summary(self) -> None:
        cache = read_cache(self._options.build)
        device = cache.get("_INFINI_BUILD_DEVICE_SUMMARY", "")
        prefix = os.environ.get("DESTDIR", "") + cache["CMAKE_INSTALL_PREFIX"]
        self._report(self._summary.text(device, prefix))

    def _run_timed(
        self, step: str, command: Sequence[str | Path], environment: Mapping[str, str]
    ) -> None:
        start = time.monotonic()
        try:
            programs.run(step, command, environment)
        finally:
            self._summary.seconds[step] = time.monotonic() - start

    def _choices(self) -> dict[str, str]:
        options = self._options
        choices = own_definitions()
        if options.prefix:
            choices["CMAKE_INSTALL_PREFIX"] = str(options.prefix)
        # A new device clears the earlier architectures, and new architectures clear the earlier
        # device, because the two choices could conflict.
        if options.device:
            choices["INFINI_DEVICE"] = options.device
            if (
                read_cache(options.build).get("_INFINI_BUILD_DEVICE", options.device)
                != options.device
            ):
                choices["INFINI_ARCHITECTURES"] = ""
        if architectures := ";".join(options.arch):
            choices["INFINI_ARCHITECTURES"] = architectures
            choices.setdefault("INFINI_DEVICE", "")
        for definition in options.definitions:
            name, _, value = definition.partition("=")
            choices[name] = value
        return choices

    def configure_if_needed(self) -> None:
        cache = read_cache(self._options.build)
        same = all(
            cache.get(name.partition(":")[0]) == value for name, value in self._choices().items()
        )
        home = Path(cache.get("CMAKE_HOME_DIRECTORY", "/"))
        same = same and home.resolve() == self._options.source.resolve()
        elsewhere = self._options.preset or self._options.slurm is not None
        if not same or not self._stamp.is_file() or elsewhere:
            self.configure()

    def configure(self) -> None:
        options = self._options
        self._stamp.unlink(missing_ok=True)
        # Defaults go into the environment, so a preset, a -D or an earlier choice overrides them.
        defaults = {"CMAKE_GENERATOR": "Ninja", "CMAKE_BUILD_TYPE": "Release"}
        environment = {name: os.environ.get(name, value) for name, value in defaults.items()}
        if ninja := programs.find("ninja"):
            environment["PATH"] = os.pathsep.join(
                [os.environ.get("PATH", os.defpath), str(Path(ninja).parent)]
            )
        command: list[str | Path] = ["cmake", "-S", options.source, "-B", options.build]
        command += ["--preset", options.preset] if options.preset else []
        command += [f"-D{name}={value}" for name, value in self._choices().items()]
        command += ["-C", files.CMAKE / "detail" / "default_prefix.cmake"]
        if options.slurm is not None:
            srun.find()  # Report a missing srun now, and not after the build.
            environment[srun.OPTIONS_VARIABLE] = json.dumps(options.slurm)
        with progress.listening(self._report) as listening:
            self._run_timed("configure", command, environment | listening)
        files.write(self._stamp, "")

    def _configuration(self, flag: str) -> list[str]:
        """Return the option that selects the build type, for a multi-configuration generator."""
        cache = read_cache(self._options.build)
        offered = [name for name in cache.get("CMAKE_CONFIGURATION_TYPES", "").split(";") if name]
        wanted = cache.get("CMAKE_BUILD_TYPE") or "Release"
        return [flag, wanted if wanted in offered else offered[0]] if offered else []

    def build(self) -> None:
        command: list[str | Path] = ["cmake", "--build", self._options.build]
        with progress.listening(self._report) as environment:
            # Both CMake and the kernels' build steps read this variable.
            environment[job_slots.JOBS_VARIABLE] = str(self._options.jobs or job_slots.job_limit())
            # Build steps have other working directories, so they need absolute paths.
            for name in filter(os.environ.get, ("INFINI_JIT_CACHE_DIR", DUMP_VARIABLE)):
                environment[name] = str(Path(os.environ[name]).absolute())
            self._run_timed("build", command + self._configuration("--config"), environment)

    def install(self) -> None:
        self._run_timed(
            "install",
            ["cmake", "--install", self._options.build, *self._configuration("--config")],
            {},
        )

    def test(self) -> None:
        options = self._options
        filters = [word for label in options.labels for word in ("-L", label)]
        filters += ["-R", options.names] if options.names else []
        command: list[str | Path] = [
            "ctest",
            "--test-dir",
            options.build,
            *self._configuration("-C"),
            *filters,
        ]
        listing = programs.run(
            "test", [*command, "--show-only=json-v1"], {"_INFINI_BUILD_LISTING": "1"}, capture=True
        )
        # For a project that never enabled testing, some releases of ctest print nothing.
        start = listing.find("{")
        if start < 0 or not json.loads(listing[start:]).get("tests"):
            if filters:
                raise BuildError(
                    f"No test matches {' '.join(filters)}.\n"
                    f"  List the tests with: ctest --test-dir {options.build} -N"
                )
            self._report("warning: the project has no tests. Add enable_testing() and add_test().")
            return
        command += ["--verbose" if options.verbose else "--output-on-failure"]
        command += ["-j", str(options.jobs)] if options.jobs else []
        # Compute nodes can write to the build directory, but not to this machine's /tmp.
        with tempfile.TemporaryDirectory(dir=self._stamp.parent) as directory:
            junit = options.junit or Path(directory, "results.xml")
            junit.parent.mkdir(parents=True, exist_ok=True)
            # If the Slurm job never starts, the results of an earlier run must not remain.
            junit.unlink(missing_ok=True)
            command += ["--output-junit", junit]
            if options.slurm is not None:
                ctest = [programs.find("ctest") or "ctest", *map(str, command[1:])]
                command = [*srun.job(options.slurm, "tests", str(options.build), *ctest)]
            try:
                self._run_timed("test", command, {})
            finally:
                if junit.is_file():
                    self._summary.tests = read_junit(junit)
