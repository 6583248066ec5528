"""A thread or a signal of the program never restricts other threads, or breaks a launch."""

import os
import shutil

import numpy as np
import pytest
from support.running import CXX_FLAGS, JIT_PYTHON, run, write_files, write_script

pytestmark = pytest.mark.slow

CORES = len(os.sched_getaffinity(0))
several_cores = pytest.mark.skipif(CORES < 2, reason="needs two cores")


def test_a_thread_is_cancelled_after_its_launch_and_not_in_it(host):
    notes = ["first", "first", "embedded", "embedded"]
    assert host("cancel", *notes, record="calls.jsonl").out == "1\n" * 4 + "4\n"


def test_a_handler_may_exit_during_a_launch(host):
    for microseconds in range(100, 20000, 1000):
        assert host("exit_in_launch", microseconds, status=7).out == "4\n4\n"


def test_a_handler_may_exit_during_a_compile(host, tmp_path):
    stall = "import time\nopen('stalled', 'w').close()\ntime.sleep(100)\n"
    path = write_files(tmp_path / "path", {"triton.py": stall})
    assert host("exit_in_compile", PYTHONPATH=path, status=7).out == "4\n"


def test_a_stream_of_signals_fails_no_call(host):
    assert host("ticking", record="calls.jsonl").out == "2\n"


@pytest.mark.skipif("sanitize" in CXX_FLAGS, reason="a sanitizer needs a large stack")
def test_a_thread_with_a_small_stack_can_compile(host):
    assert host("small_stack").out == "4\n"


@several_cores
def test_the_first_callers_core_binds_neither_the_pool_nor_the_worker(host, tmp_path):
    python = write_script(tmp_path / "python", f'nproc > cores; exec "{JIT_PYTHON}" "$@"')
    # Only root may raise a thread's priority.
    lower = 5 if os.geteuid() == 0 else 0
    total, *helpers = host("pinned", "first", lower, python=python).out.splitlines()
    assert (total, set(helpers)) == ("4", {f"{CORES} 0"})
    assert (tmp_path / "cores").read_text() == f"{CORES}\n"


@several_cores
@pytest.mark.parametrize(
    ("groups", "files", "threads"),
    [
        ("0::/job/step", {"job/step/cpu.max": "max 100000"}, CORES),
        ("0::/job/step", {"job/step/cpu.max": "50000 100000"}, 1),
        ("0::/job/step", {"job/step/cpu.max": "150000 100000"}, 2),
        ("0::/job/step", {"job/step/cpu.max": "max 100000", "job/cpu.max": "1000 1000"}, 1),
        ("0::/hidden/from/a/container", {"cpu.max": "100000 100000"}, 1),
        ("2:cpu,cpuacct:/job", {"cpu/job/cpu.cfs_quota_us": "100000"}, 1),
        ("2:cpu,cpuacct:/job", {"cpu/job/cpu.cfs_quota_us": "-1"}, CORES),
        ("3:cpuset:/job\n2:cpu:/", {"cpu/job/cpu.cfs_quota_us": "100000"}, CORES),
    ],
)
def test_the_pool_keeps_to_a_quota(host, groups, files, threads, tmp_path):
    """Plain files replace Linux's cgroup files, in a mount namespace that only this test uses."""
    private = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or run(*private, "true", status=None).status:
        pytest.skip("needs unshare, and permission to make a mount namespace")
    files = {"cpu/job/cpu.cfs_period_us": "100000"} | files
    write_files(tmp_path / "groups", {name: f"{text}\n" for name, text in files.items()})
    (tmp_path / "own").write_text(f"{groups}\n")
    mounts = 'mount --bind groups /sys/fs/cgroup && mount --bind own /proc/$$/cgroup && exec "$@"'
    out = host("count_helpers", under=[*private, "sh", "-c", mounts, "sh"]).out
    assert out == f"4\n{threads - 1}\n"


def test_a_kernel_has_the_usual_rounding_and_no_traps_whatever_its_caller_has(host):
    nearest = np.float32(1.1) * np.float32(1.3)
    assert float(nearest) < float(np.float32(1.1)) * float(np.float32(1.3))
    assert list(map(float, host("float_mode").out.split())) == [nearest, nearest, np.inf, 1]
