"""The env command."""

import argparse

from infini_build.cli.shared_flags import (
    Commands,
    add_command,
    add_device_options,
    host_with,
)
from infini_build.toolkits import shell
from infini_build.toolkits.selection import select_toolkit


def _env(arguments: argparse.Namespace) -> None:
    print(shell.exports(select_toolkit(host_with(arguments))), end="")


def add_commands(commands: Commands) -> None:
    text = (
        "print the toolkit's environment variables as shell commands, for programs that were not "
        "linked with infini-build"
    )
    env = add_command(commands, "env", _env, text)
    add_device_options(env)
