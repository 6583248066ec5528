"""Tests kernels for a DCU, with the stand-in for Hygon's Triton and with upstream Triton."""

import json
import shutil

import pytest
from support.running import says, write_files
from support.seeing import CALL, HEAD, seen, showing
from support.stand_in import vendor_triton

pytestmark = pytest.mark.slow

KERNELS = """
import triton
import triton.language as tl
from triton.utils.hcutuner import hcutune

@triton.jit
def put(out):
    tl.store(out, 1)

@triton.jit
def pair(out, numbers):
    tl.store(out, numbers[0] + numbers[1])

@triton.jit
def product(out):
    cells = out + tl.arange(0, 16)[:, None] * 16 + tl.arange(0, 16)[None, :]
    tl.store(cells, tl.dot(tl.load(cells), tl.load(cells)))

OLD = triton.Config({"reorder_instr": 0}, num_warps=1, num_ldmatrixes=1, enable_mmacfuse=2)
NEW = triton.Config({"sched_latency": "mmac5-ds6", "wasp_enabled": False}, num_warps=2)
tuned = hcutune([OLD, NEW], key=[], perf_debug=True)(put)
tuned_product = triton.autotune([OLD, NEW], key=[], perf_debug=False)(product)
"""
FILES = {"kernels.py": KERNELS}
PUT = 'SOURCE kernels.py KERNEL put SIGNATURES "*i32"'
TUNED = 'SOURCE kernels.py KERNEL tuned SIGNATURES "*i32"'
PRODUCT = 'SOURCE kernels.py KERNEL tuned_product SIGNATURES "*fp16"'
OPTIONS = (
    "OPTIONS sched_latency=mmac5-ds10 optimize_epilogue=False instruction_sched_variant=attention "
    "num_ldmatrixes=1 enable_mmacfuse=1 reorder_instr=0 mmac_warps_m=2 wdra_enabled=False"
)


@pytest.fixture
def with_fork(generate, dtk, gfx906, tmp_path):
    def configure(calls, architecture="gfx936", files=FILES, env=None, root=dtk, **settings):
        python = vendor_triton(tmp_path / "fork", **settings)
        options = ["--arch", architecture, f"-DDTK_ROOT={root}", f"-DINFINI_JIT_PYTHON={python}"]
        return generate(calls, files, *options, env=env)

    return configure


@pytest.fixture
def compiles(tmp_path):
    """Return a function that lists the options with which the hcu back end compiled a kernel."""

    def of(kernel):
        lines = (tmp_path / "fork/compiles.log").read_text().splitlines()
        return [entry for entry in map(json.loads, lines) if entry["kernel"] == kernel]

    return of


def test_options_reach_hygons_back_end_and_not_amds(with_fork, compiles):
    step = with_fork({"k": f"{PUT} {OPTIONS} future_option=3"}, "gfx906,gfx936")
    said = step("k")
    (options,) = compiles("put")
    assert options["sched_latency"] == "mmac5-ds10"
    assert options["optimize_epilogue"] is False
    assert options["schedule_hint"] == "attention"
    assert options["future_option"] == 3
    assert "skipped mmac_warps_m, wdra_enabled for gfx936, since triton 3.6.0+das has no" in said
    assert "reorder_instr, sched_latency, wdra_enabled for gfx906" in said


def test_only_hygons_driver_is_active(with_fork):
    text = "VALUE = [n for n, b in triton.backends.backends.items() if b.driver.is_active()]"
    step = with_fork({"k": f"SOURCE k.py {CALL}"}, files={"k.py": showing(text)})
    assert seen(step("k")) == "['hcu']"


@pytest.mark.parametrize("target", [["--device", "cpu"], ["--arch", "sm_90"]], ids=["cpu", "sm_90"])
def test_the_same_project_builds_with_upstreams_triton(generate, request, target):
    if "sm_90" in target:
        request.getfixturevalue("cuda_toolkit")
    step = generate({"plain": f"{PUT} {OPTIONS}", "tuned": TUNED}, FILES, *target)
    assert "skipped" not in step("plain")
    said = step("tuned")
    assert "num_ldmatrixes=1, enable_mmacfuse=2" in said
    assert "sched_latency='mmac5-ds6'" in said


def test_hygons_label_for_the_card_needs_no_card(generate):
    text = "from triton.utils.hcutuner import get_gpu_label\nVALUE = get_gpu_label()"
    step = generate({"k": f"SOURCE k.py {CALL} CARD processors=80"}, {"k.py": showing(text)})
    assert seen(step("k")).endswith("_cu80'")


def test_a_wrong_option_is_an_error_on_a_laptop_too(generate):
    calls = {"name": f"{PUT} OPTIONS sched_latence=x", "value": f"{PUT} OPTIONS wasp_enabled=OFF"}
    step = generate(calls, FILES)
    assert "Did you mean sched_latency?" in step("name", status=1)
    assert "wasp_enabled=OFF. That option takes True or False" in step("value", status=1)


def test_hygons_tuner_and_its_variables_need_no_card(with_fork, compiles):
    env = {"TRITON_FAST_JIT": "1", "TRITON_HCUTUNE": "1"}
    with_fork({"k": TUNED}, env=env, hcutuner=True)("k")
    assert {options["sched_latency"] for options in compiles("put")} == {"none", "mmac5-ds6"}


def test_a_variable_that_changes_the_code_compiles_it_again(with_fork, compiles, monkeypatch):
    step = with_fork({"k": PUT})
    for name in ("UNRELATED", "PMD_PATH", "HCUGCN_USE_BUFFER_OPS"):
        monkeypatch.setenv(name, "1")
        step("k")
    assert len(compiles("put")) == 3


def test_a_fork_is_judged_by_what_it_has_and_not_by_its_version(with_fork, compiles):
    call = 'SOURCE kernels.py KERNEL pair SIGNATURES "*i32, (i32, i32)"'
    with_fork({"k": call}, "gfx926", version="3.0.0")("k")
    assert len(compiles("pair")) == 1


def test_a_triton_that_lacks_what_we_use_is_refused(generate):
    step = generate({"k": PUT}, FILES, installed={"triton/__init__.py": "__version__ = '3.0.0'"})
    assert says(step("k", status=1), "too old", "GPUTarget")


def test_flagtrees_hint_manager_needs_no_pytorch(with_fork, compiles, tmp_path):
    hidden = write_files(tmp_path / "hidden", {"torch.py": "raise ImportError('no PyTorch')"})
    files = {"kernels.py": f"{HEAD}@triton.jit\ndef put(out):\n    tl.store(out, 1)\n"}
    with_fork({"k": PUT}, files=files, env={"PYTHONPATH": hidden}, flagtree=True)("k")
    assert len(compiles("put")) == 1


def test_a_config_that_clang_rejects_is_left_out(with_fork, compiles):
    said = with_fork({"k": TUNED}, rejects=[1])("k")
    assert "left out, since" in said
    assert "HSACOError: clang ran out of registers" in said
    assert [options["num_warps"] for options in compiles("put")] == [2]


def test_the_build_stops_if_clang_rejects_every_config(with_fork):
    said = with_fork({"k": TUNED}, rejects=[1, 2])("k", status=1)
    assert "rejected all 2 variants" in said


def test_the_k100_is_sent_to_an_older_triton(with_fork):
    said = with_fork({"k": PUT}, "gfx926")("k", status=1)
    assert "cannot compile any kernel for gfx926" in said
    assert says(said, "K100", "older build")
    assert "aillvm" not in said


def test_a_fork_with_a_plain_version_is_not_taken_for_upstreams(with_fork, tmp_path):
    step = with_fork({"k": PUT}, rejects=[4])
    (tmp_path / "fork/triton-3.6.0+das.dist-info").rename(tmp_path / "fork/triton-3.6.0.dist-info")
    said = step("k", status=1)
    assert "triton 3.6.0, in" in said
    assert "upstream" not in said


def test_a_missing_aillvm_is_named_when_only_a_dot_fails(with_fork, dtk, tmp_path):
    root = shutil.copytree(dtk, tmp_path / "dtk-26.04", symlinks=True)
    step = with_fork({"dot": PRODUCT}, root=root, mmac=True)
    said = step("dot", status=1)
    assert "cannot compile any tl.dot for gfx936" in said
    assert f"{root} has no aillvm.\n  Install AICC there" in said
    assert "left out" not in said

    write_files(root, {"aillvm/bin/clang-18": ""})
    step.configure_again()
    assert "variant 2 of 2" in step("dot")
