"""Finds the compilers and flags for infini_enable_device_language."""

from pathlib import Path

from infini_build import files
from infini_build.platforms import ACCELERATORS
from infini_build.project.for_cmake.cmake_script import Results, cmake_script
from infini_build.toolkits import shell
from infini_build.toolkits.finders import finder
from infini_build.toolkits.search import Toolkit
from infini_build.toolkits.selection import DeviceChoice, ask_for_architecture

_LANGUAGES = ("CUDA", "HIP")


def _unsupported(language: str, device: str) -> str:
    able = " and ".join(
        name for name, each in ACCELERATORS.items() if language in finder(each).COMPILERS
    )
    own = list(finder(ACCELERATORS[device]).COMPILERS)
    fix = (
        f"For {device}, call infini_enable_device_language({own[0]})."
        if own
        else f"Enable that vendor's compiler yourself, inside if(InfiniBuild_DEVICE STREQUAL "
        f"{device})."
    )
    return (
        f"infini_enable_device_language({language}) supports {able}, and this build is for "
        f"{device}.\n  {fix}"
    )


def _language(language: str, selection: DeviceChoice, toolkit: Toolkit) -> Results:
    find = finder(selection.platform).COMPILERS.get(language)
    if find is None:
        return {"REFUSAL": _unsupported(language, selection.device)}
    compiler = find(toolkit, selection.architectures)
    if isinstance(compiler, str):
        return {"REFUSAL": compiler}
    if not selection.architectures:
        return {"REFUSAL": ask_for_architecture(selection.platform, selection.cards)}
    searched = shell.search_paths(toolkit) | compiler.search_paths
    return {
        "TOOLKIT_ROOT": [toolkit.root],
        "COMPILER": [compiler.path],
        "ARCHITECTURES": compiler.cmake_architectures,
        "FLAGS": " ".join(compiler.flags),
        "LARGE_BLOCKS": compiler.large_blocks_flag,
        "ENVIRONMENT": [f"{name}={path}" for name, path in toolkit.environment.items()],
        "SEARCH_PATHS": [f"{n}={':'.join(map(str, path))}" for n, path in searched.items() if path],
    }


def language_results(selection: DeviceChoice, directory: Path) -> Results:
    toolkit = selection.toolkit
    if toolkit is None:
        return {}
    # The build may run in another shell, so a script sets the compiler's environment.
    launcher = directory / "with-toolkit.sh"
    files.write_if_changed(launcher, f'{shell.exports(toolkit)}exec "$@"\n')
    results: Results = {"COMPILER_LAUNCHER": ["/bin/sh", str(launcher)]}
    for language in _LANGUAGES:
        results[f"{language}_SCRIPT"] = cmake_script(_language(language, selection, toolkit))
    return results
