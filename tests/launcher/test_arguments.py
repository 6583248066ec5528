"""Tests how C++ values reach a kernel, and which variant each value selects."""

import re


def loaded(result):
    """Return the signatures that were loaded, in order."""
    return [re.search(r"\[(.*)\]", event)[1] for event in result.events if event.startswith("load")]


def test_a_double_and_a_float_both_arrive_as_fp32(scenario):
    result = scenario("floats")
    assert result.out.splitlines() == ["2 4 -1", "2 4 -1"]
    assert loaded(result) == ["*fp32:16, *fp32:16, fp32, i32"]


def test_annotations_fix_the_types(scenario, release):
    result = scenario("annotated")
    half, brain, wide, small, big = map(float, result.out.split())
    assert (half, small, big) == (0.25, -128, 3)
    if release >= (3, 4):
        # Triton truncates the value to bfloat16. Rounding would produce 2.
        assert (brain, wide) == (2 - 2**-7, 0.1)
        assert loaded(result) == ["*fp64:16, fp16, bf16, fp64, i8:16, i64"]
    else:
        assert loaded(result) == ["*fp64:16, fp32, fp32, fp32, i8:16, i64"]


def test_a_value_that_its_annotation_cannot_hold_is_refused_by_name(scenario, release):
    found = re.findall(
        r"error 1: kernels::annotated: the argument '(\w+)' (does not fit|is the wrong kind)",
        scenario("annotated_badly").out,
    )
    expected = [("small", "does not fit"), ("big", "does not fit"), ("small", "is the wrong kind")]
    assert found == expected + [("half", "does not fit")] * (release >= (3, 4))


def test_an_integers_type_follows_its_value(scenario):
    result = scenario("integers")
    assert list(map(int, result.out.split())) == [
        *(-5, 200, 1, 0, -(2**31), 2**31, -(2**31) - 1, 1, -1, 1, 3, -7)
    ]
    types = ["i32", "i32:1", "i32:16", "i64:16", "i64", "u64", "i1", "None"]
    assert loaded(result) == [f"*i64:16, {item}" for item in types]


def test_pointers_of_every_spelling_and_none(scenario):
    result = scenario("pointers")
    assert result.out.split() == ["1.5"] * 4 + ["9"] + ["-7"] * 4
    assert loaded(result) == ["*fp32:16, *fp16:16", "*fp32:16, None"]


def test_constants_differ_by_type_and_defaults_fill_in(scenario):
    result = scenario("constants")
    assert list(map(float, result.out.split())) == [6.5, 7.5, 9.25, 9, 6.5, 8.5, 8]
    assert loaded(result)[:3] == [
        "*fp32:16, 1, i32, fp32, fp32",
        "*fp32:16, '1', i32, fp32, fp32",
        "*fp32:16, '1', i32, fp32, i32",
    ]
    # The float and the unusual string, as written in CMake, matched the values that C++ passed.
    assert sum(event.startswith("load embedded") for event in result.events) == 2


def test_named_arguments_and_prepare(scenario):
    assert scenario("named").out.splitlines() == [
        "error 1: kernels::choose: the argument 'MODE' is not set, and the kernel gives it no "
        "default.",
        "0",
        "7.5",
        "error 1: kernels::awkward: the argument 'N' is not set, and the kernel gives it no "
        "default.",
        "65432",
    ]


def test_do_not_specialize_and_an_option_from_the_caller(scenario):
    result = scenario("unspecialized")
    assert result.out.split() == ["1", "16", "17"]
    assert loaded(result) == ["*fp32:16, i32, 2"]


def test_the_build_and_the_caller_can_stand_in_for_decorators(scenario):
    result = scenario("decorated")
    assert result.out == "167\n"
    # C++ cannot represent the last argument's default value, which has 72 bits.
    assert loaded(result) == ["*fp32:16, 100, default"]


def test_a_grid_has_three_axes_of_any_integer_type(scenario):
    expected = [x + 100 * y + 10000 * z for z in range(2) for y in range(3) for x in range(5)]
    assert list(map(int, scenario("three_axes").out.split())) == expected


def test_a_bad_grid_names_its_axis_and_an_empty_one_compiles_nothing(scenario):
    result = scenario("bad_grids")
    assert re.findall(r"error 1: kernels::put: the grid's (.) axis is (.*?)\.", result.out) == [
        ("x", "4294967296"),
        ("y", "4294967297"),
        ("x", "-1"),
        ("z", "-1"),
        ("x", "too large"),
    ]
    assert result.out.splitlines()[5:] == ["-1"]
    assert result.events == []


def test_a_grid_callable_sees_the_constants(scenario):
    lines = scenario("grid_callables").out.splitlines()
    assert lines[:4] == ["6014", "65 64", "0", "3"]
    assert "'MODE' is not set" in lines[4]
    assert lines[5].startswith("error 1: kernels::put: the grid callable threw an exception")
