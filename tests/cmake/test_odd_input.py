"""Tests unusual paths and files that occur in real projects."""

import codecs
import shutil

import pytest
from support.running import PACKAGES, TESTS, build, run


@pytest.mark.slow
def test_odd_paths_and_files_from_windows_in_a_plain_locale(tmp_path):
    root = tmp_path / "算子 it's (new) & a=b"
    source = shutil.copytree(PACKAGES / "mess", root / "源 码/mess")
    shutil.copy(PACKAGES / "support.h", source.parent)
    # This is the stored sample of version 1, as it might be after a merge and an edit.
    recording = source / "记 录.jsonl"
    recording.write_bytes(b"\n\n".join([(TESTS / "samples/1.jsonl").read_bytes()] * 2))
    for path in [recording, *source.rglob("*.py")]:
        path.write_bytes(codecs.BOM_UTF8 + path.read_bytes().replace(b"\n", b"\r\n"))

    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    options = [
        "--device",
        "cpu",
        "--prefix",
        root / "安 装",
        f"-DFREEZE=RECORDING;{recording};NO_JIT",
    ]
    build(source, root / "构 建", *options, step="install", env=env)
    shutil.rmtree(source)
    env |= {
        "INFINI_JIT_CACHE_DIR": root / "缓 存",
        "INFINI_JIT_RECORD": root / "再 录",
        "TMPDIR": root,
    }
    program = root / "安 装/bin/scenarios"
    assert run(program, "step", 2, 16, env=env).out == "18\n"
    assert run(program, "step_by", 5, env=env).out == "5\n"
    assert len((root / "再 录").read_text().splitlines()) == 3
