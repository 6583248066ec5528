"""A launch gives the result of one Python launch, or an error."""

import re

import pytest
from support.running import PACKAGES, build, run, says

pytestmark = pytest.mark.slow

IN_PLACE, SHIFTED = "1 1 1 1 0", "0 1 1 1 1"


def timed_keys(result):
    return sorted({int(key) for key in re.findall(r"tune \[n=(\d+).*: time", result.err)})


def test_timing_leaves_the_result_of_one_launch(faithful, device):
    ways = {
        "same": (IN_PLACE, False),
        "strided": (IN_PLACE, False),
        "shifted": (SHIFTED, device == "cpu"),
        "apart": (IN_PLACE, True),
        "sized": (IN_PLACE, True),
        "sized-shifted": (SHIFTED, True),
        "sized-output": (SHIFTED, True),
        "view": (IN_PLACE, True),
    }
    result = faithful("step", *ways, autotune=1)
    assert result.out.splitlines() == [line for line, _ in ways.values()]
    assert timed_keys(result) == [key for key, (_, timed) in enumerate(ways.values(), 1) if timed]
    (warning,) = re.findall("warning: .*", result.err)
    assert says(warning, "'y'", "size")


@pytest.mark.repeat
def test_a_dcu_times_buffers_of_different_allocations(stand_in_runner, cold):
    result = stand_in_runner("faithful")("step", "shifted", "apart", cache_dir=cold)
    assert timed_keys(result) == [2]


def test_a_pruner_makes_a_config_and_adds_a_hook(faithful):
    assert faithful("fitted", "08", 8, 8, autotune=1).out.split() == ["0", "404", "406"]
    assert faithful("fitted", 12, autotune=1).out == "903\n"
    assert faithful("fitted", 12, autotune=1, python="/nowhere").out == "903\n"
    assert "pruner cannot run" in faithful("fitted", 16, autotune=1, python="/nowhere").out
    error, unchanged = faithful("fitted_with_gaps").out.splitlines()
    assert says(error, "zero 'out'", "not contiguous")
    assert unchanged == "9 9"


def test_a_shipped_winner_runs_only_where_the_pruner_keeps_it(faithful, device, tmp_path):
    path = tmp_path / "calls.jsonl"
    faithful("fitted", 8, autotune=1, record=path)
    more = f"-DMORE=NO_JIT;RECORDING;{path}"
    build(PACKAGES / "faithful", tmp_path / "b", "--device", device, more)
    # The pruner reads n. It does not read `value`, which differs in each call.
    assert run(tmp_path / "b/scenarios", "fitted", 8, 8).out.split() == ["402", "404"]
    out = run(tmp_path / "b/scenarios", "fitted", 12).out
    assert says(out, "error 8", "pruner cannot run")
    assert out.endswith("\n9\n")


def test_a_heuristic_sees_what_it_sees_in_python(faithful):
    assert faithful("seen").out.split() == ["7", "13", "7", "1007"]


def test_a_view_must_be_on_the_launchs_device(faithful):
    *accepted, error = faithful("elsewhere").out.splitlines()
    assert accepted == ["1", "0", "1"]
    assert says(error, "'x'", "TensorView on")


@pytest.mark.triton(3, 3)
def test_objects_keep_their_classes_and_a_grid_cannot_misread_them(faithful):
    lines = faithful("objects").out.splitlines()
    assert lines[:3] + lines[4::2] == ["2", "20", "2", "2", "2"]
    assert all(says(error, "grid callable", "as_double") for error in lines[3::2])


@pytest.mark.triton(3, 3)
def test_named_tuples_and_a_function_in_a_plain_parameter(faithful):
    first, error = faithful("fields").out.split("\n", 1)
    assert first == "684"
    assert "the fields start, steps" in error
