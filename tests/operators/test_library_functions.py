"""Whole functions of FLA, Liger and FlagGems become operators, from their installed packages."""

import pytest
from support.running import PACKAGES, build, infini_build, run, says

pytestmark = pytest.mark.third_party

# The number of calls, and the largest error. bf16 has 8 bits, and a GPU's fp32 products have 11.
OPERATORS = {"gdn": (8, 0.02), "ragged": (7, 0.02), "moe": (4, 0.003), "conv2d": (8, 0.003)}


@pytest.fixture
def build_with_no_card(libraries, tmp_path):
    def make(name, device, *options):
        if device == "nvidia":
            query = ["--query-gpu=compute_cap", "--format=csv,noheader"]
            options = ["--arch", run("nvidia-smi", *query).out.split()[0]]
        options = ["--device", device, f"-DOPERATOR={name}", *options]
        env = libraries | {"CUDA_VISIBLE_DEVICES": ""}
        build(PACKAGES / "libraries", tmp_path, *options, env=env)
        return tmp_path

    return make


@pytest.mark.parametrize("name", OPERATORS)
def test_it_is_right_at_any_length(name, device, libraries, build_with_no_card, with_pytorch):
    library = build_with_no_card(name, device) / "libops.so"
    also = ["library"] * (device != "cpu")
    # The others have many more configs to compile.
    env = libraries | {"INFINI_JIT_AUTOTUNE": int(name == "gdn" and device != "cpu")}
    lines = with_pytorch(PACKAGES / "libraries/checks.py", library, name, *also, **env).out
    print(lines)
    assert len(lines.splitlines()) == OPERATORS[name][0]
    assert max(map(float, lines.split())) < OPERATORS[name][1]


def test_gdn_needs_no_python_in_a_capture_a_batch_or_c(device, build_with_no_card):
    errors = run(build_with_no_card("shipped", device) / "shipped", clean=True).out
    print(errors)
    assert len(errors.splitlines()) == 16
    assert max(map(float, errors.split())) < 0.02


def test_gdn_builds_for_a_dcu(libraries, dtk, gfx906, tmp_path):
    options = ["--arch", gfx906, f"-DDTK_ROOT={dtk}", "-DOPERATOR=shipped"]
    build(PACKAGES / "libraries", tmp_path, *options, env=libraries)
    report = infini_build("inspect", tmp_path / "shipped").out
    assert says(report, "ops::gdn_kernels::chunk_fwd_kernel_o", gfx906)
