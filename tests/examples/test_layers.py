"""Builds whole layers of FLA and vLLM with no card, and runs them after the package is deleted."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from support.running import JIT_PYTHON, PACKAGES, build, run

pytestmark = pytest.mark.third_party

SOURCE = PACKAGES / "layers"
WANTED = {"gdn": ["fla-core==0.6.2", "einops"], "moe": ["vllm==0.35.0"]}


@pytest.fixture
def only_triton(tmp_path):
    """A Python that has the build's Triton, and no other package."""
    run(JIT_PYTHON, "-m", "venv", "--without-pip", tmp_path / "bare")
    triton = Path(run(JIT_PYTHON, "-c", "import triton; print(triton.__path__[0])").out.strip())
    (packages,) = tmp_path.glob("bare/lib/*/site-packages")
    for path in [triton, *triton.parent.glob("triton-*-info")]:
        (packages / path.name).symlink_to(path)
    python = tmp_path / "bare/bin/python"
    find = "import importlib.util as u; print(*map(u.find_spec, ['torch', 'fla', 'vllm']))"
    assert run(python, "-c", find).out == "None None None\n"
    return python


@pytest.mark.parametrize("layer", WANTED)
def test_it_gives_pythons_result(layer, device, only_triton, tmp_path):
    site = tmp_path / "site-packages"
    install = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-compile",
        "--target",
        site,
    ]
    env = {"PYTHONPATH": site, "HOME": tmp_path}
    options = ["--device", device, f"-DLAYER={layer}"]
    if device == "nvidia":
        query = ["--query-gpu=compute_cap", "--format=csv,noheader"]
        options += ["--arch", run("nvidia-smi", *query).out.split()[0]]

    def build_with_no_card(*more):
        build(SOURCE, tmp_path / "build", *options, *more, env=env | {"CUDA_VISIBLE_DEVICES": ""})

    def reference(*more):
        where = "cpu" if device == "cpu" else "cuda"
        script = [JIT_PYTHON, "-B", SOURCE / "reference.py", layer, where]
        return run(*script, *more, env=env, cwd=tmp_path).out

    def launch(**variables):
        variables |= {"INFINI_JIT_LOG": 1, "INFINI_JIT_CACHE_DIR": tmp_path / "cache"}
        (tmp_path / "out").unlink(missing_ok=True)
        result = run(tmp_path / "build/layer", *sizes, env=variables, cwd=tmp_path)
        assert not result.out
        return result.err, (tmp_path / "out").read_bytes()

    run(*install, *WANTED[layer])
    sizes = reference().split()
    build_with_no_card()
    shutil.rmtree(site)
    log, first = launch(INFINI_JIT_PYTHON=only_triton, INFINI_JIT_RECORD=tmp_path / "calls.jsonl")
    assert log.count("load compiled") >= 3

    run(*install, *WANTED[layer])
    distances = json.loads(reference("compare").splitlines()[-1])
    print(layer, device, distances)
    # A bfloat16 has 8 bits of precision. The two tuners may choose different configs, which round
    # differently.
    assert distances["formula"] < 0.02
    assert distances.get("library", 0) <= (0.01 if layer == "gdn" else 0)

    if device != "cpu":
        build_with_no_card(f"-DMORE=NO_JIT;RECORDING;{tmp_path}/calls.jsonl")
        log, again = launch()
        assert (again == first, "compile" in log) == (True, False)
