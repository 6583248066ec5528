"""Writes a recorded project's CMake files."""

import os
from pathlib import Path

from infini_build.files import cmake_string
from infini_build.project.record.launchers import Launcher
from infini_build.project.record.operators import Operator

_PROJECT = """\
cmake_minimum_required(VERSION 3.22)
project(recorded CXX)

find_package(InfiniBuild CONFIG REQUIRED)
include(kernels.cmake)

# For code that only checks the calls, compile time matters more than speed.
set(quick -O0 -DINFINI_JIT_INLINE=inline)
"""
_CALLS = """
# This library only checks that calls.cc compiles.
add_library({target}_calls OBJECT calls.cc)
target_link_libraries({target}_calls PRIVATE {target})
target_compile_options({target}_calls PRIVATE ${{quick}})
"""
_CHECKS = """
set(CHECK_TOLERANCES {tolerances} CACHE STRING "Tolerances, such as fp32=1e-3;bf16=0.05")

add_executable({target}_checks checks.cc)
target_link_libraries({target}_checks PRIVATE {target})
target_compile_options({target}_checks PRIVATE ${{quick}})

enable_testing()
foreach(
  call
{names})
  set(saved "${{CMAKE_CURRENT_SOURCE_DIR}}/saved/${{call}}.call")
  infini_add_test(NAME ${{call}} COMMAND {target}_checks "${{saved}}" ${{CHECK_TOLERANCES}})
  set_property(TEST ${{call}} PROPERTY SKIP_RETURN_CODE 77)
  # Timing could choose another config in each run.
  set_property(TEST ${{call}} APPEND PROPERTY ENVIRONMENT INFINI_JIT_AUTOTUNE=0)
endforeach()
"""


def _here(path: str) -> str:
    return '"${CMAKE_CURRENT_LIST_DIR}/' + cmake_string(path)[1:]


def _origin(file: str, module: str, directory: Path) -> str:
    # With a relative path, the project can be moved together with the Python sources.
    relative = _here(os.path.relpath(directory / file, directory))
    return f"MODULE {module}" if module else f"SOURCE {relative}"


def _words(keyword: str, words: list[str], separator: str = " ") -> list[str]:
    return [separator.join([keyword, *map(cmake_string, words)])] * bool(words)


def _call(launcher: Launcher, directory: Path) -> str:
    job = launcher.job
    lines = [_origin(job.source, job.module, directory), f"KERNEL {cmake_string(job.kernel)}"]
    if launcher.name.name != job.kernel:
        lines.append(f"NAME {cmake_string(launcher.name.name)}")
    if job.import_mode:
        lines.append(f"IMPORT {job.import_mode}")
    for keyword, words in [
        ("CONSTANTS", [f"{name}={text}" for name, text in job.constants.items()]),
        ("OPTIONS", [f"{name}={text}" for name, text in job.options.items()]),
        ("FROM_CALLER", job.from_caller),
    ]:
        lines += _words(keyword, words)
    lines.append(f"RECORDING {_here('kernels.jsonl')}")
    return "\n  ".join([f"infini_add_jit_launcher({launcher.name.target}", *lines]) + ")\n"


def render_kernels(launchers: list[Launcher], directory: Path) -> str:
    head = (
        "# The launchers of a recorded program. include() this after find_package(InfiniBuild).\n"
    )
    return "\n".join([head, *(_call(launcher, directory) for launcher in launchers)])


def _operator_call(operator: Operator, directory: Path) -> str:
    lines = [
        f"infini_add_operator({operator.name.target}",
        _origin(operator.calls[0].file, operator.calls[0].module, directory),
        *_words("FUNCTION", [operator.function]),
        *_words("NAME", [operator.name.name]),
        *_words("ARGUMENTS", [f"{n}: {text}" for n, text in operator.arguments.items()], "\n    "),
        *_words("CONSTANTS", [f"{n}={text}" for n, text in operator.constants.items()]),
        *_words("RESULTS", operator.results),
    ]
    return "\n  ".join(lines) + ")\n"


def render_operators(operators: list[Operator], directory: Path) -> str:
    head = (
        "# The operators of a recorded program. include() this after find_package(InfiniBuild).\n"
        "# A size that was the same in every call is a number. To let it vary, write a name.\n"
    )
    return "\n".join([head, *(_operator_call(each, directory) for each in operators)])


def render_project(
    target: str, checks: list[str], tolerances: list[str], *, has_calls: bool
) -> str:
    names = "".join(f"  {cmake_string(name)}\n" for name in checks)
    text = _PROJECT + _CALLS * has_calls + _CHECKS * bool(checks)
    return text.format(target=target, names=names, tolerances=cmake_string(";".join(tolerances)))
