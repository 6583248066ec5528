"""Tests DCUs that have the same name, and CUDA compatibility layers that export fewer functions."""

import json
import re

import pytest
from support.running import PACKAGES, build, run, write_files
from support.stand_in import build_layer, recorded, vendor_triton

pytestmark = pytest.mark.slow
# There is no public list of the functions that DTK's compatibility layer exports.
ABSENT = """
    { local:
      cudaMallocAsync; cudaFreeAsync; cudaThreadExchangeStreamCaptureMode; cudaGetLastError;
      cudaMemGetInfo; cuGetErrorString; cuDeviceGetName; cuFuncSetAttribute;
    };
"""


@pytest.fixture
def dcu(once, dtk, gfx906, tmp_path):
    """Return a function that runs a scenario. Every kernel in this build needs scratch memory."""

    def make(directory):
        python = vendor_triton(directory / "triton", flagtree=True, hidden=1, scratch=128)
        options = ["--arch", gfx906, f"-DDTK_ROOT={dtk}", f"-DINFINI_JIT_PYTHON={python}"]
        build(PACKAGES / "dcu", directory, *options)

    def scenario(*words, processors=80, **variables):
        (tmp_path / "stand-in.processors").write_text(str(processors))
        env = {"INFINI_JIT_LOG": 1} | variables
        return run(once("dcu", make) / "scenarios", *words, env=env, cwd=tmp_path)

    yield scenario
    assert recorded(tmp_path, "refusal") == []


@pytest.fixture(scope="module")
def lean(once, dtk):
    """Return variables that replace the complete layer with a layer without the ABSENT functions.

    They also make the loader resolve every symbol at the start, as a linker does.
    """

    def make(directory):
        write_files(directory, {"absent.map": ABSENT})
        build_layer(dtk, directory, f"-Wl,--version-script={directory}/absent.map")

    layer = once("lean-layer", make)
    return {"LD_PRELOAD": f"{layer}/libcudart.so.12:{layer}/libcuda.so.1", "LD_BIND_NOW": 1}


def chosen(result):
    assert result.out == ""
    return re.findall(r": choose the (\w+) config \[MARK=(\d)", result.err)


def test_a_lean_layer_launches_with_scratch_memory(dcu, lean, tmp_path):
    assert dcu("plain", **lean).out == ""
    (launch,) = recorded(tmp_path, "launch")
    assert launch["reaches"] == [4, 3 * 128]


def test_a_lean_layer_tunes(dcu, lean):
    assert chosen(dcu("tuned", 4, **lean))[0][0] == "fastest"


def test_only_a_lean_layer_refuses_scratch_memory_in_a_capture(dcu, lean):
    assert dcu("captured").out == ""
    assert dcu("captured", **lean).out.startswith(
        "error 6: kernels::plain: the kernel needs scratch"
    )


def test_a_cached_result_is_for_one_count_of_processors(dcu, tmp_path):
    recording = tmp_path / "calls.jsonl"
    results = [dcu("tuned", 5, processors=n, INFINI_JIT_RECORD=recording) for n in (64, 72, 64)]
    assert [chosen(result)[0][0] for result in results] == ["fastest", "fastest", "cached"]
    lines = map(json.loads, recording.read_text().splitlines())
    assert {line["card"] for line in lines if "card" in line} == {
        "Stand-in (64 processors)",
        "Stand-in (72 processors)",
    }


def test_a_result_cached_under_the_name_alone_still_counts(dcu, tmp_path):
    # A card that cannot report its number of processors is identified by its name alone. Earlier
    # releases identified every card in that way.
    recording = tmp_path / "calls.jsonl"
    ((_, mark),) = chosen(dcu("tuned", 6, processors=0, INFINI_JIT_RECORD=recording))
    assert '"card": "Stand-in",' in recording.read_text()
    assert chosen(dcu("tuned", 6, processors=72)) == [("cached", mark)]


def test_a_recorded_winner_of_the_exact_model_beats_one_of_the_name_alone(dcu):
    assert chosen(dcu("tuned", 2, 3, processors=64)) == [("recorded", "2")] * 2
    by_name, other = chosen(dcu("tuned", 2, 3, processors=72))
    assert (by_name, other[0]) == (("recorded", "1"), "fastest")
