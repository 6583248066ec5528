"""Recording a program with third-party kernels produces a project that passes without edits."""

import re
import sys

import pytest
from support.running import PACKAGES, build, infini_build, run

pytestmark = pytest.mark.third_party

# Each entry has the packages to install, the minimum number of kernels, and an edit to one kernel
# (the file, the old text and the new text).
LIBRARIES = {
    "gdn": (
        ["fla-core==0.6.2", "einops"],
        5,
        "fla/ops/common/chunk_o.py",
        "b_o * scale",
        "b_o * 0.5 * scale",
    ),
    "liger": (
        ["liger-kernel==0.8.7"],
        6,
        "liger_kernel/ops/swiglu.py",
        "return x * tl.sigmoid(x)",
        "return x * tl.sigmoid(2 * x)",
    ),
}


@pytest.mark.parametrize("name", LIBRARIES)
def test_it_passes_and_a_changed_kernel_fails(name, device, tmp_path):
    wanted, least, file, old, new = LIBRARIES[name]
    site = tmp_path / "site-packages"
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", site, *wanted)
    env = {"PYTHONPATH": site, "HOME": tmp_path, "PYTHONDONTWRITEBYTECODE": 1}
    hidden = {"CUDA_VISIBLE_DEVICES": ""} if device == "cpu" else {}
    program = [PACKAGES / f"recorded/with_{name}.py", "cpu" if hidden else "cuda"]
    report = infini_build(
        "record", "-o", tmp_path / "out", "--check", "--", *program, env=env | hidden
    ).err
    print(report)
    assert "has no launcher" not in report
    assert "no check" not in report
    assert int(re.search(r"Wrote (\d+) launcher", report)[1]) >= least

    def cycle(where, status=0):
        return build(
            tmp_path / "out",
            tmp_path / where,
            "--device",
            where,
            step="cycle",
            env=env,
            status=status,
        ).out

    for where in {device, "cpu"}:
        assert "100% tests passed" in cycle(where)
    text = (site / file).read_text()
    assert old in text
    (site / file).write_text(text.replace(old, new))
    assert re.search(r"\w+: \w+\[[\d, ]+\] is \S+, and Python's is", cycle(device, status=1))
