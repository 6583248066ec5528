"""Tests find_package(InfiniBuild), and what it provides to targets."""

import re

import pytest
from support.running import EXAMPLES, build, run, says, write_files, write_project

import infini_build

REPORT = """
    foreach(name DEVICE DEVICES ARCHITECTURES DEVICE_MARKERS VERSION)
      message(STATUS "${name}=${InfiniBuild_${name}}")
    endforeach()
"""
PROGRAM = """
    add_executable(demo main.cc)
    target_link_libraries(demo PRIVATE InfiniBuild::rt)
    install(TARGETS demo)
"""
MAIN = {
    "main.cc": """
        #include <infini/rt.h>
        using infini::rt::Device;
        int main() {
          static_assert(WITH_CPU && WITH_HYGON);
          return infini::rt::runtime::Runtime<Device::Type::kHygon>::SetDevice(0);
        }
    """
}


def reported(result):
    return dict(re.findall(r"^-- ([A-Z_]+)=(.*)$", result.out, re.MULTILINE))


def test_it_is_found_with_no_flag_many_times_and_leaves_flags_alone(tmp_path):
    files = {
        "CMakeLists.txt": f"""
            cmake_minimum_required(VERSION 3.22)
            project(demo CXX)
            add_subdirectory(first)
            set(before "${{CMAKE_CXX_FLAGS}} ${{CMAKE_EXE_LINKER_FLAGS}}")
            find_package(InfiniBuild 0.1 CONFIG REQUIRED)
            find_package(InfiniBuild CONFIG REQUIRED)
            message(STATUS "BEFORE=${{before}}")
            message(STATUS "AFTER=${{CMAKE_CXX_FLAGS}} ${{CMAKE_EXE_LINKER_FLAGS}}")
            {REPORT}
        """,
        "first/CMakeLists.txt": "find_package(InfiniBuild CONFIG REQUIRED)",
    }
    result = run(
        "cmake", write_files(tmp_path, files), "-B", tmp_path / "build", "-DAUTO_DETECT_DEVICES=OFF"
    )
    found = reported(result)
    assert found.pop("BEFORE") == found.pop("AFTER")
    assert found == {
        "DEVICE": "cpu",
        "DEVICES": "cpu",
        "ARCHITECTURES": "",
        "DEVICE_MARKERS": "infini/rt/cpu/device_.h",
        "VERSION": infini_build.__version__,
    }
    assert result.out.count("InfiniBuild: Device: cpu") == 1


def test_a_newer_version_is_not_found(tmp_path):
    project = write_project(tmp_path, "find_package(InfiniBuild 99 CONFIG REQUIRED)")
    assert (
        'requested version "99"'
        in build(project, tmp_path / "build", "--device", "cpu", status=1).words
    )


def test_an_architecture_alone_chooses_hygon(dtk, tmp_path):
    result = build(
        write_project(tmp_path, REPORT),
        tmp_path / "build",
        "-DINFINI_ARCHITECTURES=GFX928,gfx936:xnack-",
        env={"ROCM_PATH": dtk},
    )
    assert reported(result) | {"VERSION": ""} == {
        "DEVICE": "hygon",
        "DEVICES": "cpu;hygon",
        "ARCHITECTURES": "gfx928;gfx936",
        "DEVICE_MARKERS": "infini/rt/cpu/device_.h;infini/rt/hygon/device_.h",
        "VERSION": "",
    }
    # A later configure keeps the toolkit, even in a shell that has not loaded the toolkit.
    assert f"DTK 26.04 in {dtk};" in run("cmake", tmp_path / "build").out


def test_with_no_card_a_launcher_asks_for_the_architecture(dtk, tmp_path):
    result = build(
        EXAMPLES / "vector_add", tmp_path, "--device", "hygon", f"-DDTK_ROOT={dtk}", status=1
    )
    assert says(result.words, "No DCU", "architecture is unknown")
    assert "-DINFINI_ARCHITECTURES=gfx936" in result.words


@pytest.mark.parametrize("rpath", ["ON", "OFF"])
def test_the_run_path_beats_another_libcuda_unless_it_is_off(dtk, tmp_path, rpath):
    project = write_project(tmp_path, PROGRAM, MAIN)
    build(
        project,
        tmp_path / "build",
        "--device",
        "hygon",
        f"-DDTK_ROOT={dtk}",
        f"-DINFINI_RPATH={rpath}",
        step="install",
    )
    decoys = write_files(tmp_path / "nvidia", {"libcuda.so.1": "no", "libcudart.so.12": "no"})
    for program in (tmp_path / "build/demo", tmp_path / "build/install/bin/demo"):
        result = run(program, clean=True, env={"LD_LIBRARY_PATH": decoys}, status=None)
        assert (result.status == 0) == (rpath == "ON")
        assert (str(dtk).encode() in program.read_bytes()) == (rpath == "ON")


@pytest.mark.slow
@pytest.mark.usefixtures("cuda_toolkit")
def test_an_nvidia_program_builds_and_starts_with_no_card_and_no_driver(tmp_path):
    result = build(EXAMPLES / "vector_add", tmp_path, "--arch", "80,9.0")
    assert "variant 2 of 2, 0 left: [*fp32:16, *fp32:16, *fp32:16, i32:16] for sm_90" in result.err
    result = run(tmp_path / "vector_add", clean=True, env={"CUDA_VISIBLE_DEVICES": ""}, status=1)
    assert "the device's runtime reported error" in result.err
