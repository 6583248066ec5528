"""Each parser either reads its input or rejects it with a reason. No parser crashes."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.running import TESTS

from infini_build.errors import BuildError
from infini_build.launcher.build_cache import BuildCache
from infini_build.launcher.variants.recording import read_recordings
from infini_build.model import signature
from infini_build.model.debugging import debug_flags
from infini_build.toolkits import dtk, hsa, hygon

LINES = [json.loads(line) for line in (TESTS / "samples/1.jsonl").read_text().splitlines()]
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=4,
)
PIECES = [
    "*fp32",
    "i32",
    ":16",
    ":1",
    ":2GB",
    ",",
    " ",
    "'",
    '"',
    "\\",
    "=",
    "N",
    "(",
    ")",
    "[",
    "]",
    "-",
    "1e999",
    "9" * 30,
    "tensordesc<fp16[8",
    "]>",
    "\0",
    "\n",
    "中",
]
TOOL_PIECES = [
    b"  Name:  ",
    b"gfx",
    b"936",
    b":xnack-",
    b"DTK-",
    b"25.04",
    b".",
    b"\r\n",
    b"\xff\xfe",
    b"\0",
    "٣".encode(),
]


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    return tmp_path_factory.mktemp("parsers")


@settings(max_examples=1000)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_a_signature(text):
    try:
        items, named = signature.split_signature(text)
        for item in [*items, *named.values()]:
            signature.parse_item(item)
    except ValueError as error:
        assert "'" in str(error) or '"' in str(error) or text.strip() in str(error)  # noqa: PT017


@settings(max_examples=500)
@given(
    st.sampled_from(LINES), st.sampled_from(sorted({key for line in LINES for key in line})), JSON
)
def test_a_recording_with_a_wrong_field(directory, line, field, value):
    path = directory / "calls.jsonl"
    path.write_text(f"{json.dumps(LINES[0])}\n{json.dumps(line | {field: value})}\n")
    try:
        assert read_recordings([path], line["kernel"]).kernels >= {LINES[0]["kernel"]}
    except BuildError as error:
        assert str(error).startswith(f"{path}:2: ")  # noqa: PT017


@given(st.binary() | st.just(b"[" * 100_000) | st.just(b"9" * 5000))
def test_a_recording_of_any_bytes(directory, data):
    path = directory / "calls.jsonl"
    path.write_bytes(data + b"\n!")
    with pytest.raises(BuildError, match=r"calls\.jsonl"):
        read_recordings([path], "k::k")


@given(st.lists(st.sampled_from(TOOL_PIECES), max_size=12).map(b"".join))
def test_a_tools_output_and_a_version_file(directory, data):
    found = dict(hsa.read_rocminfo(hygon.PLATFORM, data.decode(errors="replace")))
    assert all(
        re.fullmatch("gfx[0-9a-f]+", name) and name.encode() in data.lower() for name in found
    )
    (directory / "dtk").mkdir(exist_ok=True)
    (directory / "dtk/.dtk_version").write_bytes(data)
    assert re.fullmatch(r"([0-9]+(\.[0-9]+)+)?", dtk.read_version(directory / "dtk"))


def test_a_builds_file_of_version_1_is_read(tmp_path):
    digest = "0123456789abcdef" * 4
    (tmp_path / f"{digest[:16]}.build").write_bytes((TESTS / "samples/1.build").read_bytes())
    cache = BuildCache(tmp_path, pytest.fail)
    fields, content = cache.get(digest)
    assert (fields["refused"], content) == ("1", b"steps.py:9: the static assertion failed.")
    assert cache.get(digest[:-1] + "0") is None


@pytest.mark.parametrize(
    ("project", "kernel"),
    [
        ("-O3", ""),
        ("-g -O2 -g0", ""),
        ("-O2 -ggdb3", "-g"),
        ("-O2 -g -Og", "-g -O0"),
        ("-O3 -fsanitize=undefined,address", "-g -fsanitize=address -O0"),
        ("-fsanitize=thread -fno-sanitize=all -gz", ""),
    ],
)
def test_a_cpu_kernel_takes_the_projects_debug_flags(project, kernel):
    assert debug_flags(project.split()) == kernel.split()
