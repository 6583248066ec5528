"""The private commands that our CMake modules run."""

import sys
from pathlib import Path

from infini_build import files
from infini_build.cli.output import guarded, say
from infini_build.errors import BuildError
from infini_build.launcher.generate import generate
from infini_build.launcher.spec import call_site, read_spec
from infini_build.project import find_dtk, progress
from infini_build.project.cmake_script import cmake_script
from infini_build.project.configure import configure
from infini_build.toolkits.host import Host


def _answer(question: str, script: str, *variables: str) -> None:
    pairs = (variable.partition("=") for variable in variables)
    host = Host(variables={name: value for name, _, value in pairs})
    results = (
        configure(host, Path(script).parent) if question == "configure" else find_dtk.find(host)
    )
    files.write_if_changed(Path(script), cmake_script(results))


def _report(text: str) -> None:
    if not progress.send(text):
        say(text)


def _launcher(spec: str) -> None:
    try:
        generate(read_spec(Path(spec)), _report)
    except BuildError as error:
        raise BuildError(
            f"{error}\n  in infini_add_jit_launcher, at {call_site(Path(spec))}"
        ) from None


def main() -> int:
    command, *arguments = sys.argv[1:]
    if command == "launcher":
        return guarded(lambda: _launcher(*arguments))
    return guarded(lambda: _answer(command, *arguments))
