"""Tests which variant runs: embedded, cached, newly compiled, or with fewer hints."""

import os
import random
import re
import shutil
import struct

import pytest

from infini_build.model.dtypes import TYPES
from infini_build.model.signature import DType, constant_text

HINTED = "*fp32:16, *fp32:16, *fp32:16, i32:16"
TO_EMBED = "  To embed the variant, add to infini_add_jit_launcher: SIGNATURES"
ODD_SIZE = "*fp32:16, *fp32:16, *fp32:16, i32"
PLAIN = "*fp32, *fp32, *fp32, i32"
NINETEEN = (19, 0, 0, 0)


def test_an_embedded_variant_needs_no_python_and_no_cache(scenario, cold):
    result = scenario("add", "kernels", 1024, 0, 0, 0, python="/nowhere", cache_dir=cold)
    assert result.out == "100 1123 -1\n"
    assert result.events == [f"load embedded [{HINTED}]"]
    assert not cold.exists()


def test_a_miss_is_compiled_once_and_then_cached(scenario, cold):
    first = scenario("add", "kernels", *NINETEEN, *NINETEEN, cache_dir=cold)
    assert first.out == "100 118 -1\n" * 2
    assert first.events == [f"compile [{ODD_SIZE}]", f"load compiled [{ODD_SIZE}]"]
    assert cold.stat().st_mode & 0o777 == 0o700
    assert [path.suffix for path in cold.iterdir()] == [".variant"]

    second = scenario("add", "kernels", *NINETEEN, cache_dir=cold, compile=0, python="/nowhere")
    assert (second.out, second.events) == ("100 118 -1\n", [f"load cached [{ODD_SIZE}]"])


def test_a_view_into_a_buffer_gets_a_variant_without_that_hint(scenario):
    calls = [(0, 0, 0), (1, 0, 0), (0, 0, 0), (0, 1, 0), (0, 0, 1)]
    result = scenario("add", "kernels", *(word for call in calls for word in (1024, *call)))
    assert [line.split()[0] for line in result.out.splitlines()] == [
        "100",
        "101",
        "100",
        "100",
        "100",
    ]
    assert re.findall(r"load \w+ \[(.*)\]", result.err) == [
        HINTED,
        "*fp32, *fp32:16, *fp32:16, i32:16",
        "*fp32:16, *fp32, *fp32:16, i32:16",
        "*fp32:16, *fp32:16, *fp32, i32:16",
    ]


def test_with_no_compiler_a_miss_is_an_error_that_shows_the_signature(scenario, cold):
    *message, values = scenario(
        "add", "kernels", *NINETEEN, compile=0, cache_dir=cold
    ).out.splitlines()
    assert message[0].startswith("error 2: kernels::add: no variant fits")
    assert message[0].endswith("INFINI_JIT_COMPILE is 0.")
    assert message[1] == f'{TO_EMBED} "{ODD_SIZE}"'
    assert values == "-1 -1 -1"


def test_no_jit_takes_the_valid_variant_with_the_most_hints(scenario, cold):
    result = scenario("add", "frozen", *NINETEEN, 1, 0, 0, 0, 32, 1, 0, 0, cache_dir=cold)
    assert result.out.splitlines() == ["100 118 -1", "100 100 -1", "101 132 -1"]
    assert "no hints" in result.events[3]
    assert [*result.events[:3], *result.events[4:]] == [
        f"load embedded [{ODD_SIZE}]",
        f"load embedded [{ODD_SIZE}:1]",
        f"use the weaker [{PLAIN}] in place of [*fp32, *fp32:16, *fp32:16, i32:16]",
        f"load embedded [{PLAIN}]",
    ]
    assert not cold.exists()


def test_no_jit_widens_an_integer_but_never_narrows_or_changes_a_type(scenario):
    lines = scenario("frozen_types").out.splitlines()
    assert lines[0].endswith("the launcher was built with NO_JIT.")
    assert lines[1:4] == [
        f'{TO_EMBED} "*fp64:16, *fp64:16, *fp64:16, i32"',
        "-1",
        "8 4",
    ]
    assert lines[5:] == [
        f'{TO_EMBED} "*fp32:16, *fp32:16, *fp32:16, i64:16"',
        "4",
    ]


def test_cpp_and_python_spell_constants_alike(scenario, cold):
    draw = random.Random(5)
    floats = [
        0.0,
        -0.0,
        1.0,
        0.1,
        1e16,
        123456789.0,
        5e-324,
        float("inf"),
        float("-inf"),
        float("nan"),
    ]
    floats += [struct.unpack("d", draw.randbytes(8))[0] for _ in range(300)]
    texts = ["", "it's", "\\", "a\tb\x7f", "中, 文", '"$x";']
    words = [f"f{struct.unpack('Q', struct.pack('d', value))[0]}" for value in floats]
    words += [f"s{text}" for text in texts] + [f"t{number}" for number in range(len(TYPES))]
    out = scenario("spell", *words, compile=0, cache_dir=cold).out
    shown = re.findall(r'SIGNATURES "\*fp32:16, (.*), i32, fp32, fp32"', out)
    expected = [constant_text(value) for value in [*floats, *texts, *map(DType, TYPES)]]
    assert [re.sub(r"\\(.)", r"\1", text) for text in shown] == expected


def test_a_warm_launch_allocates_nothing_and_takes_no_lock(scenario):
    if "sanitize" in os.environ.get("CXXFLAGS", ""):
        pytest.skip("a sanitizer replaces operator new")
    first, later = scenario("warm").out.splitlines()
    assert "0" not in first.split()
    assert later == "0 0"


@pytest.mark.parametrize(
    "damage", [lambda d: d[: len(d) // 2], lambda d: d[:-9] + b"x" + d[-8:], lambda d: b""]
)
def test_a_damaged_cache_entry_is_compiled_again(scenario, cold, damage):
    scenario("add", "kernels", *NINETEEN, cache_dir=cold)
    (entry,) = cold.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    result = scenario("add", "kernels", *NINETEEN, cache_dir=cold)
    assert (result.out, result.events[0]) == ("100 118 -1\n", f"compile [{ODD_SIZE}]")


def test_another_variants_entry_under_this_name_is_not_used(scenario, cold):
    scenario("add", "kernels", *NINETEEN, cache_dir=cold)
    (odd,) = cold.iterdir()
    scenario("add", "kernels", 1, 0, 0, 0, cache_dir=cold)
    (folded,) = set(cold.iterdir()) - {odd}
    shutil.copy(folded, odd)
    assert scenario("add", "kernels", *NINETEEN, cache_dir=cold).out == "100 118 -1\n"


def test_a_variable_that_changes_code_changes_the_key(scenario):
    scenario("add", "kernels", *NINETEEN)
    assert "no variant fits" not in scenario("add", "kernels", *NINETEEN, compile=0).out
    assert "no variant fits" in scenario("add", "kernels", *NINETEEN, compile=0, TRITON_DEBUG=1).out


def test_a_cache_that_everybody_can_write_is_refused(scenario, cold):
    cold.mkdir(parents=True)
    cold.chmod(0o777)
    out = scenario("add", "kernels", *NINETEEN, cache_dir=cold).out
    assert f"error 7: kernels::add: everybody can write to the kernel cache {cold}" in out


def test_with_nowhere_to_cache_the_launch_works_and_warns(scenario):
    result = scenario("add", "kernels", *NINETEEN, cache_dir="", HOME="", XDG_CACHE_HOME="")
    assert result.out == "100 118 -1\n"
    assert "not being cached" in result.err


def test_the_default_cache_is_under_xdg(scenario, tmp_path):
    scenario("add", "kernels", *NINETEEN, cache_dir="", XDG_CACHE_HOME=tmp_path)
    assert len(list((tmp_path / "infini-build").iterdir())) == 1


@pytest.mark.parametrize("name", ["compile", "log", "compile_timeout"])
def test_a_variable_with_a_bad_value_is_an_error(scenario, name):
    out = scenario("add", "kernels", *NINETEEN, **{name: "off"}).out
    assert f"error 7: kernels::add: INFINI_JIT_{name.upper()} is 'off'. Set it to" in out
