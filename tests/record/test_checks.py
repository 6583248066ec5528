"""The checks that `record --check` writes pass for a right kernel, and fail for a wrong one."""

import re
import sys

import pytest
from support.running import TESTS, build, infini_build, run, write_files

pytestmark = pytest.mark.slow

ENV = {"INFINI_JIT_PYTHON": sys.executable, "PYTHONDONTWRITEBYTECODE": 1}
RECORDING = ENV | {"PYTHONPATH": TESTS / "stand_in", "CUDA_VISIBLE_DEVICES": ""}
OPS = """
import triton
import triton.language as tl

@triton.jit(do_not_specialize=["fault", "place"])
def scores(a, b, bias, out, fault, place, DOT: tl.constexpr):
    i = tl.arange(0, 32)[:, None] * 32 + tl.arange(0, 32)[None, :]
    x, y = tl.load(a + i), tl.load(b + i)
    {product}
    value = {value}
    tl.store(out + i, value + tl.load(bias + i))

@triton.jit
def fill(x, n):
    i = tl.arange(0, 32)
    tl.store(x + i, tl.where(i < n, tl.load(x + i) + {shift}, -1e9))

def clear(arguments):
    {hook}

@triton.autotune([triton.Config({{"BLOCK": n}}, pre_hook=clear) for n in {blocks}], key=[])
@triton.jit
def count(out, BLOCK: tl.constexpr):
    tl.atomic_add(out, BLOCK)
"""
RIGHT = {
    "product": "p = tl.dot(x, y) if DOT == 1 else tl.sum(x[:, :, None] * y[None, :, :], 1) if DOT "
    "else tl.sum(x[:, None, :] * tl.trans(y)[None, :, :], 2)",
    "value": "p",
    "shift": 0,
    "hook": "arguments['out'].zero_()",
    "blocks": (64, 128),
}
# It rounds the inputs of tl.dot as a GPU's TF32 does, and adds in another order.
ALSO_RIGHT = RIGHT | {
    "product": "h = x.to(tl.float16); p = tl.dot(h, y.to(h.dtype)) if DOT else "
    "tl.sum(x[:, :, None].to(tl.float64) * y[None, :, :], 1).to(tl.float32)",
    "blocks": (16, 32),
}
WRONG = RIGHT | {
    "value": "tl.where(fault == 0, p + (i == place) * 0.3 * p, tl.where(fault == 1, "
    "tl.where(i == place, -p, p), p * 1.1))",
    "shift": 0.5,
    "hook": "pass",
}
PROGRAM = """
import numpy as np, ops
from host_tensors import from_numpy

random = np.random.default_rng(5)
row, column = np.indices((32, 32))

def call(surroundings, fault, dtype, dot):
    a, b = random.normal(size=(2, 32, 32))
    rare = random.random((32, 32)) < 0.05
    bias = {
        "plain": 0 * row,
        "causal": -1e9 * (column > row),
        "mostly masked": -1e4 * (random.random((32, 32)) < 0.85),
        "sloped": -1e9 * np.maximum(column - 3, 0) * (row + 1),
        "infinite": np.where(column > row, -np.inf, 0),
        "huge": rare * random.normal(size=(32, 32)) * 10.0 ** random.integers(3, 30, (32, 32)),
        "scaled rows": 0 * row,
    }[surroundings]
    if surroundings == "scaled rows":
        a = a * 10.0 ** random.integers(-2, 3, (32, 1))
    # The wrong element is of a usual size, in its own row.
    product = np.abs(a @ b)
    usual = (bias == 0) & (product > np.median(product, axis=1, keepdims=True))
    place = random.choice(np.flatnonzero(usual & (product > 1)))
    tensors = (a.astype(dtype), b.astype(dtype), bias.astype("f4"), np.zeros((32, 32), "f4"))
    return *map(from_numpy, tensors), fault, int(place), dot

def blocks(BLOCK, **_):
    return (max(64 // BLOCK, 1),)

ops.count[lambda meta: blocks(**meta)](from_numpy(np.full(1, 7, "i4")))
for start in (random.normal(size=32), np.zeros(32)):
    ops.fill[(1,)](from_numpy(start.astype("f4")), 16 if start.any() else 5)
"""
SURROUNDINGS = ["plain", "causal", "mostly masked", "sloped", "infinite", "huge", "scaled rows"]
CALLS = [
    (surroundings, fault, "f4", dot)
    for surroundings in SURROUNDINGS
    for fault in range(3)
    # With 2, Triton itself turns a sum of products into a dot.
    for dot in range(2 + (surroundings == "plain"))
]


def test_right_kernels_pass_and_wrong_kernels_fail(device, tmp_path):
    launches = "".join(f"ops.scores[(1,)](*call{call})\n" for call in CALLS)
    write_files(tmp_path, {"main.py": PROGRAM + launches, "ops.py": OPS.format(**RIGHT)})
    infini_build("record", "-o", "out", "--check", "main.py", env=RECORDING, cwd=tmp_path)

    def outcomes(kernels):
        write_files(tmp_path, {"ops.py": OPS.format(**kernels)})
        build(tmp_path / "out", tmp_path / "build", "--device", device, env=ENV)
        out = run("ctest", "--test-dir", tmp_path / "build", status=None).out
        return dict(re.findall(r"Test +#\d+: (\S+) \.+\W+(\w+)", out))

    def expected(of_scores, of_count):
        names = [*(f"scores.{n + 1}" for n in range(len(CALLS))), "fill.1", "fill.2"]
        return dict.fromkeys(names, of_scores) | {"count.1": of_count}

    # With other configs, Python's grid is not known.
    assert outcomes(ALSO_RIGHT) == expected("Passed", "Skipped")
    assert outcomes(WRONG) == expected("Failed", "Failed")
    if device != "cpu":
        assert outcomes(RIGHT) == expected("Passed", "Passed")
