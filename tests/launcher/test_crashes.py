"""After a killed process or a file system failure, the next launch works or reports why not."""

import json
import signal

import pytest
from support.running import TESTS, run, write_files

pytestmark = pytest.mark.slow


@pytest.fixture
def faulty(mess, once, tmp_path):
    source = TESTS / "stand_in/faults.cc"
    shim = once("faults", lambda d: run("c++", "-shared", "-fPIC", source, "-o", d / "faults.so"))
    env = {
        "LD_PRELOAD": shim / "faults.so",
        "FAULT_DIRECTORY": tmp_path / "new",
        "ASAN_OPTIONS": "verify_asan_link_order=0",
    }
    (tmp_path / "new").mkdir()
    return lambda fault, *words, **more: mess(*words, FAULT=fault, **env, **more)


@pytest.mark.parametrize(
    ("fault", "cause"), [("full", "No space left"), ("read-only", "Read-only"), ("busy", "busy")]
)
def test_a_cache_that_fails_costs_only_a_warning(fault, cause, faulty, mess, cold):
    result = faulty(fault, "step", 2, 2)
    assert result.out == "4\n"
    assert cause in result.err
    assert list(cold.glob("*.variant")) == []
    assert mess("step", 2).out == "2\n"


def test_an_entry_that_cannot_be_read_back_is_compiled_again(faulty, mess):
    mess("step", 2)
    result = faulty("stale", "step", 2)
    assert (result.out, result.events[0]) == ("2\n", "compile [*fp32:16, i32]")


def test_a_full_disk_is_reported_and_tears_no_line_of_a_recording(faulty, mess, tmp_path):
    options = {"record": tmp_path / "new/calls.jsonl", "compile": 0}
    mess("step_by", 1, **options)
    assert "No space left" in faulty("full", "step_by", 2, **options).out
    mess("step_by", 3, **options)
    lines = map(json.loads, options["record"].read_text().splitlines())
    assert [line["arguments"]["EXTRA"] for line in lines] == ["1", "3"]


def test_the_program_may_be_killed_at_each_change_to_its_files(faulty, mess, tmp_path):
    for change in range(1, 20):
        place = tmp_path / f"new/{change}"
        place.mkdir()
        options = {"cache_dir": place, "record": place / "calls.jsonl", "compile_timeout": 60}
        if faulty(change, "step", 2, status=None, **options).status != -signal.SIGKILL:
            break
        assert mess("step", 2, **options).out == "2\n"
        (line,) = options["record"].read_text().splitlines()
        assert json.loads(line)["kernel"] == "kernels::step"
    assert 5 < change < 19


@pytest.mark.parametrize(
    ("victim", "how"),
    # The parent is the process that reports how the worker's other processes end.
    [("os.getpid()", " (signal 9)."), ("0", " (signal 9)."), ("os.getppid()", ".")],
)
def test_a_killed_worker_is_an_error_at_once(victim, how, mess, tmp_path):
    kill = f"import os, time\nos.kill({victim}, 9)\ntime.sleep(100)\n"
    path = write_files(tmp_path / "path", {"triton.py": kill})
    out = mess("step", 2, PYTHONPATH=path, TMPDIR=tmp_path, compile_timeout=60).out
    assert f"ended without an answer{how}" in out
    assert out.endswith("\n0\n")
    assert mess("step", 2).out == "2\n"
