"""The private commands that our CMake modules, ctest and srun run."""

import sys
from collections.abc import Callable
from pathlib import Path

from infini_build import files
from infini_build.cli.output import guarded, say
from infini_build.project import progress
from infini_build.project.for_cmake import cards, find_dtk
from infini_build.project.for_cmake.cmake_script import cmake_script
from infini_build.project.for_cmake.configure import configure
from infini_build.project.slurm import compute_nodes
from infini_build.toolkits.host import Host


def _cmake_host(path: str) -> Host:
    return Host(variables=files.read_cmake_json(Path(path)))


def _configure(script: str, variables: str) -> None:
    results = configure(_cmake_host(variables), Path(script).parent, progress.sender(say))
    files.write_if_changed(Path(script), cmake_script(results))


def _find_dtk(script: str, variables: str) -> None:
    files.write_if_changed(Path(script), cmake_script(find_dtk.find(_cmake_host(variables))))


_COMMANDS: dict[str, Callable[..., None]] = {
    "configure": _configure,
    "find-dtk": _find_dtk,
    "cards": lambda build: print(cmake_script(cards.for_ctest(Path(build)))),
    "node": lambda variables: print(compute_nodes.describe_this_node(variables)),
    "node-cards": lambda build: print(cards.describe_this_node(Path(build))),
    "tests": lambda build, *ctest: cards.test_in_allocation(Path(build), list(ctest), say),
}


def main() -> int:
    command, *arguments = sys.argv[1:]
    return guarded(lambda: _COMMANDS[command](*arguments))
