"""The private commands that our CMake modules, ctest and srun run."""

import sys
from collections.abc import Callable
from pathlib import Path

from infini_build import files
from infini_build.cli.output import guarded, say
from infini_build.errors import BuildError
from infini_build.launcher.generate import generate, generate_headers
from infini_build.launcher.spec import Spec, call_site, read_spec
from infini_build.platforms import ACCELERATORS
from infini_build.project import progress
from infini_build.project.for_cmake import cards, find_dtk
from infini_build.project.for_cmake.cmake_script import cmake_script
from infini_build.project.for_cmake.configure import configure
from infini_build.project.slurm import compute_nodes
from infini_build.toolkits import dtk
from infini_build.toolkits.finders import LAYOUT_VARIABLES
from infini_build.toolkits.host import Host


def _host(variables: tuple[str, ...]) -> Host:
    pairs = (variable.partition("=") for variable in variables)
    return Host(variables={name: value for name, _, value in pairs})


def _cmake_host(path: str) -> Host:
    """CMake passes every variable that might name a toolkit. Keep only the ones that we use."""
    known = {*LAYOUT_VARIABLES, *dtk.HINTS, *(each.root_variable for each in ACCELERATORS.values())}
    variables = {
        name: value
        for name, value in files.read_cmake_json(Path(path)).items()
        if name in known or "INFINI_" in name or not name.endswith(("_ROOT", "_HOME", "_PATH"))
    }
    return Host(variables=variables)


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
    "node": lambda *variables: print(compute_nodes.describe_this_node(_host(variables))),
    "node-cards": lambda build: print(cards.describe_this_node(Path(build))),
    "tests": lambda build, *ctest: cards.test_in_allocation(Path(build), list(ctest), say),
}


def main() -> int:
    command, *arguments = sys.argv[1:]
    return guarded(lambda: _COMMANDS[command](*arguments))
