"""The keywords of infini_add_operator, as plain functions."""

import pytest

from infini_build.errors import BuildError
from infini_build.launcher.operators.keywords import read_operator


def test_an_argument_may_be_written_in_any_usual_way():
    entry = " h :torch.float16 | bf16 [ B,2*(N+1) ]\n strided optional "
    (declared,) = read_operator({"ARGUMENTS": [entry]}, []).arguments
    assert declared[2:] == (["fp16", "bf16"], ["B", "2 * (N + 1)"], True, True)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ({"ARGUMENTS": ["x"]}, "not a name, a colon and a type"),
        ({"ARGUMENTS": ["x: fp32[B]", "OPTIONAL", "x"]}, "optional after"),
        ({"ARGUMENTS": ["x: fp32"]}, "not a tensor, an int"),
        ({"ARGUMENTS": ["x: real[N]"]}, "unknown dtype 'real'"),
        ({"ARGUMENTS": ["x: fp32[-1]"]}, "the size '-1'"),
        ({"ARGUMENTS": ["x: fp32[f(N)]"]}, "the size 'f"),
        ({"ARGUMENTS": ["x: fp32[N] optinal"]}, "unknown word 'optinal'"),
        ({"ARGUMENTS": [f"x: fp32[{'1, ' * 8}1]"]}, "more than 8 axes"),
        ({"ARGUMENTS": ["x: fp32[x]"]}, "both a size and an argument"),
        ({"ARGUMENTS": ["x: fp32[N]"], "RESULTS": ["x"]}, "x appears twice"),
        ({"ARGUMENTS": ["x: fp32[N]"], "WHERE": ["T < 4"]}, "uses T"),
        ({"ARGUMENTS": ["x: fp32[N]"], "WHERE": ["N.real"]}, "not a condition"),
        ({"RESULTS": ["a;b"]}, "is not a name"),
    ],
)
def test_a_mistake_is_named(call, cause):
    with pytest.raises(BuildError, match=cause):
        read_operator(call, [])
