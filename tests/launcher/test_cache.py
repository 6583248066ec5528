"""Tests the kernel cache's size limit, the command `cache`, and the stored formats."""

import os
import random
import re
import shutil
import time
import zlib

import pytest
from support.running import EXAMPLES, TESTS, build, infini_build, triton_directory

pytestmark = pytest.mark.slow

SAMPLES = TESTS / "samples"
NEWER = "0123456789abcdef.variant"


def resealed(record):
    first, _, rest = record.partition(b"\n")
    return b"%s %d\n%s" % (first.rpartition(b" ")[0], zlib.crc32(rest), rest)


def age(path, days):
    os.utime(path, (time.time() - days * 86400,) * 2)


@pytest.fixture
def command(cold):
    return lambda *words, **more: infini_build(
        "cache", *words, env={"INFINI_JIT_CACHE_DIR": cold}, **more
    )


@pytest.fixture
def strangers(cold):
    """Files in the cache directory that our code must not change or delete."""
    cold.mkdir(parents=True)
    files = {"notes.txt": b"mine", "my.variant": b"mine", NEWER: b"infini-jit-variant 2 0\n\n"}
    for name, data in files.items():
        (cold / name).write_bytes(data)
        age(cold / name, 1000)
    yield
    assert {name: (cold / name).read_bytes() for name in files} == files


@pytest.mark.usefixtures("strangers")
def test_list_prune_and_clear(mess, cold, command):
    mess("step", 2)
    (idle,) = set(cold.glob("?" * 16 + ".variant")) - {cold / NEWER}
    age(idle, 40)
    mess("step", 16)
    mess("tuned", autotune=1)
    listed = command("list").out
    assert re.search(r"40 days idle  kernels::step \w+ \*fp32:16, i32\n", listed)
    assert "-> MARK=" in listed
    assert "version 2, from a newer infini-build" in listed
    assert "Removed 0 files" in command("prune", "--days", 41).out
    assert "Removed 1 file," in command("prune").out
    assert not idle.exists()
    assert "Removed 4 files" in command("clear").out


def test_the_commands_need_no_cache_and_refuse_bad_words(command, cold):
    assert "0 files" in command("list").out
    assert "not a whole number of days" in command("prune", "--days", "-1", status=2).err
    assert not cold.exists()


@pytest.mark.usefixtures("strangers")
def test_past_the_limit_the_longest_idle_go(mess, cold):
    mess("step", 2)
    (used,) = set(cold.glob("?" * 16 + ".variant")) - {cold / NEWER}
    age(used, 100)
    fillers = [cold / f"{days:016x}.variant" for days in (3, 2, 1)]
    for days, path in zip((3, 2, 1), fillers, strict=True):
        path.write_bytes(bytes(400_000))
        age(path, days)
    assert mess("step", 2, 16, cache_limit=1).out == "18\n"
    assert [path.exists() for path in [used, *fillers]] == [True, False, True, True]
    assert "INFINI_JIT_CACHE_LIMIT" in mess("step", 2, cache_limit="1G").out


@pytest.mark.parametrize(("kind", "words"), [("variant", ["step", 2]), ("tuning", ["tuned"])])
def test_a_newer_entry_is_named_and_left_whole(kind, words, mess, cold):
    mess(*words, autotune=1)
    (path,) = cold.glob(f"*.{kind}")
    newer = path.read_bytes().replace(f"{kind} 1 ".encode(), f"{kind} 2 ".encode(), 1)
    path.write_bytes(newer)
    result = mess(*words, autotune=1)
    assert "error" not in result.out
    assert f"a newer infini-build wrote {path}" in result.err
    assert path.read_bytes() == newer


def test_a_newer_recording_is_named_and_left_whole(mess, tmp_path):
    path = tmp_path / "calls.jsonl"
    path.write_text('{"version": 2}\n')
    out = mess("step", 2, record=path).out
    assert str(path) in out
    assert "a newer infini-build wrote it" in out
    assert path.read_text() == '{"version": 2}\n'


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="the stored variant is x86-64 code")
@pytest.mark.parametrize(
    ("kind", "words", "out"), [("variant", ["step", 2], "200\n"), ("tuning", ["tuned"], "2\n")]
)
def test_a_stored_sample_of_version_1_opens(kind, words, out, mess, cold):
    """A cache key depends on Triton and the compiler, so the sample gets this build's cache key."""
    mess(*words, autotune=1)
    (path,) = cold.glob(f"*.{kind}")
    key = re.search(rb"\nkey .*\n", path.read_bytes())[0]
    sample = (SAMPLES / f"1.{kind}").read_bytes()
    assert resealed(sample) == sample
    path.write_bytes(resealed(re.sub(rb"\nkey .*\n", lambda _: key, sample, count=1)))
    result = mess(*words, autotune=1, compile=0)
    assert (result.out, ": time [" in result.err) == (out, False)


def test_no_header_crashes_the_reader(mess, cold, command):
    """The test corrects the checksum, so that each change reaches the parser."""
    mess("prepare")
    (path,) = cold.glob("*.variant")
    header, _, image = path.read_bytes().partition(b"\n\n")
    pieces = [b"", b" ", b"\n", b"-1", b"0", b"999", b"9" * 30, b"\0", b"\xff", b"\nmap0 1"]
    draw = random.Random(6)
    outcomes = set()
    for turn in range(400):
        at = draw.randrange(header.index(b"\nsymbol"), len(header))
        changed = header[:at] + draw.choice(pieces) + header[at + draw.randrange(4) :]
        path.write_bytes(resealed(changed + b"\n\n" + image))
        out = mess("prepare", compile=0).out
        assert out == "" or re.match(r"error \d: kernels::step: ", out)
        outcomes.add(out[:7])
        if turn % 50 == 0:
            assert "1 file," in command("list").out
    assert {"", "error 2"} <= outcomes


def test_another_build_of_one_triton_release_has_its_own_entries(tmp_path, cold):
    site = tmp_path / "site"
    site.mkdir()
    triton = triton_directory()
    (site / "triton").symlink_to(triton)
    (info,) = triton.parent.glob("triton-*.dist-info")
    record = shutil.copytree(info, site / info.name) / "RECORD"
    env = {"PYTHONPATH": site, "INFINI_JIT_CACHE_DIR": cold}
    entries = []
    for checksum in "aba":
        record.write_text(f"triton/__init__.py,sha256={checksum},1\n")
        for generated in tmp_path.rglob("add.cc"):
            generated.unlink()
        build(EXAMPLES / "vector_add", tmp_path / "build", "--device", "cpu", step="test", env=env)
        entries.append(len(list(cold.glob("*.variant"))))
    assert 0 < 2 * entries[0] == entries[1] == entries[2]
