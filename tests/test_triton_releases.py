"""An example builds and runs with each release of Triton that the package declares."""

import importlib.metadata
import shutil
import sys

import pytest
from packaging.requirements import Requirement
from support.running import EXAMPLES, build, python_with, run

pytestmark = pytest.mark.slow

NEEDED = map(Requirement, importlib.metadata.requires("infini-build"))
(DECLARED,) = (each.specifier for each in NEEDED if each.name == "triton")
RELEASES = [f"3.{minor}" for minor in range(30) if f"3.{minor}" in DECLARED]


@pytest.mark.skipif(sys.version_info >= (3, 13), reason="old releases need Python 3.12 or older")
def test_each_compiles_at_build_time_and_at_run_time(tmp_path):
    """One build directory serves them all, so the C++ is compiled once."""
    installed = importlib.metadata.version("triton")
    for release in (each for each in RELEASES if not installed.startswith(f"{each}.")):
        directory = tmp_path / release
        python = python_with(directory, f"triton=={release}.*", "setuptools")
        options = ["--device", "cpu", f"-DINFINI_JIT_PYTHON={python}"]
        build(EXAMPLES / "vector_add", tmp_path / "build", *options)
        env = {"INFINI_JIT_PYTHON": python, "INFINI_JIT_LOG": 1}
        result = run(tmp_path / "build/vector_add", env=env)
        assert result.out.count(", 0 wrong") == 3, release
        assert {event.split()[0] for event in result.events} >= {"load", "compile"}, release
        shutil.rmtree(directory)
