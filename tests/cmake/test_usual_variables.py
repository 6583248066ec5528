"""CMake's and ROCm's own variables are used when our variables are not set."""

import re

import pytest
from support.running import build, write_files

LISTS = """
    cmake_minimum_required(VERSION 3.22)
    project(demo NONE)
    {before}
    find_package(InfiniBuild CONFIG REQUIRED)
    message(STATUS "chosen: ${{InfiniBuild_DEVICE}} ${{InfiniBuild_ARCHITECTURES}}")
"""


def chosen(tmp_path, *options, before=""):
    source = write_files(tmp_path / "source", {"CMakeLists.txt": LISTS.format(before=before)})
    result = build(source, tmp_path / "build", *options, step="configure")
    return re.search(r"chosen: (.*)", result.out)[1].strip()


@pytest.mark.parametrize(
    ("options", "before", "expected"),
    [
        ("-DINFINI_ARCHITECTURES=gfx928", "", "hygon gfx928"),
        (
            "-DINFINI_DEVICE=hygon -DCMAKE_HIP_ARCHITECTURES=gfx928;gfx936",
            "",
            "hygon gfx928;gfx936",
        ),
        ("-DINFINI_DEVICE=hygon", "set(CMAKE_HIP_ARCHITECTURES gfx936:xnack-)", "hygon gfx936"),
        ("-DINFINI_ARCHITECTURES=gfx928 -DCMAKE_HIP_ARCHITECTURES=gfx936", "", "hygon gfx928"),
        ("-DINFINI_DEVICE=cpu -DCMAKE_HIP_ARCHITECTURES=gfx936", "", "cpu"),
    ],
)
def test_rocm_path_and_hips_architectures(dtk, tmp_path, options, before, expected):
    assert chosen(tmp_path, f"-DROCM_PATH={dtk}", *options.split(), before=before) == expected


def test_only_a_list_that_was_typed_chooses_the_device(dtk, tmp_path):
    root = f"-DROCM_PATH={dtk}"
    default = chosen(tmp_path / "default", root)
    if default != "cpu":
        pytest.skip("this machine has a card, which is chosen first")
    assert chosen(tmp_path / "own", root, before="set(CMAKE_HIP_ARCHITECTURES gfx936)") == "cpu"
    assert chosen(tmp_path, root, "-DCMAKE_HIP_ARCHITECTURES=gfx936") == "hygon gfx936"
    assert chosen(tmp_path) == "hygon gfx936"


@pytest.mark.usefixtures("cuda_toolkit")
def test_cudas_architectures(tmp_path):
    present = chosen(tmp_path / "present", "--device", "nvidia")
    if present != "nvidia":
        pytest.skip("this machine's own card is added to the list")
    given = "-DCMAKE_CUDA_ARCHITECTURES=52;80-real;90a;native"
    assert chosen(tmp_path, "--device", "nvidia", given) == "nvidia sm_80;sm_90"


@pytest.mark.slow
def test_cmakes_own_guess_does_not_count(cuda_toolkit, tmp_path):
    present = chosen(tmp_path / "present", "--device", "nvidia")
    options = ["--device", "nvidia", f"-DCMAKE_CUDA_COMPILER={cuda_toolkit.device_compiler}"]
    # With this flag, CMake guesses an architecture that Triton could use.
    options.append("-DCMAKE_CUDA_FLAGS=-arch=sm_86")
    for _ in range(2):
        assert chosen(tmp_path, *options, before="enable_language(CUDA)") == present
    assert "CMAKE_CUDA_ARCHITECTURES:STRING=86" in (tmp_path / "build/CMakeCache.txt").read_text()
    options.append("-DCMAKE_CUDA_ARCHITECTURES=80")
    assert chosen(tmp_path, *options, before="enable_language(CUDA)").startswith("nvidia sm_80")
