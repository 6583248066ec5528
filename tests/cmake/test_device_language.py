"""infini_enable_device_language."""

import pytest
from support.running import PACKAGES, build, infini_build, run, write_project


@pytest.fixture(scope="module", params=["nvidia", "hygon"])
def built(request, once, dtk_over_cuda):
    hygon = ["--arch", "gfx936", f"-DDTK_ROOT={dtk_over_cuda}", "-DWANT_SEPARABLE=ON"]
    options = hygon if request.param == "hygon" else ["--arch", "sm_90"]

    def make(directory):
        infini_build("configure", PACKAGES / "device_language", "-B", directory, *options)
        # From a shell that knows nothing of the toolkit.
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
    else:
        assert "sm_90" in command


@pytest.mark.gpu
def test_it_runs(built):
    assert run(built[1] / "squares", clean=True).out == "49 2.5\n"


def test_for_the_cpu_it_does_nothing(tmp_path):
    build(
        write_project(tmp_path, "infini_enable_device_language()"),
        tmp_path / "build",
        "--device",
        "cpu",
    )
    assert "CMAKE_CUDA_COMPILER" not in (tmp_path / "build/CMakeCache.txt").read_text()


@pytest.mark.parametrize(
    ("api", "said"), [("cuda", "has no nvcc"), ("hip", "need DTK's CUDA compatibility layer")]
)
def test_a_toolkit_that_cannot_is_refused(dtk, tmp_path, api, said):
    project = write_project(tmp_path, "infini_enable_device_language()")
    options = ["--arch", "gfx936", f"-DDTK_ROOT={dtk}", f"-DINFINI_HYGON_API={api}"]
    assert said in build(project, tmp_path / "build", *options, status=1).words
