"""The commands configure, build, install, test and cycle."""

import argparse
import dataclasses
import shlex
from collections.abc import Sequence
from pathlib import Path

from infini_build.cli.output import say
from infini_build.cli.shared_flags import Commands, add_command, add_device_options, positive
from infini_build.errors import UsageError
from infini_build.project.for_cmake.cmake_cache import read_cache
from infini_build.project.steps import Options, Project

_COMMANDS = {
    "configure": ("configure the project", [Project.configure]),
    "build": ("build the project", [Project.configure_if_needed, Project.build]),
    "install": (
        "build and install the project",
        [Project.configure_if_needed, Project.build, Project.install],
    ),
    "test": (
        "build the project and run its tests",
        [Project.configure_if_needed, Project.build, Project.test],
    ),
    "cycle": (
        "configure, build, install and test the project",
        [Project.configure_if_needed, Project.build, Project.install, Project.test],
    ),
}


def _path(text: str) -> Path:
    return Path(text).expanduser().resolve()


def _srun_options(text: str) -> list[str]:
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"{error}, in: {text}") from None
    if words and not words[0].startswith("-"):
        raise argparse.ArgumentTypeError(
            f"'{words[0]}' is not an option of srun. Write: --slurm \"-p PARTITION --gres=gpu:1\""
        )
    return words


def with_slurm_joined(words: Sequence[str]) -> list[str]:
    """Join --slurm to its value, because argparse would read -N2 in `--slurm -N2` as an option."""
    joined: list[str] = []
    for word in words:
        if joined[-1:] == ["--slurm"]:
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined


def _source(arguments: argparse.Namespace) -> Path:
    """If only -B is given, use the source directory that the build directory was made from."""
    remembered = (
        read_cache(arguments.build).get("CMAKE_HOME_DIRECTORY") if arguments.build else None
    )
    source: Path = arguments.source or Path(remembered or Path.cwd())
    if not (source / "CMakeLists.txt").is_file():
        raise UsageError(
            f"{source} has no CMakeLists.txt.\n  Give the project's directory as SOURCE."
        )
    return source


def _run(arguments: argparse.Namespace) -> None:
    source = _source(arguments)
    arguments.source, arguments.build = source, arguments.build or source / "build"
    options = Options(
        **{field.name: getattr(arguments, field.name) for field in dataclasses.fields(Options)}
    )
    Project(options, say).run(arguments.steps)


def add_commands(commands: Commands) -> None:
    for name, (text, steps) in _COMMANDS.items():
        parser = add_command(commands, name, _run, text)
        add = parser.add_argument
        add(
            "source",
            nargs="?",
            type=_path,
            metavar="SOURCE",
            help="the project's directory (default: the working directory)",
        )
        add(
            "-B",
            dest="build",
            type=_path,
            metavar="DIR",
            help="build directory (default: SOURCE/build)",
        )
        add("--prefix", type=_path, metavar="DIR", help="where to install (default: BUILD/install)")
        add_device_options(parser)
        add(
            "-j",
            dest="jobs",
            type=positive,
            metavar="N",
            help="parallel jobs (default: all cores for the build, and one test at a time)",
        )
        add("--preset", metavar="NAME", help="a CMake configure preset")
        add(
            "-L",
            dest="labels",
            action="append",
            default=[],
            metavar="REGEX",
            help="run only the tests whose label matches",
        )
        add("-R", dest="names", metavar="REGEX", help="run only the tests whose name matches")
        add("-V", "--verbose", action="store_true", help="show the whole output of every test")
        add("--junit", type=_path, metavar="FILE", help="write the tests' results as JUnit XML")
        add(
            "--slurm",
            type=_srun_options,
            metavar='"OPTIONS"',
            help="options for srun: detect the cards on compute nodes, and run the tests there",
        )
        parser.set_defaults(steps=steps)
