"""Tests find_package(DTK)."""

import re
from pathlib import Path

import pytest
from support.running import build, infini_build, run, write_files, write_project

REPORT = """
    foreach(name FOUND VERSION ROOT_DIR CUDA_ROOT CUDA_LIBRARY_DIR ARCHITECTURES)
      message(STATUS "${name}=${DTK_${name}}")
    endforeach()
"""


def configure(tmp_path, call, *options, status=0, **env):
    project = write_project(tmp_path / "project", f"find_package(DTK {call})\n{REPORT}")
    options = options or ("--device", "cpu")
    result = build(project, tmp_path / "build", *options, step="configure", env=env, status=status)
    return result, dict(re.findall(r"^-- ([A-Z_]+)=(.*)$", result.out, re.MULTILINE))


@pytest.fixture
def older(tmp_path):
    return write_files(tmp_path / "dtk-25.04.2", {"lib/libgalaxyhip.so.5": ""})


def test_it_sets_its_variables_whichever_device_was_chosen(dtk, tmp_path):
    _, found = configure(tmp_path, "REQUIRED", ROCM_PATH=dtk, STAND_IN_CARDS="gfx928 gfx928")
    assert found == {
        "FOUND": "TRUE",
        "VERSION": "26.04",
        "ROOT_DIR": str(dtk),
        "CUDA_ROOT": f"{dtk}/cuda/cuda",
        "CUDA_LIBRARY_DIR": f"{dtk}/cuda/cuda/lib64",
        "ARCHITECTURES": "gfx928",
    }


@pytest.mark.parametrize(
    ("call", "version"),
    [("25.04", "25.04.2"), ("26.04", "26.04"), ("26.4 EXACT", "26.04"), ("25.10...26.10", "26.04"),
     ("24.04...<26.04", "25.04.2"), ("25.10...<26.04", ""), ("27", "")],
)  # fmt: skip
@pytest.mark.slow
def test_a_version_chooses_among_installs(dtk, older, tmp_path, call, version):
    _, found = configure(tmp_path, call, DTKROOT=older, ROCM_PATH=dtk)
    assert (found["FOUND"], found["VERSION"]) == ("TRUE" if version else "FALSE", version)


def test_the_builds_own_dtk_is_never_mixed_with_another(dtk, older, tmp_path):
    result, _ = configure(
        tmp_path,
        "25.04 EXACT REQUIRED",
        "--device",
        "hygon",
        status=1,
        DTKROOT=dtk,
        ROCM_PATH=older,
    )
    assert 'Found unsuitable version "26.04"' in result.words


def test_when_it_is_missing_quiet_is_quiet_and_required_says_why(tmp_path):
    # Deepin's GUI toolkit has the same name.
    deepin = write_files(
        tmp_path / "deepin", {"lib/cmake/Dtk/DTKConfig.cmake": "set(DTK_FOUND TRUE)"}
    )
    result, found = configure(tmp_path, "QUIET", DTK_ROOT=deepin, CMAKE_PREFIX_PATH=deepin)
    assert found["FOUND"] == "FALSE"
    assert "DTK" not in result.text
    result, _ = configure(tmp_path, "REQUIRED", status=1, DTK_ROOT=deepin)
    assert f"{deepin} (DTK_ROOT): it has no lib/libgalaxyhip.so" in result.words


def test_its_targets_link_and_run_and_no_other_config_is_loaded(dtk, tmp_path):
    root = tmp_path / "dtk"
    write_files(
        root, {"lib/cmake/miopen/miopen-config.cmake": "message(FATAL_ERROR /usr/lib/librt.so)"}
    )
    for path in [*dtk.glob("lib/*"), *(path for path in dtk.iterdir() if path.name != "lib")]:
        (root / path.relative_to(dtk)).symlink_to(path)
    programs = {
        "hip": ("hip/hip_runtime_api.h", "hipSetDevice(0)"),
        "cudart": ("cuda_runtime.h", "cudaSetDevice(0)"),
        "cuda_driver": ("cuda.h", "cuFuncSetCacheConfig(nullptr, CU_FUNC_CACHE_PREFER_NONE)"),
    }
    files = {
        f"{name}.cc": f"#include <{header}>\nint main() {{ return {call}; }}"
        for name, (header, call) in programs.items()
    }
    cmake = "find_package(DTK REQUIRED)\nfind_package(DTK 26)\n" + "".join(
        f"add_executable({name} {name}.cc)\ntarget_link_libraries({name} DTK::{name})\n"
        for name in programs
    )
    # A program that calls the driver directly needs only the target that every device has.
    cmake += "add_executable(rt cuda_driver.cc)\ntarget_link_libraries(rt InfiniBuild::rt)\n"
    build(
        write_project(tmp_path / "project", cmake, files),
        tmp_path / "build",
        "--device",
        "hygon",
        f"-DDTK_ROOT={root}",
    )
    assert [run(tmp_path / "build" / name, clean=True).status for name in (*programs, "rt")] == [
        0
    ] * 4


CONFIG = """
    include("${CMAKE_CURRENT_LIST_DIR}/DTKTargets.cmake")
    include("${CMAKE_CURRENT_LIST_DIR}/Own.cmake")
"""
ALONE = """
    find_package(DTK REQUIRED)
    install(TARGETS own EXPORT Own)
    install(EXPORT Own NAMESPACE Own:: DESTINATION lib/cmake/Own)
    install(FILES OwnConfig.cmake DESTINATION lib/cmake/Own)
    infini_install_dtk_targets(DESTINATION lib/cmake/Own)
"""
PACKAGED = """
    find_package(InfiniBuild CONFIG REQUIRED)
    find_package(DTK REQUIRED)
    infini_install_package(Own TARGETS own)
"""


@pytest.mark.slow
@pytest.mark.parametrize("rest", [ALONE, PACKAGED], ids=["alone", "packaged"])
def test_its_targets_survive_in_an_installed_config(dtk, tmp_path, rest):
    head = "cmake_minimum_required(VERSION 3.22)\nproject(demo CXX)\n"
    files = {
        "own/CMakeLists.txt": head
        + "add_library(own own.cc)\ntarget_link_libraries(own PRIVATE DTK::cudart)\n"
        + rest,
        "own/OwnConfig.cmake": CONFIG,
        "own/own.cc": "#include <cuda_runtime.h>\nint Own() { return 7 + cudaSetDevice(0); }",
        "user/CMakeLists.txt": head
        + "find_package(Own REQUIRED)\nadd_executable(demo main.cc)\n"
        + "target_link_libraries(demo Own::own)",
        "user/main.cc": "int Own();\nint main() { return Own(); }",
    }
    write_files(tmp_path, files)
    modules = f"-DCMAKE_MODULE_PATH={infini_build('--cmake-dir').out.strip()}/modules"
    first, second = tmp_path / "first", tmp_path / "second"
    first.symlink_to(dtk)
    options = ["--device", "cpu", modules, f"-DDTK_ROOT={first}"]
    build(tmp_path / "own", tmp_path / "build", *options, step="install")

    first.rename(second)
    user = (tmp_path / "user", tmp_path / "user/build", f"-DOwn_ROOT={tmp_path}/build/install")
    assert "Set DTK_ROOT" in build(*user, status=1).words
    build(*user, f"-DDTK_ROOT={second}")
    run(tmp_path / "user/build/demo", clean=True, cwd=tmp_path, status=7)


def test_mistakes_with_the_module_alone_are_explained(tmp_path):
    module = Path(infini_build("--cmake-dir").out.strip()) / "modules/FindDTK.cmake"
    lists = """
        cmake_minimum_required(VERSION 3.22)
        project(demo NONE)
        find_package(DTK QUIET)
        infini_install_dtk_targets(DESTINATION lib)
    """
    write_files(tmp_path, {"CMakeLists.txt": lists, "copy/FindDTK.cmake": module.read_text()})
    for directory, said in [
        (module.parent, "Call find_package(DTK REQUIRED) first"),
        (tmp_path / "copy", "Add its directory to CMAKE_MODULE_PATH instead"),
    ]:
        options = [f"-DCMAKE_MODULE_PATH={directory}", f"-DDTK_ROOT={tmp_path}"]
        assert said in build(tmp_path, tmp_path / "build", *options, status=1).words
