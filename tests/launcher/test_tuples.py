"""std::tuple, std::pair and std::array reach a kernel as Python's tuples do."""

import json

import pytest
from support.running import PACKAGES, build, run, says

pytestmark = pytest.mark.slow


@pytest.fixture
def tuples(takes, release):
    if release < (3, 3):
        pytest.skip("tuples need Triton 3.3 or later")
    return takes


def test_an_older_triton_is_named_as_the_cause(takes, release):
    refused = "needs Triton 3.3" in takes("gather", 8, 1).out
    assert refused == (release < (3, 3))


def test_each_item_is_specialised(tuples):
    result = tuples("gather", 16, 1, 32, 1, 1, 5)
    assert result.out.splitlines() == ["0 1 16 17", "0 1 32 33", "0 5 1 6"]
    assert [event for event in result.events if event.startswith("compile")] == [
        "compile [*fp32:16, *fp32:16, (i32:16, i32:1)]",
        "compile [*fp32:16, *fp32:16, (i32:1, i32)]",
    ]


def test_items_may_be_tuples_pointers_none_and_constants(tuples):
    result = tuples("mixed")
    assert result.out.splitlines() == ["11.5 0", "4.5 4.5"]
    assert "((*fp32:16, fp32), None, constexpr(4), i32:1)" in result.err


def test_a_faulty_tuple_is_explained(tuples):
    unset, long = tuples("faulty").out.splitlines()
    assert says(unset, "'parts'", "not set")
    assert "256 items in tuples at most" in long


def test_a_constant_may_be_a_tuple(tuples):
    # First, 4 program instances add 8 items of 1.5 each. Then 5 program instances add 4 items of 1,
    # twice.
    assert tuples("shaped").out == "48 40\n"


def test_heuristics_configs_and_tuning_keys_take_tuples(tuples):
    result = tuples("keyed", autotune=1)
    assert result.out.split() == ["311", "511", "311"]
    chosen = [event.partition("]")[0] for event in result.events if "choose" in event]
    assert chosen == [f"tune [sizes=({first}, 7,), out=*i32" for first in (3, 5)]


def test_a_recording_brings_tuples_and_the_cards_facts(tuples, device, tmp_path):
    path = tmp_path / "calls.jsonl"
    tuples("gather", 16, 1, record=path)
    share = tuples("spread", record=path).out
    assert json.loads(path.read_text().splitlines()[0])["arguments"]["strides"] == "(i32:16, i32:1)"
    options = ["--device", device, f"-DMORE=NO_JIT;RECORDING;{path}"]
    build(PACKAGES / "takes", tmp_path / "build", *options)
    # NO_JIT adds a variant with no hints, in which the 1 is an ordinary parameter.
    assert run(tmp_path / "build/scenarios", "gather", 16, 1, 1, 5).out == "0 1 16 17\n0 5 1 6\n"
    assert run(tmp_path / "build/scenarios", "spread").out == share
