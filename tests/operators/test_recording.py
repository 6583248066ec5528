"""`record --function` writes the call of infini_add_operator, and tests for the operator."""

import re

import pytest
from support.running import PACKAGES, build, infini_build, says, write_files

pytestmark = pytest.mark.third_party

MODULE = """
import torch, triton, triton.language as tl

@triton.jit
def add(x, n, by):
    i = tl.arange(0, 64)
    tl.store(x + i, tl.load(x + i, i < n) + by, i < n)

class Step(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, count, bias, by, mode, unused=3):
        out = x.contiguous() * 2
        add[(1,)](out, out.numel(), by)
        count += 1
        return "text", out if mode == "plain" else -out, None if bias is None else bias + x.sum(0)
"""
SCRIPT = """
import sys, torch
from steps import Step

def ones(*shape):
    return torch.arange(1.0, 1 + torch.Size(shape).numel(), device=sys.argv[1]).view(shape)

Step.apply(ones(3, 4), ones(1), None, 0.5, "plain")
Step.apply(ones(5, 2).T.half(), ones(1), ones(5), 1.5, "plain")
Step.apply(ones(3, 6), ones(1), ones(6), 1.5, "plain")
Step.apply(ones(3), ones(1), None, 2, "minus")
Step.apply(ones(3), ones(1), None, 2, object())
"""


@pytest.fixture
def record(device, tmp_path):
    def run(function, script, env, status=0):
        words = ["-o", tmp_path / "out", "--check", "--function", function, "--", script]
        hidden = {"CUDA_VISIBLE_DEVICES": ""} if device == "cpu" else {}
        place = "cpu" if hidden else "cuda"
        return infini_build("record", *words, place, env=env | hidden, status=status).err

    return run


@pytest.fixture
def cycle(device, tmp_path):
    options = [tmp_path / "out", tmp_path / "build", "--device", device]
    return lambda **more: build(*options, step="cycle", **more).out


def test_the_calls_give_the_arguments_and_an_edit_fails_the_checks(record, cycle, tmp_path):
    write_files(tmp_path, {"steps.py": MODULE, "script.py": SCRIPT})
    report = record("steps:Step.apply", tmp_path / "script.py", {})
    assert says(report, "script.py:12", "mode is a object", "2 operator(s) and 4 check(s)")
    first, second = (tmp_path / "out/kernels.cmake").read_text().split("infini_add_operator")[1:]
    assert re.findall(r'"(\w+: .*)"', first) == [
        "x: fp32|fp16[N1, N2] strided",
        "count: fp32[1]",
        "bias: fp32[N2] optional",
        "by: float",
    ]
    assert says(first, "CONSTANTS \"mode='plain'\"\n", 'RESULTS "_" "result_1" "result_2"')
    assert says(second, '"x: fp32[3]"', '"bias=None"', '"by=2"', '"result_1" "_"')
    assert "100% tests passed" in cycle()
    write_files(tmp_path, {"steps.py": MODULE.replace("+= 1", "+= 2").replace("-out", "out")})
    assert says(cycle(status=1), "count[0] is 3, and Python's is 2", "result_1[0] is 4")


def test_a_wrong_name_gets_the_modules_functions(record, tmp_path):
    write_files(tmp_path, {"steps.py": MODULE + "def step(): ...", "script.py": SCRIPT})
    report = record("steps:stop", tmp_path / "script.py", {}, status=1)
    assert says(report, "no function named stop", "step", "Nothing was written")


def test_a_script_that_calls_gdn_becomes_a_passing_test(record, cycle, libraries):
    function = "fla.ops.gated_delta_rule:chunk_gated_delta_rule"
    report = record(function, PACKAGES / "recorded/calling_gdn.py", libraries)
    assert "1 operator(s) and 2 check(s)" in report
    assert "100% tests passed" in cycle(env=libraries)
