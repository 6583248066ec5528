"""Builds, installs and moves the operator library, and uses it without Python.

The build uses plain CMake.
"""

import os
import shutil
from pathlib import Path

import pytest
from support.running import CXX_FLAGS, EXAMPLES, run
from support.stand_in import recorded

from infini_build import programs

pytestmark = pytest.mark.slow

SOURCE = EXAMPLES / "operators"
SWITCHES = ["-DWITH_CPU=ON", "-DWITH_HYGON=ON", "-DAUTO_DETECT_DEVICES=OFF"]


def without_python(directory):
    """Return an environment whose PATH has only CMake, Ninja and a compiler."""
    directory.mkdir()
    for name in ("cmake", "ninja", "c++", "as", "ld"):
        (directory / name).symlink_to(programs.find(name))
    return {"PATH": directory}


def use_from_a_moved_prefix(tmp_path, *options):
    (tmp_path / "prefix").rename(tmp_path / "moved")
    shutil.rmtree(tmp_path / "build")
    env = without_python(tmp_path / "tools")
    cmake = tmp_path / "tools/cmake"
    configure = [cmake, "-GNinja", SOURCE / "tests/consumer", "-B", tmp_path / "consumer"]
    run(*configure, f"-DCMAKE_PREFIX_PATH={tmp_path}/moved", *options, clean=True, env=env)
    run(cmake, "--build", tmp_path / "consumer", clean=True, env=env)
    return run(tmp_path / "consumer/consumer", clean=True, cwd=tmp_path).out.splitlines()


def build_install_and_test(tmp_path, *options, **variables):
    env = {
        name: value for name, value in os.environ.items() if name != "LD_LIBRARY_PATH"
    } | variables
    binary = tmp_path / "build"
    for command in (
        ["cmake", "-G", "Ninja", SOURCE, "-B", binary, f"-DCMAKE_CXX_FLAGS={CXX_FLAGS}", *options],
        ["cmake", "--build", binary],
        ["cmake", "--install", binary, "--prefix", tmp_path / "prefix"],
        ["ctest", "--test-dir", binary, "-L", "smoke", "--output-on-failure"],
    ):
        result = run(*command, clean=True, env=env)
    assert result.out.count("   Passed  ") == 5


def test_on_the_builds_device(device, tmp_path):
    build_install_and_test(tmp_path, f"-DINFINI_DEVICE={device}")
    assert use_from_a_moved_prefix(tmp_path) == ["cpu: 21 + 21 = 42", f"{device}: 21 + 21 = 42"]


@pytest.mark.repeat
@pytest.mark.parametrize("layer", [True, False], ids=["cuda", "hip"])
def test_on_the_stand_in_dtk(dtk, gfx906, tmp_path, layer):
    root = tmp_path / "dtk-26.04"
    shutil.copytree(
        dtk, root, symlinks=True, ignore=None if layer else shutil.ignore_patterns("cuda")
    )
    build_install_and_test(tmp_path, *SWITCHES, ROCM_PATH=root, STAND_IN_CARDS=gfx906)
    assert len(recorded(tmp_path / "build/tests", "unload")) == 1
    assert recorded(tmp_path / "build/tests", "refusal") == []
    (library,) = Path(tmp_path / "prefix").glob("lib*/liboperators.so")
    assert (b"libcuda.so.1" in library.read_bytes()) == layer

    # On the machine that uses the library, DTK is in a different place too.
    elsewhere = root.rename(tmp_path / "elsewhere")
    assert use_from_a_moved_prefix(tmp_path, f"-DDTK_ROOT={elsewhere}") == [
        "cpu: 21 + 21 = 42",
        "hygon: 21 + 21 = 42",
    ]
    result = run("cmake", tmp_path / "consumer", "-DDTK_ROOT=", status=1)
    assert "Operators was built for hygon" in result.words
    assert "Set DTK_ROOT" in result.words
