"""Tests many threads, processes, libraries and launches at the same time."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.running import says, write_files

pytestmark = pytest.mark.slow

FLAGS = os.environ.get("CXXFLAGS", "")


def compiles(*results):
    return sorted(e for result in results for e in result.events if e.startswith("compile"))


def together(function, items):
    with ThreadPoolExecutor(len(items)) as pool:
        return list(pool.map(function, items))


def test_64_threads_compile_each_variant_once(mess):
    result = mess("crowd")
    assert result.out == "64\n"
    assert compiles(result) == [f"compile [*fp32:16, i32, {extra}]" for extra in range(4)]


def test_32_processes_compile_each_variant_once(mess):
    results = together(lambda i: mess("step", *[2, 16, 1][:: i % 2 or -1]), range(32))
    assert {result.out for result in results} == {"19\n"}
    assert len(compiles(*results)) == 3


def test_32_processes_lose_no_line_of_one_recording(mess, tmp_path):
    recording = tmp_path / "calls.jsonl"
    together(lambda i: mess("step_by", *range(i, i + 40), compile=0, record=recording), range(32))
    lines = map(json.loads, recording.read_text().splitlines())
    assert sorted(int(line["arguments"]["EXTRA"]) for line in lines) == list(range(71))


def test_a_miss_does_not_stall_warm_launches(mess, tmp_path):
    stall = """
        import os, time
        open("stalled", "w").close()
        while not os.path.exists("go"):
            time.sleep(0.01)
    """
    assert mess("stall", write_files(tmp_path / "path", {"triton.py": stall})).out == "2002\n"


def test_both_sides_of_a_fork_can_compile(mess):
    assert mess("fork").out == "18\n3\n"


def test_a_program_can_exit_while_threads_launch(mess):
    assert {mess("exit_while_launching").out for _ in range(20)} == {""}


def test_two_libraries_kernels_of_one_name_never_meet(mess):
    plugins = [mess.directory / f"libplugin_{side}.so" for side in ("one", "two", "one")]
    for _ in ("compiled", "cached"):
        assert mess("plugins", *plugins).out.split() == ["1", "2", "1", "202", "1", "204"]


def test_a_million_launches_grow_nothing(mess):
    mess("step", 1, 2)
    total, pages, files = map(int, mess("million").out.split())
    assert (total, files) == (1_530_000, 0)
    # A leak of one byte for each launch would use 244 pages. A sanitizer delays the reuse of freed
    # memory.
    assert pages < (200 if "sanitize" in FLAGS else 16)


def test_the_number_of_variants_has_a_limit(mess):
    out = mess("endless", compile=0).out
    assert out.startswith("65536\nerror 4: ")
    assert says(out, "65536 variants", "limit")


def test_a_constant_that_keeps_changing_is_warned_of_once(mess):
    result = mess("step_by", *range(34))
    assert result.out == "561\n"
    assert result.err.count("warning") == 1
    assert "compiled for 32 values of 'EXTRA'" in result.err
