"""A launch does what an autotuner's hooks would do in Python."""

import pytest
from support.running import says

pytestmark = pytest.mark.slow

either_way = pytest.mark.parametrize("autotune", [0, 1])


@either_way
def test_a_configs_hook_zeroes_before_every_launch(takes, autotune):
    cold, warm, absent, error, refused, empty = takes("split", autotune=autotune).out.splitlines()
    assert (cold, warm, absent) == ("30 6", "42 6", "54 6")
    assert says(error, "zero 'count'", "size")
    assert (refused, empty) == ("54 6", "0 0")


def test_the_zeroing_is_part_of_a_graph(takes):
    assert takes("split_in_graph", autotune=0).out.split() == ["99", "30"]


def test_a_tuners_own_hooks_undo_trial_launches(takes):
    result = takes("saved", autotune=1)
    assert (result.out, "choose the fastest" in result.err) == ("5 6\n", True)


@either_way
@pytest.mark.triton(3, 4)
def test_a_configs_hook_sets_a_descriptors_block(takes, autotune):
    assert takes("blocked", autotune=autotune).out.split() == ["8", "4"]
