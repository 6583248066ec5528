"""Tests kernels with @triton.autotune, launched from C++."""

import re

import pytest
from support.running import says
from support.stand_in import recorded


def timed(result):
    return re.findall(r": time \[(.*?)\]", result.err)


def chosen(result):
    return re.findall(r": choose the (.*?) config", result.err)


@pytest.fixture
def tuning(decorated, cold):
    return lambda *words, **more: decorated(*words, autotune=1, cache_dir=cold, **more)


def test_heuristics_set_constants_options_and_arguments(decorated):
    assert decorated("total", 100, "+100", 128, 2, 3000).out.splitlines() == [
        "4950 99 128 2",
        "5950 99 128 2",
        "8128 127 128 2",
        "1 1 2 2",
        "4498500 2999 4096 8",
    ]


def test_a_heuristic_sees_the_config(decorated):
    assert decorated("bump", 100, 128, 0, autotune=0).out == "6 6 5\n6 6 5\n5 5 5\n"


def test_the_fastest_wins_and_a_second_process_times_nothing(tuning):
    first = tuning("spin", 5, 5)
    assert first.out == "1\n1\n"
    assert len(timed(first)) == 3
    assert "pass over [turns=0, MARK=-1" in first.err
    second = tuning("spin", 5, compile=0)
    assert second.out == "1\n"
    assert (timed(second), chosen(second)) == ([], ["cached"])


def test_each_key_and_each_pointer_type_is_tuned_once(tuning):
    assert chosen(tuning("spin", 5, 6, "d5", 6, 5, "d5")) == ["fastest"] * 3


def test_with_tuning_off_the_first_config_runs(tuning, decorated, cold):
    tuning("spin", 5)
    result = decorated("spin", 5, autotune=0, cache_dir=cold)
    assert (result.out, timed(result)) == ("0\n", [])


def test_a_damaged_result_is_tuned_again(tuning, cold):
    tuning("spin", 5)
    (result,) = cold.rglob("*.tuning")
    result.write_bytes(result.read_bytes().replace(b"turns=2,", b"turns=3,"))
    again = tuning("spin", 5)
    assert (again.out, chosen(again)) == ("1\n", ["fastest"])


def test_restore_value_leaves_one_launchs_effect(tuning):
    result = tuning("bump", 100, 128)
    assert (result.out, len(timed(result))) == ("6 6 5\n6 6 5\n", 4)


def test_reset_to_zero_and_a_key_that_a_heuristic_gives(tuning):
    result = tuning("count", 1000, 10, 900)
    assert (result.out, chosen(result)) == ("1000\n10\n900\n", ["fastest"] * 2)


def test_configs_tune_a_kernel_that_has_no_decorator(tuning):
    first = tuning("bare", 100, 50, 100)
    assert (first.out, chosen(first)) == ("2 200\n2 100\n2 200\n", ["fastest"] * 2)
    assert [name.split(", ")[0] for name in timed(first)] == ["BLOCK=32", "BLOCK=64"] * 2
    second = tuning("bare", 50, compile=0)
    assert (second.out, chosen(second)) == ("2 100\n", ["cached"])


def test_a_buffer_to_restore_is_not_timed_without_its_size(tuning):
    result = tuning("bump_unsized")
    assert (result.out, timed(result)) == ("6\n", [])
    assert says(result.err, "warning", "'dst'", "size")


def test_threads_share_one_tuning(tuning):
    result = tuning("bump_from_threads")
    assert (result.out, len(timed(result))) == ("600\n" * 8, 2)


@pytest.mark.parametrize("before", ["nothing", "prepare"])
def test_an_untuned_key_is_refused_in_a_capture(before, tuning):
    out = tuning("bump_captured", before).out
    assert "error 8: " in out
    assert "a graph is captured" in out
    assert out.endswith("\n5\n")


def test_a_tuned_key_is_captured(tuning):
    assert tuning("bump_captured", "launch").out == "6\n9\n"


def test_pruners_run_in_the_worker(tuning):
    lines = tuning("pruned", 50, 100, 1000).out.splitlines()
    assert lines[:2] == ["64", "128"]
    assert "keeps no config" in lines[3]


@pytest.mark.slow
@pytest.mark.parametrize("autotune", [0, 1])
def test_a_config_that_does_not_fit_the_card_is_passed_over(
    autotune, decorated_on_stand_in, cold, tmp_path
):
    result = decorated_on_stand_in("crowded", cache_dir=cold, autotune=autotune)
    assert result.out == ""
    assert "pass over [num_warps=32" in result.err
    assert {launch["threads"] for launch in recorded(tmp_path, "launch")} == {256}


def test_a_function_and_a_tuple_are_constants(decorated, release):
    out = decorated("applied").out
    if release == (3, 1):
        assert "FUNCTION is not supported" in out
    else:
        assert out == "64\n"
