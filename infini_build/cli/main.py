"""python -m infini_build"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from infini_build import __version__, files
from infini_build.cli import cache, doctor, env, init, inspect, record, steps
from infini_build.cli.output import guarded
from infini_build.cli.shared_flags import add_command
from infini_build.errors import UsageError
from infini_build.headers import tree
from infini_build.platforms import CPU, DEVICES, PLATFORMS


def _headers(arguments: argparse.Namespace) -> None:
    devices = list(dict.fromkeys([CPU, arguments.device]))
    if arguments.api and arguments.api not in PLATFORMS[arguments.device].apis:
        raise UsageError(
            f"The device {arguments.device} has no API called {arguments.api}.\n  Remove --api."
        )
    tree.write_tree(tree.runtime_headers(devices, arguments.api), arguments.output)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="infini-build",
        description="Build CMake projects that call Triton kernels from C++.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    parser.add_argument(
        "--cmake-dir",
        action="store_true",
        help="print the directory of our CMake files, for use as InfiniBuild_DIR",
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    init.add_commands(commands)
    steps.add_commands(commands)
    record.add_commands(commands)
    inspect.add_commands(commands)
    doctor.add_commands(commands)
    env.add_commands(commands)
    cache.add_commands(commands)

    text = "write only the infini/rt headers, for a build system other than CMake"
    headers = add_command(commands, "headers", _headers, text)
    headers.add_argument("--device", required=True, type=str.lower, choices=DEVICES)
    headers.add_argument(
        "-o",
        "--output",
        required=True,
        type=Path,
        metavar="DIR",
        help="the include directory to write the headers into",
    )
    several = {name: list(each.apis) for name, each in PLATFORMS.items() if len(each.apis) > 1}
    headers.add_argument(
        "--api",
        choices=sorted({api for apis in several.values() for api in apis}),
        help=f"the API to use with --device {' or '.join(several)} (default: the first)",
    )
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    parser = make_parser()
    arguments = parser.parse_args(steps.with_slurm_joined(sys.argv[1:] if argv is None else argv))
    if arguments.cmake_dir:
        print(files.CMAKE)
        return 0
    if "run" not in arguments:
        parser.error("give a command, such as: cycle")
    return guarded(lambda: arguments.run(arguments), "infini-build: ")
