"""The inspect command."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

from infini_build.cli.shared_flags import Commands, add_command
from infini_build.project.inspection import LauncherFacts, inspect

_ROW = "  {:<11} {:>9} {:>7} {:>7} {:>9} {:>7}  {}"


def _show(launcher: LauncherFacts) -> None:
    count = len(launcher.variants)
    jit = "can compile more at run time" if launcher.compiles else "compiles nothing at run time"
    print(f"{launcher.name}: {count} variant{'s' * (count != 1)}; it {jit}")
    if launcher.variants:
        print(
            _ROW.format("target", "bytes", "threads", "shared", "registers", "spilled", "signature")
        )
    for v in launcher.variants:
        usage = ["-" if number is None else number for number in (v.registers, v.spilled_bytes)]
        print(_ROW.format(v.target, v.bytes, v.threads, v.shared_bytes, *usage, v.signature))


def _inspect(arguments: argparse.Namespace) -> None:
    launchers = inspect(arguments.file)
    if arguments.json:
        print(json.dumps({"format": 1, "kernels": list(map(asdict, launchers))}, indent=1))
        return
    for launcher in launchers:
        _show(launcher)
    if not launchers:
        print(f"{arguments.file} contains no launcher. Its shared libraries were not searched.")


def add_commands(commands: Commands) -> None:
    text = "show the launchers and their variants in a program or a library"
    parser = add_command(commands, "inspect", _inspect, text)
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
