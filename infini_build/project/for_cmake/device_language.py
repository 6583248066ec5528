"""Finds the compilers and flags for infini_enable_device_language."""

from pathlib import Path

from infini_build import files
from infini_build.platforms import ACCELERATORS
from infini_build.project.for_cmake.cmake_script import Results
from infini_build.toolkits import shell
from infini_build.toolkits.finders import finder
from infini_build.toolkits.search import Compiler
from infini_build.toolkits.selection import DeviceChoice

_LANGUAGES = ("CUDA", "HIP")


def _unsupported(language: str, device: str) -> str:
    able = " and ".join(
        name for name, each in ACCELERATORS.items() if language in finder(each).COMPILERS
    )
    fix = (
        f"Call it only inside if(InfiniBuild_DEVICE STREQUAL {able}), and use .cu sources for "
        f"{device}."
        if finder(ACCELERATORS[device]).COMPILERS
        else f"Enable that vendor's compiler yourself, inside if(InfiniBuild_DEVICE STREQUAL "
        f"{device})."
    )
    return (
        f"infini_enable_device_language({language}) supports {able}, and this build is for "
        f"{device}.\n  {fix}"
    )


def _compiler_results(language: str, compiler: Compiler | str) -> Results:
    if isinstance(compiler, str):
        return {f"{language}_REFUSAL": compiler}
    return {
        f"{language}_COMPILER": [compiler.path],
        f"{language}_ARCHITECTURES": compiler.cmake_architectures,
        f"{language}_FLAGS": " ".join(compiler.flags),
        f"{language}_LARGE_BLOCKS": compiler.large_blocks_flag,
        f"{language}_SEARCH_PATHS": _search_paths(compiler.search_paths),
    }


def _search_paths(paths: dict[str, list[Path]]) -> list[str]:
    return [f"{name}={':'.join(map(str, path))}" for name, path in paths.items() if path]


def language_results(selection: DeviceChoice, directory: Path) -> Results:
    toolkit = selection.toolkit
    if toolkit is None:
        return {}
    compilers = finder(selection.platform).COMPILERS
    results: Results = {}
    for language in _LANGUAGES:
        compiler = (
            compilers[language](toolkit, selection.architectures)
            if language in compilers
            else _unsupported(language, selection.device)
        )
        results |= _compiler_results(language, compiler)
    # The build may run in another shell, so a script sets the compiler's environment.
    launcher = directory / "with-toolkit.sh"
    files.write_if_changed(launcher, f'{shell.exports(toolkit)}exec "$@"\n')
    return results | {
        "COMPILER_LAUNCHER": ["/bin/sh", str(launcher)],
        "ENVIRONMENT": [f"{name}={path}" for name, path in toolkit.environment.items()],
        "SEARCH_PATHS": _search_paths(shell.search_paths(toolkit)),
    }
