"""Tests common ways to use plain CMake. CI also runs them with the oldest CMake and Python."""

import json
import os
import shutil
import subprocess

import pytest
from support.running import CXX_FLAGS, PACKAGES, run

pytestmark = pytest.mark.slow
SOURCE = PACKAGES / "habits"


def build_and_test(binary, generator, *options, configurations=("Release",), env=None):
    if generator == "Unix Makefiles" and not shutil.which("make"):
        pytest.skip("needs make")
    options = ("-DINFINI_DEVICE=cpu", f"-DCMAKE_CXX_FLAGS={CXX_FLAGS}", *options)
    if "Multi-Config" not in generator:
        options += (f"-DCMAKE_BUILD_TYPE={configurations[0]}",)
    run("cmake", "-G", generator, "-S", SOURCE, "-B", binary, *options, env=env)
    for name in configurations:
        run("cmake", "--build", binary, "--config", name, "-j", "2", env=env)
        assert run("ctest", "--test-dir", binary, "-C", name).out.count("   Passed  ") == 2


@pytest.mark.parametrize(
    "generator",
    [
        "Ninja",
        pytest.param("Ninja Multi-Config", marks=pytest.mark.repeat),
        pytest.param("Unix Makefiles", marks=pytest.mark.repeat),
    ],
)
def test_a_subdirectory_is_built_staged_and_used_shared_and_static(generator, tmp_path):
    binary, prefix, stage = tmp_path / "build", tmp_path / "opt/doubler", tmp_path / "stage"
    configurations = ("Debug", "Release")[: 1 + ("Multi-Config" in generator)]
    option = f"-DCMAKE_INSTALL_PREFIX={prefix}"
    build_and_test(binary, generator, option, configurations=configurations)
    for name in configurations:
        run("cmake", "--install", binary, "--config", name, env={"DESTDIR": stage})
    assert not prefix.exists()
    files = [path for path in stage.rglob("*") if path.is_file()]
    staged = stage / prefix.relative_to("/")
    assert [path for path in files if staged not in path.parents] == []
    assert [path for path in files if bytes(stage) in path.read_bytes()] == []

    prefix.parent.mkdir()
    staged.rename(prefix)
    shutil.rmtree(binary)
    options = ("-DINSTALLED=ON", f"-DCMAKE_PREFIX_PATH={prefix}")
    build_and_test(tmp_path / "downstream", generator, *options, configurations=configurations)


def test_compile_commands_work_as_an_editor_runs_them(tmp_path):
    build_and_test(
        tmp_path, "Ninja", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", configurations=["Debug"]
    )
    entries = json.loads((tmp_path / "compile_commands.json").read_text())
    callers = [entry for entry in entries if entry["file"].endswith("doubler.cc")]
    assert len(callers) == 2
    for entry in callers:
        command = f"{entry['command']} -fsyntax-only"
        assert (
            subprocess.run(command, shell=True, cwd=entry["directory"], check=False).returncode == 0
        )


@pytest.mark.needs("ccache")
def test_ccache_has_every_object_of_a_second_build(tmp_path):
    env = {"CCACHE_DIR": tmp_path / "ccache"}

    def hits_and_misses():
        run("ccache", "--zero-stats", env=env)
        launcher = "-DCMAKE_CXX_COMPILER_LAUNCHER=ccache"
        build_and_test(tmp_path / "build", "Ninja", launcher, configurations=["Debug"], env=env)
        shutil.rmtree(tmp_path / "build")
        counts = dict(map(str.split, run("ccache", "--print-stats", env=env).out.splitlines()))
        hits = int(counts["direct_cache_hit"]) + int(counts["preprocessed_cache_hit"])
        return hits, int(counts["cache_miss"])

    first = hits_and_misses()
    assert first[1] > 0
    assert hits_and_misses() == (sum(first), 0)


@pytest.mark.needs("ccache")
def test_a_changed_kernel_gets_past_ccache(tmp_path):
    source = shutil.copytree(SOURCE, tmp_path / "source")
    # People also make the compiler a symbolic link to ccache. That link then compiles the CPU's
    # kernels too.
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/c++").symlink_to(shutil.which("ccache"))
    env = {"CXX": tmp_path / "bin/c++", "CMAKE_BUILD_TYPE": "Release"}
    # The cache of the whole test run, if there is one, already has the runtime.
    env["CCACHE_DIR"] = os.environ.get("CCACHE_DIR", tmp_path / "ccache")
    binary, kernel = tmp_path / "build", source / "doubler/twice.py"
    run("cmake", "-GNinja", "-S", source, "-B", binary, "-DINFINI_DEVICE=cpu", env=env)
    text = kernel.read_text()
    for factor, status in (("2", 0), ("3", 1), ("2", 0)):
        kernel.write_text(text.replace("2 *", f"{factor} *"))
        run("cmake", "--build", binary, env=env)
        assert run(binary / "uses_static", status=None).status == status
