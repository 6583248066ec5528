"""The private commands that our CMake modules, ctest and srun run."""

import sys
from collections.abc import Callable
from pathlib import Path

from infini_build import files
from infini_build.cli.output import guarded, say
from infini_build.errors import BuildError
from infini_build.launcher.generate import generate, generate_headers
from infini_build.launcher.spec import Spec, call_site, read_spec
from infini_build.project import progress
from infini_build.project.for_cmake import cards, find_dtk
from infini_build.project.for_cmake.cmake_script import cmake_script
from infini_build.project.for_cmake.configure import configure
from infini_build.project.slurm import compute_nodes
from infini_build.toolkits.host import Host


def _cmake_host(path: str) -> Host:
    return Host(variables=files.read_cmake_json(Path(path)))


def _configure(script: str, variables: str) -> None:
    results = configure(_cmake_host(variables), Path(script).parent, _report)
    files.write_if_changed(Path(script), cmake_script(results))


def _find_dtk(script: str, variables: str) -> None:
    files.write_if_changed(Path(script), cmake_script(find_dtk.find(_cmake_host(variables))))


def _report(text: str) -> None:
    if not progress.send(text):
        say(text)


def _for_launcher(spec: str, step: Callable[[Spec], None]) -> None:
    try:
        step(read_spec(Path(spec)))
    except BuildError as error:
        raise BuildError(
            f"{error}\n  in infini_add_jit_launcher, at {call_site(Path(spec))}"
        ) from None


_COMMANDS: dict[str, Callable[..., None]] = {
    "configure": _configure,
    "find-dtk": _find_dtk,
    "launcher": lambda spec: _for_launcher(spec, lambda read: generate(read, _report)),
    "headers": lambda spec: _for_launcher(spec, generate_headers),
    "cards": lambda build: print(cmake_script(cards.for_ctest(Path(build)))),
    "node": lambda variables: print(compute_nodes.describe_this_node(variables)),
    "node-cards": lambda build: print(cards.describe_this_node(Path(build))),
    "tests": lambda build, *ctest: cards.test_in_allocation(Path(build), list(ctest), say),
}


def main() -> int:
    command, *arguments = sys.argv[1:]
    return guarded(lambda: _COMMANDS[command](*arguments))
