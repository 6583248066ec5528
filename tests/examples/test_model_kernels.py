"""Tests the model kernels. Each program compares its results with its own reference."""

import pytest
from support.running import EXAMPLES, build, run
from support.stand_in import recorded

from infini_build.project.inspection import inspect

pytestmark = pytest.mark.slow

SOURCE = EXAMPLES / "model_kernels"
COMPARISONS = {"conv2d": 2, "gdn": 7, "moe": 6, "attention": 3}
KERNELS = {
    "conv2d": {"conv2d"},
    "gdn": {"recurrent", "solve_chunks", "scan_chunks"},
    "moe": {"clear", "route", "align", "grouped_matmul", "combine"},
    "attention": {"attention"},
}


def verdicts(result):
    return [line.rpartition(", ")[2] for line in result.out.splitlines()]


def assert_right(name, result):
    assert verdicts(result) == ["ok"] * COMPARISONS[name], result.text


@pytest.fixture(scope="module")
def built(once):
    return lambda device: once(
        f"model-kernels-{device}", lambda directory: build(SOURCE, directory, "--device", device)
    )


@pytest.fixture(scope="module")
def recording(once, built):
    """A recording of the four programs' launches, made on the CPU."""

    def record(directory):
        for name in COMPARISONS:
            run(built("cpu") / name, env={"INFINI_JIT_RECORD": directory / "kernels.jsonl"})

    return once("model-kernels-recording", record) / "kernels.jsonl"


@pytest.mark.parametrize("name", COMPARISONS)
def test_it_matches_its_reference(name, device, built):
    assert_right(name, run(built(device) / name))


@pytest.mark.parametrize("name", ["gdn", "moe"])
def test_it_matches_its_reference_as_a_batch(name, device, built):
    result = run(built(device) / name, "--batch", env={"INFINI_JIT_LOG": 1})
    assert_right(name, result)
    assert ("graphs 1, nodes 6" in result.err) == ((name, device) == ("moe", "nvidia"))


@pytest.mark.parametrize("name", COMPARISONS)
@pytest.mark.repeat
def test_tuning_leaves_no_trace_in_the_results(name, built, tmp_path):
    env = {"INFINI_JIT_AUTOTUNE": "1", "INFINI_JIT_CACHE_DIR": tmp_path}
    assert_right(name, run(built("cpu") / name, env=env))


@pytest.mark.repeat
def test_a_recording_from_the_cpu_runs_with_no_python(device, recording, tmp_path):
    build(SOURCE, tmp_path, "--device", device, f"-DEXAMPLE_RECORDING={recording}")
    env = {"INFINI_JIT_PYTHON": tmp_path / "nowhere", "INFINI_JIT_LOG": "1"}
    for name in COMPARISONS:
        result = run(tmp_path / name, clean=True, env=env)
        assert_right(name, result)
        assert "load embedded" in result.err
        assert "weaker" not in result.err
        assert b"@triton.jit" not in (tmp_path / name).read_bytes()


@pytest.mark.repeat
@pytest.mark.usefixtures("cuda_toolkit")
def test_a_recording_from_the_cpu_compiles_for_nvidia_with_no_card(recording, tmp_path):
    options = ["--arch", "sm_90", f"-DEXAMPLE_RECORDING={recording}"]
    build(SOURCE, tmp_path, *options, env={"CUDA_VISIBLE_DEVICES": ""})
    for name, kernels in KERNELS.items():
        binary = (tmp_path / name).read_bytes()
        assert all(f".nv.info.{kernel}\0".encode() in binary for kernel in kernels)


@pytest.mark.repeat
def test_the_stand_in_dtk_accepts_every_launch(dtk, gfx906, tmp_path):
    build(SOURCE, tmp_path, "--arch", gfx906, env={"DTK_ROOT": dtk})
    for name, kernels in KERNELS.items():
        (tmp_path / "stand-in.log").unlink(missing_ok=True)
        # The stand-in runs no GPU code, so every comparison must fail. A failed launch would end
        # the program before its other comparisons.
        result = run(tmp_path / name, cwd=tmp_path, status=1)
        assert result.err == ""
        assert verdicts(result) == ["WRONG"] * COMPARISONS[name]
        assert recorded(tmp_path, "refusal") == []
        assert {(e["target"], e["wave"]) for e in recorded(tmp_path, "load")} == {(gfx906, 64)}
        assert {launch["kernel"] for launch in recorded(tmp_path, "launch")} == kernels


@pytest.mark.repeat
def test_no_example_spills_registers_on_gfx906(dtk, gfx906, recording, tmp_path):
    options = ["--arch", gfx906, f"-DDTK_ROOT={dtk}"]
    build(SOURCE, tmp_path, *options, f"-DEXAMPLE_RECORDING={recording}")
    build(EXAMPLES / "softmax_matmul", tmp_path / "other", *options, "-DEXAMPLE_JIT=OFF")
    for program in (*KERNELS, "other/softmax_matmul"):
        variants = [each for kernel in inspect(tmp_path / program) for each in kernel.variants]
        assert {each.spilled_bytes for each in variants} == {0}, program
