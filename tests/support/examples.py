"""Checks the output that the examples print when their results are correct."""

CHECKED = {"vector_add": (", 0 wrong", 3), "softmax_matmul": (", ok", 18)}


def is_right(name, result):
    ending, count = CHECKED[name]
    return [line.endswith(ending) for line in result.out.splitlines()] == [True] * count
