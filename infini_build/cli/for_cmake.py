"""The private commands that our CMake modules run."""

import sys
from pathlib import Path

from infini_build import files
from infini_build.cli.output import guarded, say
from infini_build.errors import BuildError
from infini_build.launcher.generate import generate
from infini_build.launcher.spec import call_site, read_spec
from infini_build.project import progress
from infini_build.project.configure import cmake_script, configure
from infini_build.toolkits.host import Host


def _configure(script: str, *variables: str) -> None:
    pairs = (variable.partition("=") for variable in variables)
    results = configure(
        Host(variables={name: value for name, _, value in pairs}), Path(script).parent
    )
    files.write_if_changed(Path(script), cmake_script(results, "found_"))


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
    if command == "configure":
        return guarded(lambda: _configure(*arguments))
    return guarded(lambda: _launcher(*arguments))
