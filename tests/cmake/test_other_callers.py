"""Tests C_API, SHARED, and the target that writes only the headers."""

import shutil
import sys

import pytest
from support.running import PACKAGES, build, infini_build, run

pytestmark = [pytest.mark.slow, pytest.mark.triton(3, 4)]


@pytest.fixture
def source(tmp_path):
    shutil.copy(PACKAGES / "support.h", tmp_path)
    return shutil.copytree(PACKAGES / "callers", tmp_path / "source")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_c_and_ctypes_call_a_launcher(once):
    built = once("callers", lambda d: build(PACKAGES / "callers", d, "--device", "cpu"))
    unset, *rest = run(built / "from_c").out.splitlines()
    assert unset.startswith("1 ops::fill: the argument 'n'")
    assert rest == ["0 [] 3 0", "1 ops::fill 1", "[] 111.25"]
    script = PACKAGES / "callers/with_ctypes.py"
    assert run(sys.executable, script, built / "libops.so").out == "0 [8.0, 8.0, 0.0]\n"

    symbols = run("nm", "-DC", "--defined-only", built / "libops.so").out
    assert "ops_fill_launch_with" in symbols
    assert "runtime_" not in symbols


def test_a_program_picks_up_a_rebuilt_library_while_its_parameters_stay(source, device, tmp_path):
    binary, prefix = tmp_path / "build", tmp_path / "prefix"
    build(source, binary, "--device", device, "--prefix", prefix, step="install")
    env = {"INFINI_JIT_AUTOTUNE": 0}
    assert run(binary / "beside", env=env).out == run(binary / "alone", env=env).out == "7 10\n"

    def with_new_library(*options, status=0):
        build(source, binary, *options, step="configure")
        run("cmake", "--build", binary, "--target", "ops")
        shutil.copy(binary / "libops.so", next(prefix.glob("lib*/libops.so")))
        return run(prefix / "bin/alone", env=env, status=status)

    edit(source / "ops.py", "2 if TWICE", "3 if TWICE")
    signature = "-DMORE=OPTIONS;enable_fp_fusion=False;SIGNATURES;*fp32:16, fp32, i32, 'twice'"
    assert with_new_library(signature).out == "7 15\n"
    assert "ops::fill: 2 variants" in infini_build("inspect", binary / "libops.so").out
    edit(source / "ops.py", "extra=0", "extra=0, more=1")
    assert "undefined symbol" in with_new_library(status=127).err
    assert "ops_fill_rebuild_callers" in run(binary / "from_c", status=127).err


def test_headers_can_be_written_alone_and_never_spoil_a_build(source, tmp_path):
    binary = tmp_path / "build"
    build(
        source,
        binary,
        "--device",
        "cpu",
        "-DMORE=SIGNATURES;*fp32, fp32, i32, 'a'",
        step="configure",
    )

    def headers():
        assert "variant" not in run("cmake", "--build", binary, "--target", "ops_headers").text
        return {path.name: path.read_text() for path in binary.glob("**/include/ops/*.h")}

    assert headers().keys() == {"fill.h", "mixed.h"}
    assert list(binary.glob("**/ops/c/fill.h"))
    assert not list(binary.glob("CMakeFiles/[_o]*/**/*.o"))
    run("cmake", "--build", binary, "--target", "alone")
    headers()
    assert "Building" not in run("cmake", "--build", binary, "--target", "alone").out
    edit(source / "ops.py", "extra=0", "extra=1")
    assert "extra = 1" in headers()["fill.h"]
    run("cmake", "--build", binary, "--target", "alone")
    assert run(binary / "alone").out == "8 11\n"
