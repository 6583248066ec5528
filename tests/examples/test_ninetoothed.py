"""Tests kernels that the real NineToothed generates while their file is imported."""

import re
import sys

import pytest
from support.running import PACKAGES, build, run

pytestmark = pytest.mark.third_party

PROJECT = PACKAGES / "ninetoothed"
WANTED = ["ninetoothed==0.26.0", "sympy==1.14.0", "mpmath==1.3.0"]
STEP = "infini-build/launchers/kernels/tuned.cc"


@pytest.fixture
def env(once, tmp_path):
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", *WANTED]
    packages = once("ninetoothed", lambda directory: run(*pip, "--target", directory))
    # NineToothed writes what it generates into the home directory.
    return {"PYTHONPATH": packages, "HOME": tmp_path, "CUDA_VISIBLE_DEVICES": ""}


def test_a_handle_is_launched_as_ninetoothed_would_and_needs_only_triton(env, device, tmp_path):
    options = ["--device", device]
    if device == "nvidia":
        query = ["--query-gpu=compute_cap", "--format=csv,noheader"]
        options += ["--arch", run("nvidia-smi", *query).out.split()[0]]
    said = build(PROJECT, tmp_path / "build", *options, env=env).text
    assert re.search(r"fixed: variant 1 of 1, .*num_warps=2", said)
    assert "tuned: variant 2 of 2" in said

    for generated in (tmp_path / ".ninetoothed").glob("*.py"):
        generated.unlink()
    running = {"INFINI_JIT_LOG": 1, "INFINI_JIT_AUTOTUNE": 1}
    result = run(tmp_path / "build/check", "centre", env=running)
    assert result.out == "-1580 -7741\n" * 2
    assert "choose the fastest config" in result.err
    # A row's length is a multiple of 16, and no embedded variant has that hint.
    assert any(event.startswith("load compiled") for event in result.events)


@pytest.mark.usefixtures("cuda_toolkit")
def test_it_builds_for_nvidia_with_no_card(env, tmp_path):
    build(PROJECT, tmp_path / "build", "--arch", "sm_90", step="configure", env=env)
    assert "variant 2 of 2" in run("ninja", "-C", tmp_path / "build", STEP, env=env).out


def test_it_builds_for_a_dcu_once_card_gives_the_registers(env, dtk, gfx906, tmp_path):
    options = ["--arch", gfx906, f"-DDTK_ROOT={dtk}"]
    ninja = ["ninja", "-C", tmp_path / "build", STEP]
    build(PROJECT, tmp_path / "build", *options, step="configure", env=env)
    assert "as in: CARD registers=" in run(*ninja, env=env, status=1).out
    build(PROJECT, tmp_path / "build", "-DFACTS=registers=65536", step="configure", env=env)
    assert "variant 2 of 2" in run(*ninja, env=env).out
