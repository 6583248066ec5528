"""The parts of the command line that several commands share."""

import argparse
from collections.abc import Callable
from typing import TypeAlias

from infini_build.platforms import DEVICES
from infini_build.toolkits.host import Host

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def add_command(
    commands: Commands, name: str, run: Callable[[argparse.Namespace], None], text: str
) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=text, description=text, allow_abbrev=False)
    parser.set_defaults(run=run)
    return parser


def positive(text: str) -> int:
    if not (text.isascii() and text.isdigit() and int(text)):
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def _definition(text: str) -> str:
    if "=" not in text or text.startswith("="):
        raise argparse.ArgumentTypeError(f"'{text}' is not NAME=VALUE")
    return text


def add_device_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--device",
        type=str.lower,
        choices=DEVICES,
        help="the device to use (default: detect the device of this machine)",
    )
    add(
        "--arch",
        action="append",
        default=[],
        metavar="LIST",
        help="the architectures to compile for, such as gfx928,gfx936 or sm_90",
    )
    add(
        "-D",
        dest="definitions",
        action="append",
        default=[],
        type=_definition,
        metavar="NAME=VALUE",
        help="set a CMake variable",
    )


def host_with(arguments: argparse.Namespace) -> Host:
    """Return this machine's Host, with the CMake variables that the device options set."""
    variables = {
        "INFINI_DEVICE": arguments.device,
        "INFINI_ARCHITECTURES": ";".join(arguments.arch),
    }
    for definition in arguments.definitions:
        name, _, value = definition.partition("=")
        variables[name.partition(":")[0]] = value
    return Host(variables={name: value for name, value in variables.items() if value})
