"""No compiler flag of the project or of a caller changes a result, or makes the build fail."""

import math
import shutil

import pytest
from support.running import PACKAGES, build, infini_build, run, write_project

pytestmark = pytest.mark.slow

OLD_ABI = "-D_GLIBCXX_USE_CXX11_ABI=0"
LAYOUT = "-fshort-enums -fpack-struct=2 -funsigned-char"
STRICT = "-Werror -pedantic-errors -Wall -Wextra -Wconversion -Wsign-conversion -Wshadow"
WARNINGS = {
    "g++": f"{STRICT} -Wold-style-cast -Wuseless-cast -Weffc++ -Wfloat-equal -Wswitch-default",
    "clang++": f"{STRICT} -Weverything -Wno-c++98-compat -Wno-unsafe-buffer-usage "
    "-Wno-unknown-warning-option",
}
CALLERS = [
    "-O0",
    f"-O0 {OLD_ABI}",
    "-O0 -D_GLIBCXX_DEBUG -std=c++20",
    f"-O2 -ffast-math -fno-exceptions -fno-rtti {LAYOUT}",
]


@pytest.fixture
def compiler(request):
    if not shutil.which(request.param):
        pytest.skip(f"needs {request.param}")
    return request.param


def check(program):
    """Compare the program's results with Python's own arithmetic."""
    lines = run(program, 0.1, "nan").out.splitlines()
    for x, (values, signature, failure) in zip(
        (0.1, math.nan), (lines[:3], lines[3:]), strict=True
    ):
        ordered = not math.isnan(x)
        wanted = [1, ordered, x * 3.0 == 0.30000000000000004, ordered and x // 0.01, 1, 1]
        assert list(map(int, values.split())) == wanted
        assert signature.startswith("*i32:16, fp32, 'longer than a short string', 0.1")
        assert failure.startswith("1 kernels::report")
        assert "grid" in failure


@pytest.mark.parametrize(
    "compiler", ["g++", pytest.param("clang++", marks=pytest.mark.repeat)], indirect=True
)
@pytest.mark.repeat
def test_callers_with_other_flags_than_the_runtimes(compiler, tmp_path):
    callers = ";".join(f"{flags} {WARNINGS[compiler]}" for flags in CALLERS)
    options = ["--device", "cpu", f"-DCALLERS={callers}"]
    infini_build("build", PACKAGES / "flags", "-B", tmp_path, *options, env={"CXX": compiler})
    for name in [*(f"caller{number}" for number in range(len(CALLERS))), "mixed"]:
        check(tmp_path / name)


@pytest.mark.parametrize(
    "compiler", ["clang++", pytest.param("g++", marks=pytest.mark.repeat)], indirect=True
)
def test_a_project_whose_own_flags_are_all_unusual(compiler, tmp_path):
    flags = f"-ffast-math -fno-exceptions -fno-rtti {LAYOUT} -D_GLIBCXX_DEBUG"
    # Clang cannot link the old ABI's std::string when structs are packed.
    flags += f" -fsingle-precision-constant {OLD_ABI}" * (compiler == "g++")
    options = ["--device", "cpu", f"-DCMAKE_CXX_FLAGS={flags} {WARNINGS[compiler]}"]
    options += ["-DCMAKE_CXX_STANDARD=20"]
    infini_build("build", PACKAGES / "flags", "-B", tmp_path, *options, env={"CXX": compiler})
    check(tmp_path / "caller0")


@pytest.mark.repeat
def test_nvcc_has_no_warning_for_a_caller(cuda_toolkit, tmp_path):
    cmake = f"""
        infini_enable_device_language()
        infini_add_jit_launcher(kernels SOURCE "{PACKAGES}/flags/report.py" KERNEL report)
        add_library(calls OBJECT calls.cu)
        target_compile_options(calls PRIVATE --Werror=all-warnings -Xcompiler=-Wall,-Wextra,-Werror)
        target_link_libraries(calls PRIVATE kernels)
    """
    calls = f'#include <infini/rt.h>\n#include "{PACKAGES}/flags/calls.cc"\n'
    project = write_project(tmp_path, cmake, {"calls.cu": calls})
    result = build(project, tmp_path / "build", "--arch", "sm_90")
    assert "calls.cu.o" in result.out
    assert "warning" not in result.text.replace(str(tmp_path), "")
