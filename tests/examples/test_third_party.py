"""Runs third-party kernels, unchanged, from their installed packages."""

import re
import sys

import pytest
from support.running import CHECKOUT, JIT_PYTHON, PACKAGES, build, run

pytestmark = pytest.mark.third_party

WANTED = ["liger-kernel==0.8.7", "flag-gems==5.0.2", "sqlalchemy==2.0.48", "pyyaml", "packaging"]
HIDDEN = {"CUDA_VISIBLE_DEVICES": ""}


@pytest.fixture
def packages(once):
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", *WANTED]
    return once("third-party", lambda directory: run(*pip, "--target", directory))


@pytest.fixture
def check(packages, tmp_path):
    env = {"PYTHONPATH": packages, "HOME": tmp_path}

    def build_and_run(library, device, *more, build_env=None):
        options = ["--device", device, f"-DLIBRARY={library}", *more]
        building = env | (build_env or {})
        build(PACKAGES / "third_party", tmp_path, *options, env=building)
        return run(tmp_path / "check", env=env)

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


def test_flag_gems_takes_its_vendor_from_the_environment(check, device):
    options = ["-DLAUNCHER_OPTIONS=ENVIRONMENT;GEMS_VENDOR=nvidia;FLAGGEMS_DB_URL=sqlite://"]
    if device == "nvidia":
        query = ["--query-gpu=compute_cap", "--format=csv,noheader"]
        options += ["--arch", run("nvidia-smi", *query).out.split()[0]]
    result = check("flag_gems", device, *options, build_env=HIDDEN)
    assert verdicts(result) == ["ok"] * 7, result.text


@pytest.mark.usefixtures("cuda_toolkit", "gfx906")
def test_the_census_finds_launchers_with_no_card(packages, tmp_path):
    census = [sys.executable, CHECKOUT / "benchmarks/census.py", "--python", JIT_PYTHON]
    census += ["--package", "liger_kernel", "--package", "flag_gems", "--sample", 1]
    census += ["--results", tmp_path / "results.jsonl"]
    env = HIDDEN | {"PYTHONPATH": packages}
    table = run(*census, env=env).out
    assert len(re.findall(r"\| 1 \| 1 (full|lean) \| 1 \|", table)) == 4, table
