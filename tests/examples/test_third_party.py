"""Kernels that others wrote, run unchanged from their installed packages."""

import re
import sys

import pytest
from support.running import CHECKOUT, JIT_PYTHON, PACKAGES, build, run

pytestmark = pytest.mark.third_party

WANTED = ["liger-kernel==0.8.7", "flag-gems==5.0.2", "sqlalchemy==2.0.48", "pyyaml", "packaging"]
HIDDEN = {"CUDA_VISIBLE_DEVICES": ""}


@pytest.fixture
def check(once, tmp_path):
    if run(JIT_PYTHON, "-c", "import sys; sys.stderr = None; import torch", status=None).status:
        pytest.skip("both libraries import PyTorch: set INFINI_JIT_PYTHON to a Python that has it")
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", *WANTED]
    packages = once("third-party", lambda directory: run(*pip, "--target", directory))
    env = {"PYTHONPATH": packages, "HOME": tmp_path}

    def build_and_run(library, device, *more, build_env=None, status=0):
        options = ["--device", device, f"-DLIBRARY={library}", *more]
        building = env | (build_env or {})
        built = build(PACKAGES / "third_party", tmp_path, *options, env=building, status=status)
        return built if status else run(tmp_path / "check", env=env)

    return build_and_run


def verdicts(result):
    return [line.split()[-1] for line in result.out.splitlines()]


def test_liger_kernel(check, device):
    result = check("liger_kernel", device)
    assert verdicts(result) == ["ok"] * 9, result.text


@pytest.mark.gpu
def test_flag_gems(check):
    result = check("flag_gems", "nvidia")
    assert verdicts(result) == ["ok"] * 7, result.text


def test_flag_gems_builds_with_no_card_as_the_manual_says(check, device):
    manual = (CHECKOUT / "docs/platforms.md").read_text()
    (option,) = re.findall(r"`(ENVIRONMENT GEMS_VENDOR=[^`]+)`", manual)
    options = ["-DLAUNCHER_OPTIONS=" + ";".join(option.split())]
    if device == "nvidia":
        query = ["--query-gpu=compute_cap", "--format=csv,noheader"]
        options += ["--arch", run("nvidia-smi", *query).out.split()[0]]
    result = check("flag_gems", device, *options, build_env=HIDDEN)
    assert verdicts(result) == ["ok"] * 7, result.text


def test_the_line_of_flag_gems_that_asks_for_a_card_is_named(check):
    text = check("flag_gems", "cpu", build_env=HIDDEN | {"GEMS_VENDOR": "nvidia"}, status=1).text
    assert "flag_gems/utils/libentry.py:162: " in text
    assert "ENVIRONMENT" in text
