"""The env command."""

import argparse

from infini_build.cli.shared_flags import add_device_options, host_with
from infini_build.toolkits import shell
from infini_build.toolkits.selection import select_toolkit


def _env(arguments: argparse.Namespace) -> None:
    print(shell.exports(select_toolkit(host_with(arguments))), end="")


def add_commands(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    text = (
        "print the toolkit's environment variables as shell commands, for programs that were not "
        "linked with infini-build"
    )
    env = commands.add_parser("env", help=text, description=text, allow_abbrev=False)
    add_device_options(env)
    env.set_defaults(run=_env)
