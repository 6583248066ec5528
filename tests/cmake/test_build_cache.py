"""Tests what a build compiles, and how many compilers it runs at the same time.

A wrapper script around the compiler counts the runs.
"""

import itertools
import json
import os

import pytest
from support.running import build, infini_build, run, write_files, write_project, write_script

from infini_build.launcher import job_slots

pytestmark = pytest.mark.slow

KERNEL = """
    import triton
    import triton.language as tl

    @triton.jit
    def put(out, VALUE: tl.constexpr):
        tl.store(out, VALUE)

    @triton.autotune([triton.Config({"VALUE": n}) for n in (3, 5, 7, 9)], key=[])
    @triton.jit
    def tuned(out, VALUE: tl.constexpr):
        tl.static_assert(VALUE != 5)
        tl.store(out, 1)
"""
CMAKE = """
    infini_add_jit_launcher(k SOURCE put.py KERNEL put RECORDING calls.jsonl NO_JIT)
    infini_add_jit_launcher(k SOURCE put.py KERNEL tuned ${TUNED})
    add_executable(demo main.cc)
    target_link_libraries(demo PRIVATE k)
"""
MAIN = """
    #include <k/put.h>
    #include <k/tuned.h>
    #include <iostream>

    int main(int count, char**) {
      int out = 0;
      auto status = count > 1 ? k::tuned({1}, nullptr, &out) : k::put({1}, nullptr, &out, 2);
      std::cout << status.message() << out;
    }
"""
# While the file `meet` exists, the compile of a kernel waits for a second compile to start.
WRAPPER = """
log="$WATCHED/log"
case "$*" in
  *" -E "*) ;;
  *" kernel.cc "*)
    echo start >> "$log"
    for i in $(seq 100); do
      [ -e "$WATCHED/meet" ] && [ "$(grep -c start "$log")" -lt 2 ] && sleep 0.2
    done
    trap 'echo end >> "$log"' EXIT ;;
  *_infini_build_worker*) ;;
  *" -o "*/_infini_build_*) echo runtime >> "$log"; exec $SHORTCUT c++ "$@" ;;
esac
c++ "$@"
"""
RUNTIME_UNITS = 8
TWO_CORES = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")


class Project:
    def __init__(self, directory, wrapper):
        self.directory = directory
        self.source = write_project(
            directory / "source", CMAKE, {"put.py": KERNEL, "main.cc": MAIN}
        )
        self.cache = directory / "cache"
        self.env = {
            "CXX": wrapper,
            "WATCHED": directory,
            "INFINI_JIT_CACHE_DIR": self.cache,
            # Behind the wrapper, ccache saves time and does not change the counts.
            "CMAKE_CXX_COMPILER_LAUNCHER": "",
            "SHORTCUT": os.environ.get("CMAKE_CXX_COMPILER_LAUNCHER", ""),
        }
        self.record(3)

    def record(self, count):
        calls = ({"out": "*i32", "VALUE": str(value)} for value in range(count))
        lines = (json.dumps({"version": 1, "kernel": "k::put", "arguments": c}) for c in calls)
        write_files(self.source, {"calls.jsonl": "\n".join(lines)})

    def count(self, action):
        """Run `action`, and return three counts.

        They are the compiled kernels, the most kernels that were compiled at the same time, and the
        compiled source files of the runtime.
        """
        log = self.directory / "log"
        log.write_text("")
        self.result = action()
        lines = log.read_text().split()
        running = itertools.accumulate((line == "start") - (line == "end") for line in lines)
        return lines.count("start"), max(running, default=0), lines.count("runtime")

    def build(self, name, *options, **env):
        def action():
            result = build(self.source, binary, "--device", "cpu", *options, env=self.env | env)
            assert run(binary / "demo", env={"INFINI_JIT_CACHE_DIR": binary}).out == "2"
            return result

        binary = self.directory / name
        # Two build directories must share object files even when they have debug information.
        options = ("-DCMAKE_BUILD_TYPE=Debug", *options)
        return self.count(action)

    def compiles(self, *arguments, **env):
        kernels, _, units = self.build(*arguments, **env)
        return kernels, units


@pytest.fixture
def project(once, tmp_path):
    return Project(tmp_path, once("wrapper", lambda d: write_script(d / "c++", WRAPPER)) / "c++")


def test_nothing_is_compiled_twice(project):
    tuned = "-DTUNED=SIGNATURES;*i32"
    assert project.compiles("first", tuned) == (6, RUNTIME_UNITS)
    assert "variant 2 of 4" in project.result.err
    project.record(4)
    assert project.compiles("first") == (1, 0)
    assert project.compiles("a second", tuned) == (0, 0)
    # The build also does not retry the config for which the kernel fails to compile.
    assert (": variant" in project.result.err, "left out" in project.result.err) == (False, True)
    assert "build " in infini_build("cache", "list", env=project.env).out

    hermetic = ["third", tuned, "-DINFINI_BUILD_CACHE=OFF"]
    before = {path: path.stat().st_mtime_ns for path in project.cache.iterdir()}
    assert project.compiles(*hermetic) == (7, RUNTIME_UNITS)
    project.record(5)
    assert project.compiles(*hermetic) == (1, 0)
    assert {path: path.stat().st_mtime_ns for path in project.cache.iterdir()} == before

    project.record(4)
    for path in project.cache.iterdir():
        if b"k::put" in path.read_bytes()[:300]:
            path.write_bytes(path.read_bytes()[:-1])
    changed = "-DCMAKE_CXX_FLAGS=-Wall"
    assert project.compiles("a second", changed, INFINI_JIT_CACHE_LIMIT=6) == (4, RUNTIME_UNITS)
    assert 3 << 20 < sum(path.stat().st_size for path in project.cache.iterdir()) <= 6 << 20
    infini_build("cache", "prune", "--days", 0, env=project.env)
    assert list(project.cache.iterdir()) == []

    project.cache.chmod(0o777)
    project.record(5)
    # The other launcher is up to date.
    assert project.compiles("a second", changed, "-DAGAIN=1")[0] == 5
    assert "Everybody can write to the cache" in project.result.words
    assert list(project.cache.iterdir()) == []


@TWO_CORES
@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
@pytest.mark.needs("make")
def test_variants_compile_side_by_side_under_the_job_limit(project, generator):
    project.build("build", CMAKE_GENERATOR=generator)
    project.record(6)
    assert project.build("build", "-j", 1)[:2] == (3, 1)
    project.record(10)
    (project.directory / "meet").touch()
    assert project.build("build", "-j", 2)[:2] == (4, 2)


def test_steps_with_no_jobserver_share_a_pool(tmp_path, monkeypatch):
    monkeypatch.setenv("CMAKE_BUILD_PARALLEL_LEVEL", "5")
    monkeypatch.setattr(job_slots, "usable_cores", lambda: 64)
    step, other_step = job_slots.JobSlots(tmp_path), job_slots.JobSlots(tmp_path)
    with other_step.one() as other:
        with step.one() as first, step.one() as second:
            assert [first(2), other(9), first(9), second(9)] == [2, 2, 2, 1]
            assert [first(1), second(9)] == [1, 2]
        assert other(9) == 5


@TWO_CORES
@pytest.mark.parametrize(("quota", "cores"), [("50000", 1), ("150000", 2), ("max", None)])
def test_a_containers_quota_limits_the_cores(tmp_path, quota, cores):
    write_files(tmp_path, {"cpu.max": f"{quota} 100000\n"})
    assert job_slots.usable_cores(tmp_path / "cpu.max") == (cores or len(os.sched_getaffinity(0)))


@TWO_CORES
def test_a_programs_configs_compile_side_by_side_and_once(project):
    project.build("build")

    def tune(cache, *under, **env):
        env |= {
            "INFINI_JIT_AUTOTUNE": 1,
            "INFINI_JIT_CACHE_DIR": project.directory / cache,
            "WATCHED": project.directory,
        }
        counts = project.count(lambda: run(*under, project.directory / "build/demo", 1, env=env))
        assert set(project.result.out) == {"1"}
        return counts[:2]

    assert tune("one job", INFINI_JIT_COMPILE_JOBS=1) == (3, 1)
    assert tune("one core", "taskset", "-c", min(os.sched_getaffinity(0))) == (3, 1)
    (project.directory / "meet").touch()
    ranks = ["sh", "-c", 'for rank in 1 2 3 4; do "$@" & done; wait', "sh"]
    assert tune("ranks", *ranks, INFINI_JIT_COMPILE_JOBS=2) == (3, 2)
    assert tune("ranks") == (0, 0)


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
@pytest.mark.needs("make")
def test_a_kernel_waits_for_what_its_launcher_depends_on(generator, tmp_path):
    cmake = """
        add_custom_target(written COMMAND sleep 2 COMMAND cp ${CMAKE_SOURCE_DIR}/put.py late.py)
        infini_add_jit_launcher(k MODULE late KERNEL put)
        add_dependencies(k written)
    """
    source = write_project(tmp_path / "source", cmake, {"put.py": KERNEL})
    env = {"CMAKE_GENERATOR": generator, "PYTHONPATH": tmp_path / "build"}
    build(source, tmp_path / "build", "--device", "cpu", "-j", 16, env=env)
    assert (tmp_path / "build/libk.a").exists()
