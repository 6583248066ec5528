"""The runtime does not disturb the program's files, children, memory or working directory."""

import re
from pathlib import Path

import pytest
from support.running import CXX_FLAGS, JIT_PYTHON, write_script

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("who", ["child", "itself"])
def test_a_daemon_keeps_the_files_that_it_opens_in_place_of_ours(host, who, tmp_path):
    assert host("daemon", who, record="calls.jsonl").out == "4\n4\n"
    assert (tmp_path / "own").read_text() == "x" * 16
    assert len((tmp_path / "calls.jsonl").read_text().splitlines()) == 2


def test_our_files_never_become_the_standard_streams(host, tmp_path):
    assert host("closed_streams", record="calls.jsonl").out == "1 2 0 1 2"
    assert "infini-jit:" not in (tmp_path / "calls.jsonl").read_text()


def test_neither_side_inherits_the_others_files(host):
    assert host("inheritance", record="calls.jsonl").out == "4\n0 0\n"


def test_the_host_neither_has_a_child_nor_hears_of_one(host):
    assert host("children").out == "4\n0 0\n"


def test_a_subreaper_is_left_no_dead_worker(host):
    assert host("subreaper").out == "4\n4\n0\n"


def test_dlclose_gives_everything_back_however_often(host, tmp_path):
    (tmp_path / "tmp").mkdir()
    # A process has only 1,024 pthread keys for thread-local storage.
    turns = 50 if "sanitize" in CXX_FLAGS else 1100
    plugin = host.directory / "libplugin.so"
    # glibc counts the freed blocks in a thread's cache as allocated.
    env = {"TMPDIR": tmp_path / "tmp", "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}
    assert host("unload", plugin, turns, log=0, record="calls.jsonl", **env).out == "0 0 0 0\n"
    assert list((tmp_path / "tmp").iterdir()) == []


def test_a_debugger_finds_no_file_of_its_own_under_a_kernels_name(host):
    said = host("children", LD_DEBUG="files").err
    names = re.findall(r"file=(/proc/\S+) .*dynamically loaded", said)
    assert names
    assert not any(Path(name).parent.exists() for name in names)


def test_relative_paths_start_where_the_program_did(host, tmp_path):
    (tmp_path / "below/below").mkdir(parents=True)
    write_script(tmp_path / "bin/python", f'exec "{JIT_PYTHON}" "$@"')
    result = host("moving", record="calls.jsonl", cache_dir="cache", python="bin/python")
    assert result.out == "4\n4\n"
    assert len((tmp_path / "calls.jsonl").read_text().splitlines()) == 2
    assert len(list(tmp_path.glob("cache/*.variant"))) == 2
    assert list((tmp_path / "below").rglob("*")) == [tmp_path / "below/below"]
