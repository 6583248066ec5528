"""A lean import of a script does not do the script's work, and does not touch its files."""

import re

import pytest
from support.seeing import CALL, HEAD, KERNEL, seen

pytestmark = pytest.mark.slow

START = f"""{HEAD}import os, pathlib, shutil, subprocess
HERE = pathlib.Path(__file__).parent
SEEN = tl.constexpr(5)
"""
WORK = """
(HERE / "model.pt").write_text("zeros")
open(HERE / "model.pt", "a").write("more")
os.remove(HERE / "model.pt")
os.replace(HERE / "logs/1.txt", HERE / "model.pt")
shutil.copy(__file__, HERE / "model.pt")
shutil.rmtree(HERE / "logs", ignore_errors=True)
(HERE / "new.txt").touch()
subprocess.run(["rm", HERE / "model.pt"])
"""
FILES = {"model.pt": "weights", "logs/1.txt": "loss"}
LEAN = f"SOURCE train.py {CALL} IMPORT lean"


def contents(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "script",
    [
        START + WORK + KERNEL,
        f"{START}{KERNEL}put[(1,)](None)\nprint('trained')\n{WORK}",
        f"{START}@triton.jit\ndef first(): pass\nfirst[(1,)]()\nprint('trained')\n{KERNEL}",
    ],
    ids=["before-a-launch", "after-a-launch", "kernel-after-a-launch"],
)
def test_the_kernel_builds_and_the_files_stay(generate, tmp_path, script):
    step = generate({"k": LEAN}, FILES | {"train.py": script})
    before = contents(tmp_path / "0/project")
    output = step("k")
    assert (seen(output), "trained" in output) == ("5", False)
    assert contents(tmp_path / "0/project") == before


@pytest.mark.parametrize(
    "lines",
    [
        "(HERE / 'model.pt').write_text('7')\nSEEN = tl.constexpr((HERE / 'model.pt').read_text())",
        "def train(): return 7\nput[(1,)](None)\nSEEN = tl.constexpr(train())",
    ],
    ids=["from-its-file", "after-its-launch"],
)
def test_a_value_that_needs_the_work_is_refused(generate, lines):
    step = generate({"k": LEAN}, FILES | {"train.py": START + KERNEL + lines})
    assert re.search(r"train.py:\d+: a lean import does not run this line", step("k", status=1))
