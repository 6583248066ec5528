"""If the kernel is not the cause of a failure, the error names the cause and is not remembered."""

import os
import shutil
import sys

import pytest
from support.running import AS_A_USER, CXX_FLAGS, JIT_PYTHON, infini_build, run, write_script

pytestmark = pytest.mark.slow


def failure(result):
    """Check that the first of two launches failed and the second succeeded. Return the output."""
    assert result.out.endswith("\n2\n4\n"), result.text
    return result.out


@pytest.fixture
def troubled(tmp_path):
    """Return a function that wraps a program in a script.

    While a file named "trouble" exists, the script first runs the shell commands in `trouble`.
    """

    def wrap(path, program, trouble):
        (tmp_path / "trouble").touch()
        lines = f'if [ -e "{tmp_path}/trouble" ]; then {trouble}; fi\nexec "{program}" "$@"'
        return write_script(path, lines)

    return wrap


@pytest.mark.skipif("sanitize" in CXX_FLAGS, reason="a sanitizer needs to open files too")
@pytest.mark.parametrize(
    ("note", "free"), [("embedded", 0), ("embedded", 1), ("first", 0), ("first", 3)]
)
def test_no_file_is_free(host, note, free):
    out = failure(host("few_files", note, free))
    assert "Too many open files" in out
    assert "INFINI_JIT_PYTHON" not in out


@pytest.mark.parametrize(
    ("trouble", "cause"), [("kill -9 $$", "ended without an answer"), ("ulimit -f 1", "too large")]
)
def test_the_worker_is_held_back(host, troubled, trouble, cause, tmp_path):
    python = troubled(tmp_path / "python", JIT_PYTHON, trouble)
    assert cause in failure(host("until_removed", "first", python=python))


@pytest.mark.parametrize(
    ("trouble", "cause"),
    [
        ("kill -9 $$", "Killed"),
        ("echo 'ld: No space left on device'; exit 1", "on this machine: No space left"),
        ("echo 'no licence is free'; exit 1", "no licence is free"),
    ],
)
def test_the_cpp_compiler_is_held_back(host, troubled, trouble, cause, tmp_path):
    tools = troubled(tmp_path / "tools/ld", shutil.which("ld"), trouble).parent
    assert cause in failure(host("until_removed", "first", COMPILER_PATH=tools))


def test_the_time_runs_out(host, troubled, tmp_path):
    name = "INFINI_JIT_COMPILE_TIMEOUT"
    python = troubled(tmp_path / "python", JIT_PYTHON, f'[ -z "${name}" ] || exec sleep 100')
    out = failure(host("until_unset", "first", name, python=python, compile_timeout=1))
    assert "stopped after 1 second" in out


def test_the_python_is_missing(host):
    out = failure(host("until_unset", "first", "INFINI_JIT_PYTHON", python="/nowhere/python"))
    assert "cannot start /nowhere/python" in out


def test_a_weaker_variant_serves_only_while_the_trouble_lasts(host, troubled, tmp_path):
    python = troubled(tmp_path / "python", JIT_PYTHON, "ulimit -f 1")
    result = host("until_removed", "weaker", python=python)
    assert result.out == "4\n4\n"
    assert [event for event in result.events if event.startswith("load")] == [
        "load embedded [*fp32:16, i32, fp32, 'weaker']",
        "load compiled [*fp32:16, i32:16, fp32, 'weaker']",
    ]


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, lambda path: path.symlink_to(path)])
def test_an_odd_file_in_an_entrys_place_stops_nothing(host, make, cold):
    host("scale", "first")
    (entry,) = cold.glob("*.variant")
    entry.unlink()
    make(entry)
    for action in ("list", "prune", "clear"):
        infini_build("cache", action, env={"INFINI_JIT_CACHE_DIR": cold})
    assert host("scale", "first").out == "4\n"


def test_the_cache_commands_pass_over_files_that_are_not_theirs_to_touch(host, cold):
    host("scale", "first", "second")
    secret, _ = cold.glob("*.variant")
    secret.chmod(0)

    def command(action):
        words = [sys.executable, "-m", "infini_build", "cache", action]
        return run(*AS_A_USER, *words, env={"INFINI_JIT_CACHE_DIR": cold}).out

    assert f"{secret.name} (cannot be read: Permission denied)" in command("list")
    cold.chmod(0o555)
    assert "which cannot be removed: Permission denied" in command("clear")
    cold.chmod(0o755)
    out = command("clear")
    assert f"Skipped {secret.name}, which cannot be read" in out
    assert "Removed 1 file" in out
    assert host("scale", "first", "second", under=AS_A_USER).out == "4\n4\n"
