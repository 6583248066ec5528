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
