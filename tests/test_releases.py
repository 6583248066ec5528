"""What was written for an earlier release, or stored by it, works with the current release.

Each earlier release comes from this repository's history, and runs without being installed.
"""

import re
import shutil
import sys

import pytest
from support.running import (
    CHECKOUT,
    OTHER_COPY,
    build,
    infini_build,
    run,
    write_files,
    write_project,
)
from support.wheels import OFFLINE

pytestmark = pytest.mark.slow

RELEASES = ["ccfade1", "08d3ee8"]
TUNED_CALLS = [("spin", 5), ("count", 1000), ("pruned", 50)]


def since(commit):
    return pytest.mark.parametrize("earlier", RELEASES[RELEASES.index(commit) :], indirect=True)


def examples(*names, large=()):
    """An example is a repeat if it is large, or if the current tests build the same files."""

    def is_repeat(commit, name):
        command = ["git", "-C", CHECKOUT, "diff", "--quiet", commit, "--", f"examples/{name}"]
        return name in large or (shutil.which("git") and not run(*command, status=None).status)

    cases = [
        pytest.param(commit, name, marks=[pytest.mark.repeat] * bool(is_repeat(commit, name)))
        for commit in RELEASES
        for name in (*names, *large)
    ]
    return pytest.mark.parametrize(("earlier", "name"), cases, indirect=["earlier"])


class Release:
    def __init__(self, commit, directory):
        self.commit = commit
        self.directory = directory

    def build(self, source, binary, *options, step="build"):
        device = [] if "--arch" in options else ["--device", "cpu"]
        words = [step, source, "-B", binary, *device, *options]
        result = run(
            sys.executable, "-B", "-m", "infini_build", *words, cwd=self.directory, env=OTHER_COPY
        )
        assert f"={self.directory}/cmake\n" in (binary / "CMakeCache.txt").read_text()
        return result


@pytest.fixture(scope="module", params=RELEASES)
def earlier(request, once):
    commit = request.param
    git = ["git", "-C", CHECKOUT]
    if not shutil.which("git") or run(*git, "cat-file", "-e", commit, status=None).status:
        pytest.skip(f"needs git, and a clone whose history has {commit}")

    def export(directory):
        run(*git, "archive", "-o", directory / "release.tar", commit)
        run("tar", "-xf", "release.tar", cwd=directory)

    return Release(commit, once(f"release-{commit}", export))


@examples("vector_add", "operators", large=["softmax_matmul", "model_kernels"])
def test_its_examples_build_unchanged_and_pass(earlier, name, device, tmp_path):
    source = earlier.directory / "examples" / name
    env = {"INFINI_JIT_AUTOTUNE": 0}
    result = build(source, tmp_path, "--device", device, step="cycle", env=env)
    assert "100% tests passed" in result.out
    assert "Skipped" not in result.out


@examples(large=["python_extension"])
def test_its_python_extension_builds_unchanged_and_passes(earlier, name, tmp_path):
    source = earlier.directory / "examples" / name
    pip = [sys.executable, "-m", "pip", "install", *OFFLINE, "--target", tmp_path, source]
    run(*pip, env={"CMAKE_ARGS": "-DINFINI_DEVICE=cpu"})
    script = earlier.directory / "tests/packages/wheel_users/with_numpy.py"
    assert run(sys.executable, script, env={"PYTHONPATH": tmp_path}).out.count(": right") == 8


@pytest.fixture(scope="module")
def stored(earlier, once):
    """The earlier release's program fills a kernel cache and writes a recording.

    The program's sources are then built again with the current package.
    """
    source = earlier.directory / "tests/packages/decorated"

    def make(directory):
        # At the depth of a test's own build directory, so that ccache can share the runtime.
        earlier.build(source, directory / "build/earlier")
        env = {
            "INFINI_JIT_AUTOTUNE": 1,
            "INFINI_JIT_CACHE_DIR": directory / "cache",
            "INFINI_JIT_RECORD": directory / "kernels.jsonl",
        }
        for call in [*TUNED_CALLS, ("total", 100), ("bump", 100)]:
            out = run(directory / "build/earlier/scenarios", *call, env=env).out
            assert "error" not in out
            (directory / f"{call[0]}.out").write_text(out)
        build(source, directory / "current", "--device", "cpu")

    return once(f"stored-{earlier.directory.name}", make)


@pytest.fixture
def with_its_cache(stored, tmp_path):
    cache = shutil.copytree(stored / "cache", tmp_path / "cache")
    return {"INFINI_JIT_CACHE_DIR": cache, "INFINI_JIT_AUTOTUNE": 1, "INFINI_JIT_LOG": 1}


@pytest.mark.parametrize("call", TUNED_CALLS, ids=lambda call: call[0])
def test_its_tuning_results_are_used(stored, with_its_cache, call):
    result = run(stored / "current/scenarios", *call, env=with_its_cache)
    assert result.out == (stored / f"{call[0]}.out").read_text()
    assert re.findall(r"choose the (.*) config|: time ", result.err) == ["cached"]


def test_its_cpu_variants_are_from_another_translator_so_they_are_compiled_again_and_left_whole(
    stored, with_its_cache
):
    files = {path: path.read_bytes() for path in with_its_cache["INFINI_JIT_CACHE_DIR"].iterdir()}
    result = run(stored / "current/scenarios", "total", 100, env=with_its_cache)
    assert (result.out, result.events[0][:7]) == ("4950 99 128 2\n", "compile")
    assert {path: path.read_bytes() for path in files} == files


@since("08d3ee8")
def test_its_gpu_variants_are_used(earlier, dtk, gfx906, tmp_path):
    main = """
        #include <k/put.h>
        const auto null = infini::jit::Pointer::Null(infini::jit::DType::kInt32);
        int main() { return !k::put({1}, nullptr, null, 3, "x").ok(); }
    """
    cmake = """
        infini_add_jit_launcher(k SOURCE put.py KERNEL put)
        add_executable(demo main.cc)
        target_link_libraries(demo PRIVATE k)
    """
    source = write_project(tmp_path / "source", cmake, {"put.py": KERNEL, "main.cc": main})
    env = {"INFINI_JIT_CACHE_DIR": tmp_path / "cache", "INFINI_JIT_LOG": 1}
    for builder, name, event in [
        (earlier.build, "old", "compile ["),
        (build, "new", "load cached"),
    ]:
        builder(source, tmp_path / name, "--arch", gfx906, f"-DDTK_ROOT={dtk}")
        assert run(tmp_path / name / "demo", env=env, cwd=tmp_path).events[0].startswith(event)


def test_its_cache_is_listed_and_cleared(with_its_cache):
    cache = with_its_cache["INFINI_JIT_CACHE_DIR"]
    count = len(list(cache.iterdir()))
    listed = infini_build("cache", "list", env=with_its_cache).out
    assert (
        len(re.findall(r"^(variant|tuning) .* kernels::\w+ ", listed, re.MULTILINE)) == count > 10
    )
    infini_build("cache", "prune", "--days", 0, env=with_its_cache)
    assert {path.suffix for path in cache.iterdir()} == {".tuning"}
    infini_build("cache", "clear", env=with_its_cache)
    assert list(cache.iterdir()) == []


def test_its_recording_builds_a_program_that_needs_no_python(earlier, stored, tmp_path):
    freeze = f"RECORDING;{stored / 'kernels.jsonl'};NO_JIT"
    options = ["--device", "cpu", f"-DFREEZE={freeze}", f"-DFREEZE_PRUNED={freeze}"]
    built = build(earlier.directory / "tests/packages/decorated", tmp_path, *options)
    assert "warning" not in built.text
    env = {"INFINI_JIT_AUTOTUNE": 1, "INFINI_JIT_LOG": 1}
    for call in [*TUNED_CALLS, ("total", 100), ("bump", 100)]:
        result = run(tmp_path / "scenarios", *call, env=env, clean=True)
        assert result.out == (stored / f"{call[0]}.out").read_text()
        assert ("choose the recorded config" in result.err) == (call[0] != "total")


@since("08d3ee8")
def test_the_project_that_it_recorded_builds_and_passes(earlier, tmp_path):
    program = """
        import numpy, host_tensors, ops
        import triton, triton.language as tl
        @triton.jit
        def own(out):
            tl.store(out, 4)
        own[(1,)](host_tensors.from_numpy(numpy.ones(2, "i4")))
        ops.count[(3,)](host_tensors.from_numpy(numpy.ones(2, "i4")), 5)
        open(__file__ + ".runs", "a").write("x")
    """
    ops = (earlier.directory / "tests/packages/recorded/ops.py").read_text()
    write_files(tmp_path, {"main.py": program, "ops.py": ops})
    env = {
        "INFINI_JIT_PYTHON": sys.executable,
        "PYTHONPATH": f"{earlier.directory}/tests/stand_in:{OTHER_COPY['PYTHONPATH']}",
        "CUDA_VISIBLE_DEVICES": "",
    }
    words = ["record", "-o", tmp_path / "out", "--check", "--", tmp_path / "main.py"]
    run(sys.executable, "-B", "-m", "infini_build", *words, env=env, cwd=earlier.directory)
    runs = (tmp_path / "main.py.runs").read_text()
    result = build(tmp_path / "out", tmp_path / "build", "--device", "cpu", step="test")
    assert "all buffers match Python's results" in result.err
    assert "IMPORT lean" in (tmp_path / "out/kernels.cmake").read_text()
    assert (tmp_path / "main.py.runs").read_text() == runs


@since("08d3ee8")
def test_its_tuning_result_for_a_kernel_with_no_closure_is_used_until_an_edit(earlier, tmp_path):
    kernel = """
        import argparse, triton, triton.language as tl
        SETTINGS = tl.constexpr(argparse.Namespace(gain=2))
        @triton.autotune([triton.Config({"BY": by}) for by in (1, 2)], key=[])
        @triton.jit
        def put(out, BY: tl.constexpr):
            tl.store(out, SETTINGS.value.gain)
    """
    main = """
        #include <k/put.h>
        int out;
        int main() { return !k::put({1}, nullptr, &out).ok(); }
    """
    cmake = """
        infini_add_jit_launcher(k SOURCE put.py KERNEL put)
        add_executable(demo main.cc)
        target_link_libraries(demo PRIVATE k)
    """
    source = write_project(tmp_path / "source", cmake, {"put.py": kernel, "main.cc": main})
    env = {"INFINI_JIT_CACHE_DIR": tmp_path / "cache", "INFINI_JIT_LOG": 1}

    def is_timed(name):
        return ": time " in run(tmp_path / name / "demo", env=env | {"INFINI_JIT_AUTOTUNE": 1}).err

    earlier.build(source, tmp_path / "old")
    build(source, tmp_path / "new", "--device", "cpu")
    assert [is_timed("old"), is_timed("new"), is_timed("new")] == [True, False, False]
    write_files(source, {"put.py": kernel.replace("gain=2", "gain=3")})
    build(source, tmp_path / "new", "--device", "cpu")
    assert is_timed("new")


KERNEL = """
    import triton
    import triton.language as tl

    @triton.heuristics({"TWICE": lambda args: args["MODE"] == "twice"})
    @triton.jit
    def put(out, v, MODE: tl.constexpr, TWICE: tl.constexpr):
        tl.store(out, v * 2 if TWICE else v)
"""


@pytest.mark.parametrize("order", ["before", "after"])
def test_its_installed_package_stops_the_configure(earlier, once, order, tmp_path):
    def install(directory):
        cmake = "add_library(old INTERFACE)\ninfini_install_package(Earlier TARGETS old)"
        source = write_project(directory / "source", cmake)
        earlier.build(source, directory / "build", "--prefix", directory, step="install")

    prefix = once(f"package-{earlier.commit}", install)
    finds = [f"find_package({name} CONFIG REQUIRED)" for name in ("Earlier", "InfiniBuild")]
    lines = ["cmake_minimum_required(VERSION 3.22)", "project(user CXX)"]
    lines += finds if order == "before" else finds[::-1]
    source = write_files(tmp_path, {"CMakeLists.txt": "\n".join(lines)})
    options = ["--device", "cpu", f"-DCMAKE_PREFIX_PATH={prefix}"]
    words = build(source, tmp_path / "build", *options, step="configure", status=1).words
    assert re.search(r"the package Earlier .* ABI numbers. Build and install", words)
