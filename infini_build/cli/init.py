"""The init command."""

import argparse
import shlex
from pathlib import Path

from infini_build.project.starter import write_starter


def _init(arguments: argparse.Namespace) -> None:
    directory = Path(arguments.directory).expanduser()
    names = write_starter(directory)
    print(f"Wrote {', '.join(names)} in {directory}. To build and test the project, run:")
    print(f"  infini-build cycle {shlex.quote(str(directory))}")


def add_commands(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    text = "write a small working project, with a kernel, a CMakeLists.txt, a test and presets"
    parser = commands.add_parser("init", help=text, description=text, allow_abbrev=False)
    parser.add_argument(
        "directory",
        nargs="?",
        default=".",
        metavar="DIR",
        help="the directory of the new project (default: the current directory)",
    )
    parser.set_defaults(run=_init)
