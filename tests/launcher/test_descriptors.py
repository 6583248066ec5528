"""Tests tensor descriptors that are made on the host."""

import pytest

pytestmark = pytest.mark.triton(3, 4)


def test_blocks_are_clipped_and_padded_at_the_edges(decorated):
    assert decorated("tile", 16, 50).out == "2 4702 0 -1 -1\n"


def test_the_padding_can_be_nan(decorated):
    assert decorated("tile", 32, 48, "nan").out == "2 4702 nan -1 -1\n"


def test_each_bad_descriptor_is_refused_with_its_cause(decorated):
    lines = decorated("bad_descriptors").out.splitlines()
    causes = ["aligned", "stride", "stride", "size", "power of two", "rank", "rank", "NaN"]
    for line, cause in zip(lines, causes, strict=True):
        assert cause in line.partition("'target' is not a valid tensor descriptor: ")[2]


@pytest.mark.triton(3, 9)
def test_loads_can_round_to_tf32(decorated):
    assert list(map(float, decorated("rounded").out.split())) == [1 + 2**-13, 1]
