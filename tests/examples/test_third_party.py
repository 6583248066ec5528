"""Kernels that others wrote, run unchanged from their installed packages."""

import sys

import pytest
from support.running import JIT_PYTHON, PACKAGES, build, run

pytestmark = pytest.mark.third_party

WANTED = ["liger-kernel==0.8.7", "flag-gems==5.0.2", "sqlalchemy==2.0.48", "pyyaml", "packaging"]


@pytest.fixture
def check(once, tmp_path):
    if run(JIT_PYTHON, "-c", "import sys; sys.stderr = None; import torch", status=None).status:
        pytest.skip("both libraries import PyTorch: set INFINI_JIT_PYTHON to a Python that has it")
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", *WANTED]
    packages = once("third-party", lambda directory: run(*pip, "--target", directory))
    env = {"PYTHONPATH": packages, "HOME": tmp_path}

    def build_and_run(library, device, status=0):
        options = ["--device", device, f"-DLIBRARY={library}"]
        built = build(PACKAGES / "third_party", tmp_path, *options, env=env, status=status)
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


def test_flag_gems_cannot_be_imported_with_no_card(check, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    text = check("flag_gems", "cpu", status=1).text
    assert "flag_gems/" in text
    assert "ENVIRONMENT" in text
