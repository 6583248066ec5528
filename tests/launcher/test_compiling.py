"""Tests compiling at run time, in a separate process."""

import os
import subprocess
import time
import venv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.running import PACKAGES, write_files
from support.stand_in import vendor_triton

MISS = ("add", "kernels", 19, 0, 0, 0)
RIGHT = "100 118 -1\n"


def sleeping_python(directory):
    """Return variables that make the worker write its process id and hang on importing Triton."""
    stall = f"""
        import os, time
        open({str(directory / "pid")!r}, "w").write(str(os.getpid()))
        time.sleep(100)
    """
    return {"PYTHONPATH": write_files(directory / "stalling", {"triton.py": stall})}


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    try:
        return "State:\tZ" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


def test_a_failed_compile_gives_the_users_line_and_is_not_repeated(scenario):
    source = PACKAGES / "launcher/kernels.py"
    line = next(
        i for i, text in enumerate(source.read_text().splitlines(), 1) if "asked to fail" in text
    )
    result = scenario("fail_twice")
    assert result.out.count("error 3: kernels::fragile: cannot compile [*fp32:16, True]") == 2
    assert result.out.count(f"{source}:{line}: this kernel was asked to fail") == 2
    assert result.out.endswith("\n1\n")
    assert result.events.count("compile [*fp32:16, True]") == 1


def test_threads_that_miss_together_compile_once(scenario, cold):
    result = scenario("crowd", cache_dir=cold)
    assert result.out == "8\n"
    assert result.events == ["compile [*fp32:16, fp32]", "load compiled [*fp32:16, fp32]"]


def test_processes_that_miss_together_compile_once_and_leave_tritons_cache_alone(
    scenario, cold, tmp_path
):
    shared = {
        "HOME": tmp_path / "home",
        "TRITON_CACHE_DIR": tmp_path / "triton",
        "TMPDIR": tmp_path / "tmp",
    }
    shared["TMPDIR"].mkdir()
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda _: scenario(*MISS, cache_dir=cold, **shared), range(8)))
    assert [result.out for result in results] == [RIGHT] * 8
    assert sum(result.err.count(": compile [") for result in results) == 1
    assert not (tmp_path / "home/.triton").exists()
    assert not shared["TRITON_CACHE_DIR"].exists()
    assert list(shared["TMPDIR"].iterdir()) == []


def test_a_host_may_close_its_streams_ignore_children_and_set_pythonhome(scenario, cold):
    assert scenario("unfriendly_host", cache_dir=cold).out == "0.5\n"


def test_tritons_interpreter_switch_does_not_reach_the_worker(scenario):
    assert scenario(*MISS, TRITON_INTERPRET=1).out == RIGHT


def test_a_killed_program_leaves_no_worker_and_no_lock(scenario, cold, tmp_path):
    env = os.environ | sleeping_python(tmp_path) | {"INFINI_JIT_CACHE_DIR": cold}
    with subprocess.Popen([scenario.directory / "scenarios", *map(str, MISS)], env=env) as program:
        wait_for(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text())
        program.kill()
    wait_for(lambda: not is_running((tmp_path / "pid").read_text()))
    assert scenario(*MISS, cache_dir=cold, compile_timeout=60).out == RIGHT


def test_a_hung_compile_ends_at_the_limit(scenario, cold, tmp_path):
    out = scenario(*MISS, cache_dir=cold, compile_timeout=2, **sleeping_python(tmp_path)).out
    assert "error 3" in out
    assert "stopped after 2 seconds. INFINI_JIT_COMPILE_TIMEOUT sets that limit." in out
    assert not is_running((tmp_path / "pid").read_text())


@pytest.mark.parametrize(
    ("python", "cause"),
    [
        ("/nowhere/python", "cannot start /nowhere/python"),
        ("/bin/false", "/bin/false ended without an answer"),
        ("bare/bin/python", "bare/bin/python has no Triton"),
    ],
)
def test_a_python_that_cannot_compile_is_named(scenario, cold, tmp_path, python, cause):
    venv.create(tmp_path / "bare", symlinks=True)
    out = scenario(*MISS, cache_dir=cold, python=python, PYTHONPATH="").out
    assert out.startswith("error 2")
    assert cause in out
    assert "INFINI_JIT_PYTHON" in out
    assert 'SIGNATURES "*fp32:16, *fp32:16, *fp32:16, i32"' in out


def test_another_triton_is_refused_by_name(scenario, cold, tmp_path):
    out = scenario(*MISS, cache_dir=cold, python=vendor_triton(tmp_path / "fork")).out
    assert "the program was built with triton 3." in out
    assert "has triton 3.6.0+das" in out
