"""An operator gives the results of eager PyTorch, for random functions at random sizes."""

import os
import re
from pathlib import Path

import pytest
from support.running import build, write_project

pytestmark = pytest.mark.third_party

SCRIPT = Path(__file__).with_name("random_functions.py")
# Set FUNCTION_GROUPS for a longer search.
GROUPS = range(int(os.environ.get("FUNCTION_GROUPS", "2")))


@pytest.mark.parametrize("group", GROUPS)
def test_random_functions_give_pytorchs_results(group, device, with_pytorch, tmp_path):
    seeds = range(4 * group, 4 * group + 4)
    write_project(tmp_path, "include(operators.cmake)")
    with_pytorch(SCRIPT, "write", tmp_path, *seeds)
    build(tmp_path, tmp_path / "build", "--device", device, "-DCMAKE_BUILD_TYPE=None")
    out = with_pytorch(SCRIPT, "check", tmp_path, *seeds).out
    assert "WRONG" not in out, f"{out}\n{(tmp_path / 'made.py').read_text()}"
    assert sum(map(int, re.findall(r"(\d+) equal", out))) >= 3 * len(seeds)


def test_the_corners_of_pytorchs_rules(device, with_pytorch, tmp_path):
    script = SCRIPT.with_name("corners.py")
    write_project(tmp_path, "include(operators.cmake)")
    with_pytorch(script, "write", tmp_path)
    build(tmp_path, tmp_path / "build", "--device", device, "-DCMAKE_BUILD_TYPE=None")
    # 1 means equal results, and 0 means that both calls fail.
    assert with_pytorch(script, "check", tmp_path).out.splitlines() == [
        *("types 1", "chosen 1", "halves 1 0 1", "small 1", "too_large 1 0 0", "views 1 0"),
        *("repeated 1 0", "long_sum 1", "extremes 1 1", "rest 1 1", "mistakes 1 0 0 0"),
    ]
