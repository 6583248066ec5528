"""The record command."""

import argparse
import math
import re
import shlex
from pathlib import Path

from infini_build.cli.output import say
from infini_build.cli.shared_flags import Commands, add_command, positive
from infini_build.errors import UsageError
from infini_build.model.dtypes import TYPES
from infini_build.project.record.record import RecordOptions, record

_DEFAULT_MEBIBYTES = 1024


def _tolerance(text: str) -> str:
    name, _, number = text.partition("=")
    if (
        name not in {*TYPES, "dot"}
        or not re.fullmatch(r"(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", number)
        or math.isinf(float(number))
    ):
        raise argparse.ArgumentTypeError(
            f"'{text}' is not TYPE=NUMBER, such as fp32=1e-3. The types are: "
            f"{', '.join(TYPES)}, dot"
        )
    return text


def _target(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z_][\w-]*", text, re.ASCII):
        raise argparse.ArgumentTypeError(
            f"'{text}' is not a valid name. Use only letters, digits, _ and -, and start with a "
            "letter or _"
        )
    return text


def _function(text: str) -> str:
    if not re.fullmatch(r"[\w.]+:[\w.]+", text):
        raise argparse.ArgumentTypeError(
            f"'{text}' is not MODULE:NAME, such as fla.ops.gated_delta_rule:chunk_gated_delta_rule"
        )
    return text


def _record(arguments: argparse.Namespace) -> None:
    program = arguments.program[1:] if arguments.program[:1] == ["--"] else arguments.program
    if not program:
        raise UsageError("No program is given.\n  Write: record -o DIR -- script.py [arguments]")
    if not arguments.check and (arguments.tolerance or arguments.max_saved):
        raise UsageError(
            "--tolerance and --max-saved apply only to the calls that --check saves.\n"
            "  Add --check."
        )
    limit = (arguments.max_saved or _DEFAULT_MEBIBYTES) << 20
    directory = arguments.output.expanduser()
    rest = arguments.target, limit * arguments.check, arguments.tolerance, arguments.function or ""
    record(RecordOptions(directory, program, *rest), say)
    say(f"To build the project{' and run its checks' * arguments.check}, run:")
    say(f"  infini-build {'cycle' if arguments.check else 'build'} {shlex.quote(str(directory))}")


def add_commands(commands: Commands) -> None:
    text = "run a Python program, and write a C++ project that launches the same kernels"
    parser = add_command(commands, "record", _record, text)
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        type=Path,
        metavar="DIR",
        help="a new directory for the project",
    )
    parser.add_argument(
        "--check",
        action="store_true",
        help="save the data of launches, and add tests that compare the C++ results with Python's",
    )
    parser.add_argument(
        "--function",
        type=_function,
        metavar="MODULE:NAME",
        help="write an operator for this Python function, instead of a launcher for each kernel",
    )
    parser.add_argument(
        "--target",
        type=_target,
        default="kernels",
        metavar="NAME",
        help="the CMake target and the C++ namespace of the launchers (default: kernels)",
    )
    parser.add_argument(
        "--tolerance",
        type=_tolerance,
        action="append",
        default=[],
        metavar="TYPE=NUMBER",
        help="the tolerance of the tests for one data type, such as fp32=1e-3",
    )
    parser.add_argument(
        "--max-saved",
        type=positive,
        metavar="MIB",
        help="the limit on the total size of the saved calls, in MiB (default: "
        f"{_DEFAULT_MEBIBYTES})",
    )
    parser.add_argument(
        "program",
        nargs=argparse.REMAINDER,
        metavar="-- PROGRAM",
        help="a Python script and its arguments, or -m and a module",
    )
