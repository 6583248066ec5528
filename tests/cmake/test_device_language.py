"""Tests infini_enable_device_language."""

import os
from pathlib import Path

import pytest
from support.running import PACKAGES, build, infini_build, run, says, write_project
from support.stand_in import build_dtk_with_clang, recorded

pytestmark = pytest.mark.slow

LARGE_BLOCKS = "--gpu-max-threads-per-block=1024"


@pytest.fixture(scope="module", params=[pytest.param("nvidia", marks=pytest.mark.repeat), "hygon"])
def built(request, once, dtk_over_cuda):
    hygon = ["--arch", "gfx936", f"-DDTK_ROOT={dtk_over_cuda}", "-DWANT_SEPARABLE=ON"]
    options = hygon if request.param == "hygon" else ["--arch", "sm_90"]

    def make(directory):
        infini_build("configure", PACKAGES / "device_language", "-B", directory, *options)
        # The build runs in an environment that has no settings for the toolkit.
        run("cmake", "--build", directory)

    return request.param, once(f"device-language-{request.param}", make)


def test_a_cu_source_builds_with_the_toolkits_own_flags(built):
    device, directory = built
    (command,) = [
        line
        for line in run("ninja", "-C", directory, "-t", "commands").out.splitlines()
        if " -x cu " in line
    ]
    if device == "hygon":
        assert "cuda/cuda/bin/nvcc" in command
        assert "-arch=gfx936 -fPIC -Wno-return-type" in command
        assert LARGE_BLOCKS in command
    else:
        assert "sm_90" in command


@pytest.mark.gpu
def test_it_runs(built):
    assert run(built[1] / "squares", clean=True).out == "49 2.5\n"


def test_an_nvcc_that_refuses_large_blocks_is_used_with_a_warning(dtk_over_cuda, tmp_path):
    cmake = 'infini_enable_device_language(CUDA)\nmessage(STATUS "[${CMAKE_CUDA_FLAGS}]")'
    options = ["--arch", "gfx936", f"-DDTK_ROOT={dtk_over_cuda}"]
    project = write_project(tmp_path, cmake)
    env = {"STAND_IN_NVCC": "old"}
    said = build(project, tmp_path / "build", *options, step="configure", env=env).words
    assert "only 256 threads" in said
    assert "[ -arch=gfx936 -fPIC -Wno-return-type]" in said


def test_for_the_cpu_it_does_nothing(tmp_path):
    build(
        write_project(
            tmp_path, "infini_enable_device_language()\ninfini_enable_device_language(HIP)"
        ),
        tmp_path / "build",
        "--device",
        "cpu",
    )
    cache = (tmp_path / "build/CMakeCache.txt").read_text()
    assert "CMAKE_CUDA_COMPILER" not in cache
    assert "CMAKE_HIP_COMPILER" not in cache


@pytest.mark.parametrize(
    ("language", "api", "said"),
    [
        ("", "cuda", "has no nvcc"),
        ("", "hip", "need DTK's CUDA compatibility layer"),
        ("HIP", "hip", "has no llvm/bin/clang++, which HIP sources need"),
        ("hip", "hip", "the language 'hip'"),
    ],
)
def test_a_toolkit_that_cannot_is_refused(dtk, tmp_path, language, api, said):
    project = write_project(tmp_path, f"infini_enable_device_language({language})")
    options = ["--arch", "gfx936", f"-DDTK_ROOT={dtk}", f"-DINFINI_HYGON_API={api}"]
    assert said in build(project, tmp_path / "build", *options, status=1).words


@pytest.mark.usefixtures("cuda_toolkit")
def test_hip_is_refused_on_nvidia(tmp_path):
    project = write_project(tmp_path, "infini_enable_device_language(HIP)")
    said = build(project, tmp_path / "build", "--arch", "sm_90", status=1).words
    assert says(said, "(HIP) supports hygon", "for nvidia")


@pytest.fixture(scope="module")
def hip_project(once, dtk):
    """Return a function that builds the project for an API and returns the build directory."""
    usr = Path(os.environ.get("HIP_INCLUDE", "/usr/include")).parent
    needed = ("lib/llvm-15/bin/clang-offload-bundler", "lib/*/amdgcn", "lib/*/cmake/hip-lang")
    if not all(any(usr.glob(pattern)) for pattern in needed):
        pytest.skip("needs Debian's HIP compiler next to HIP_INCLUDE, where .ci/run unpacks it")
    root = once("dtk-with-clang", lambda at: build_dtk_with_clang(at / "a b", dtk, usr)) / "a b"

    def make(directory, api):
        options = ["--arch", "gfx906", f"-DDTK_ROOT={root}", f"-DINFINI_HYGON_API={api}"]
        options += ["-DCMAKE_HIP_FLAGS=-Wall -Werror"]
        infini_build("configure", PACKAGES / "hip_language", "-B", directory, *options)
        # The build runs in an environment that has no settings for the toolkit.
        run("cmake", "--build", directory)

    return lambda api: once(f"hip-language-{api}", lambda directory: make(directory, api))


@pytest.mark.parametrize("api", [pytest.param("hip", marks=pytest.mark.repeat), "cuda"])
def test_an_installed_hip_kernel_takes_1024_threads(hip_project, api, tmp_path):
    run("cmake", "--install", hip_project(api), "--prefix", tmp_path)
    assert run(tmp_path / "bin/sums", clean=True, cwd=tmp_path).out == "2046\n"
    (load,) = recorded(tmp_path, "load")
    assert (load["target"], load["most_threads"]) == ("gfx906", 1024)


def test_a_hip_source_can_include_our_headers_only_if_they_use_hip(hip_project):
    run("cmake", "--build", hip_project("hip"), "--target", "mixed")
    said = run("cmake", "--build", hip_project("cuda"), "--target", "mixed", status=1).words
    assert "Configure with -DINFINI_HYGON_API=hip" in said.split("error:")[1]
