"""Tests the parts of infini_install_package that the operators example does not use."""

import shutil

import pytest
from support.running import PACKAGES, build, run, says, write_files, write_project

LIBRARY = f"""
    infini_add_jit_launcher(kernels SOURCE "{PACKAGES}/launcher/kernels.py" KERNEL put)
    add_library(still STATIC put.cc)
    target_include_directories(still PUBLIC .)
    target_link_libraries(still PRIVATE kernels)
    add_library(moving SHARED put.cc)
    target_link_libraries(moving PRIVATE kernels)
    add_executable(tool main.cc)
    target_link_libraries(tool PRIVATE moving)
    infini_install_package(Demo TARGETS still moving tool)
"""
MAIN = '#include <cstdio>\n#include "put.h"\nint main() { std::printf("%d", Put(7)); }'
FILES = {
    "put.h": "int Put(int value);",
    "put.cc": """
        #include <kernels/put.h>
        int Put(int value) {
          int out = 0;
          return kernels::put({1}, nullptr, &out, value).ok() ? out : -1;
        }
    """,
    "main.cc": MAIN,
}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    project = write_project(tmp_path_factory.mktemp("package") / "c++ (1)", LIBRARY, FILES)
    build(project, project / "build", "--device", "cpu", step="install")
    moved = (project / "build/install").rename(project.with_name("moved"))
    shutil.rmtree(project)
    return moved


def downstream(directory, *calls):
    lists = ["cmake_minimum_required(VERSION 3.22)", "project(downstream CXX)"]
    lists += [f"find_package({call} CONFIG REQUIRED)" for call in calls]
    lists += ["add_executable(demo main.cc)", "target_link_libraries(demo Demo::still)"]
    return write_files(directory, {"CMakeLists.txt": "\n".join(lists), "main.cc": MAIN})


def test_an_installed_program_finds_its_library(prefix, tmp_path):
    assert run(prefix / "bin/tool", clean=True, env={"HOME": tmp_path}).out == "7"


def test_the_projects_headers_are_installed_and_not_its_build(prefix):
    headers = {str(path.relative_to(prefix / "include")) for path in prefix.rglob("*.h")}
    assert {path for path in headers if not path.startswith("infini-build/Demo/infini/")} == {
        "put.h",
        "kernels/put.h",
    }


@pytest.mark.parametrize(
    "calls", [("Demo", "Demo"), ("Demo", "InfiniBuild"), ("InfiniBuild", "Demo")]
)
def test_a_static_library_brings_its_launcher(prefix, dtk, tmp_path, calls):
    options = ["--device", "hygon", f"-DDTK_ROOT={dtk}", f"-DCMAKE_PREFIX_PATH={prefix}"]
    build(downstream(tmp_path, *calls), tmp_path / "build", *options)
    assert run(tmp_path / "build/demo", cwd=tmp_path).out == "7"


@pytest.mark.slow
def test_a_package_with_another_abi_number_is_refused(tmp_path):
    cmake = "add_library(other INTERFACE)\ninfini_install_package(Other TARGETS other)"
    prefix, options = tmp_path / "prefix", ["--device", "cpu"]
    source = write_project(tmp_path / "package", cmake)
    build(source, source / "build", *options, "--prefix", prefix, step="install")
    (config,) = prefix.rglob("OtherConfig.cmake")
    config.write_text(config.read_text().replace('set(found_ABI "', 'set(found_ABI "1'))
    source = write_project(tmp_path / "user", "find_package(Other REQUIRED)")
    options.append(f"-DCMAKE_PREFIX_PATH={prefix}")
    result = build(source, source / "build", *options, step="configure", status=1)
    assert says(result.words, "the package Other", "ABI numbers", "install each package again")


def test_a_package_for_another_device_is_refused(dtk, tmp_path):
    cmake = "add_library(still INTERFACE)\ninfini_install_package(Demo TARGETS still)"
    build(
        write_project(tmp_path / "package", cmake),
        tmp_path / "made",
        "--device",
        "hygon",
        f"-DDTK_ROOT={dtk}",
        step="install",
    )
    project = downstream(tmp_path / "project", "InfiniBuild", "Demo")
    result = build(
        project,
        tmp_path / "build",
        "--device",
        "cpu",
        f"-DCMAKE_PREFIX_PATH={tmp_path}/made/install",
        status=1,
    )
    assert says(result.words, "Demo is built for hygon over cuda", "project is built for cpu")


@pytest.mark.parametrize(
    ("call", "said"),
    [("Demo still", "then its targets"), ("Demo TARGETS no", "no, in TARGETS, is not a target")],
)
def test_a_wrong_call_is_explained(tmp_path, call, said):
    project = write_project(tmp_path, f"infini_install_package({call})")
    assert said in build(project, tmp_path / "build", "--device", "cpu", status=1).words
