"""Tests INFINI_JIT_RECORD, and a NO_JIT build from the recording that it wrote."""

import json
import platform
import re

import pytest
from support.running import PACKAGES, build, run, says, write_project

pytestmark = pytest.mark.slow

CALLS = [("total", 100, "+3000"), ("bump", 100, 128), ("count", 1000), ("pruned", 50)]


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.fixture(scope="module")
def frozen(once, package, device):
    """A NO_JIT build from a recording.

    Only `pruned` is autotuned and has a winner, which is recorded on `device`. The other calls are
    recorded on the CPU.
    """

    def make(directory):
        recording = directory / "kernels.jsonl"
        env = {"INFINI_JIT_RECORD": recording, "INFINI_JIT_AUTOTUNE": "0"}
        for call in [*CALLS[:3], ("spin", 5)]:
            run(package("decorated", "cpu") / "scenarios", *call, env=env)
        run(
            package("decorated", device) / "scenarios",
            *CALLS[3],
            env=env | {"INFINI_JIT_AUTOTUNE": 1},
        )
        freeze = [f"-D{name}=RECORDING;{recording};NO_JIT" for name in ("FREEZE", "FREEZE_PRUNED")]
        build(PACKAGES / "decorated", directory, "--device", device, *freeze)

    directory = once(f"frozen-{device}", make)

    def without_python(*words, **variables):
        env = {"INFINI_JIT_PYTHON": "/nowhere", "INFINI_JIT_LOG": "1"} | variables
        return run(directory / "scenarios", *words, clean=True, env=env)

    return without_python


def test_each_call_is_one_line_however_often_it_is_made(decorated, tmp_path):
    for _ in range(2):
        decorated("total", 100, 101, 100, "+100", record=tmp_path / "calls.jsonl")
    calls = lines(tmp_path / "calls.jsonl")
    assert [(call["version"], call["kernel"]) for call in calls] == [(1, "kernels::total")] * 2


def test_a_winner_is_recorded_with_its_card(decorated, cold, tmp_path):
    decorated("spin", 5, autotune=1, cache_dir=cold, record=tmp_path / "calls.jsonl")
    (winner,) = (line for line in lines(tmp_path / "calls.jsonl") if "config" in line)
    assert {"architecture", "card", "key"} < set(winner)
    assert winner["config"]["turns"] == "2"


def test_a_recording_that_cannot_be_written_is_an_error(decorated, tmp_path):
    out = decorated("total", 100, record=tmp_path).out
    assert out.startswith("error")
    assert "INFINI_JIT_RECORD" in out


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call[0])
def test_the_frozen_program_gives_the_same_results(call, frozen, decorated):
    result = frozen(*call)
    assert "error" not in result.out
    assert result.out == decorated(*call).out


def test_the_frozen_program_tunes(frozen):
    result = frozen("spin", 5, INFINI_JIT_AUTOTUNE=1)
    assert result.out == "1\n"
    assert result.err.count(": time [") == 3


def test_a_recorded_winner_is_not_timed_again(frozen):
    result = frozen("pruned", 50, INFINI_JIT_AUTOTUNE=1)
    assert "choose the recorded config [BLOCK=64" in result.err
    assert ": time [" not in result.err


def test_a_pruned_key_with_no_winner_is_refused(frozen):
    assert "NO_JIT" in frozen("pruned", 100, INFINI_JIT_AUTOTUNE=1).out


def test_a_call_that_was_not_recorded_is_refused(frozen):
    out = frozen("total", 5).out
    assert "NO_JIT" in out
    assert "BLOCK=8" in out


def test_a_recorded_argument_can_move_into_constants_or_options(tmp_path):
    kernel = """
        import triton
        import triton.language as tl

        @triton.autotune([triton.Config({"N": n}) for n in (1, 2)], key=["SCALE"])
        @triton.jit
        def put(out, SCALE: tl.constexpr, KIND: tl.constexpr, N: tl.constexpr):
            tl.store(out, SCALE * N)
    """
    lines = [
        {"arguments": {"out": "*fp32", "SCALE": scale, "KIND": "(fp16, 2,)", "debug": "False"}}
        for scale in ("0.5", "3")
    ]
    config = {"N": "2", "num_warps": "4", "num_ctas": "1", "num_stages": "3"}
    place = {"architecture": platform.machine(), "card": "any"}
    lines += [place | {"key": {"SCALE": "0.5", "out": "*fp32"}, "config": config}]
    text = "\n".join(json.dumps({"version": 1, "kernel": "k::put"} | line) for line in lines)
    cmake = """
        infini_add_jit_launcher(k SOURCE put.py KERNEL put RECORDING calls.jsonl NO_JIT
          CONSTANTS SCALE=${SCALE} "KIND=(tl.float16, 2)" OPTIONS debug=False)
    """
    write_project(tmp_path, cmake, {"put.py": kernel, "calls.jsonl": text})
    report = build(tmp_path, tmp_path / "build", "--device", "cpu", "-DSCALE=5e-1").err
    assert says(report, "calls.jsonl:2: warning", "SCALE=3")
    assert re.findall(r"variant 1 of (\d).*\[(.*?), num_warps", report) == [("1", "*fp32, N=2")]
    refusal = build(tmp_path, tmp_path / "build", "-DSCALE=4", status=1).text
    assert says(refusal, "No recorded call of k::put", "CONSTANTS")
