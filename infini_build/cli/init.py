"""The init command."""

import argparse
import shlex
from pathlib import Path

from infini_build.cli.shared_flags import Commands, add_command
from infini_build.project.starter import write_starter


def _init(arguments: argparse.Namespace) -> None:
    directory = Path(arguments.directory).expanduser()
    names = write_starter(directory)
    print(f"Wrote {', '.join(names)} in {directory}. To build and test the project, run:")
    print(f"  infini-build cycle {shlex.quote(str(directory))}")


def add_commands(commands: Commands) -> None:
    text = "write a small working project, with a kernel, a CMakeLists.txt, a test and presets"
    parser = add_command(commands, "init", _init, text)
    parser.add_argument(
        "directory",
        nargs="?",
        default=".",
        metavar="DIR",
        help="the directory of the new project (default: the current directory)",
    )
