"""Tests which calls a launch makes to NVIDIA's driver. A stand-in for the driver counts them."""

import pytest
from support.running import TESTS, build, run, write_project

pytestmark = pytest.mark.slow

KERNEL = """
import triton
import triton.language as tl

@triton.jit
def put(x, VALUE: tl.constexpr):
    tl.store(x, VALUE)
"""
CMAKE = """
infini_add_jit_launcher(k SOURCE put.py KERNEL put
  SIGNATURES "*i32:16, 0" "*i32:16, 1" "*i32:16, 2")
foreach(name main batches)
  add_executable(${name} ${name}.cc)
  target_link_libraries(${name} PRIVATE k ${CMAKE_DL_LIBS})
endforeach()
"""
MAIN = r"""
#include <dlfcn.h>
#include <k/put.h>
#include <cstdio>

int main() {
  auto* calls = static_cast<long*>(dlsym(RTLD_DEFAULT, "idle_calls"));
  alignas(16) int x[4] = {};
  for (const int launches : {0, 2, 1000}) {
    for (int i = 0; i < launches; ++i) {
      if (!k::put({1}, nullptr, &x[0], i % 2).ok()) return 1;
    }
    std::printf("%ld %ld %ld %ld\n", calls[0], calls[1], calls[2], calls[3]);
    for (int i = 0; i < 4; ++i) calls[i] = 0;
  }
}
"""


BATCHES = r"""
#include <dlfcn.h>
#include <k/put.h>
#include <cstdio>
#include <cstdlib>

// Each three arguments are a step: its launches, how many have a new pointer, and a number whose
// bits choose the variants.
int main(int count, char** words) {
  auto* calls = static_cast<long*>(dlsym(RTLD_DEFAULT, "idle_calls"));
  alignas(16) static int x[1 << 16];
  infini::jit::Batch batch;
  for (int word = 1; word < count; word += 3) {
    const int changed = std::atoi(words[word + 1]), bits = std::atoi(words[word + 2]);
    for (int i = 0; i < std::atoi(words[word]); ++i) {
      if (!k::put({1}, batch, x + (i < changed ? 4 * word : 0), bits >> i % 16 & 1).ok()) return 1;
    }
    if (!batch.Submit(nullptr).ok()) return 1;
    std::printf("%ld %ld %ld %ld\n", calls[1], calls[5], calls[6], calls[4]);
    calls[1] = calls[5] = calls[6] = 0;
  }
}
"""


@pytest.fixture(scope="module")
def counted(once, cuda_toolkit):
    def make(directory):
        sources = {"put.py": KERNEL, "main.cc": MAIN, "batches.cc": BATCHES}
        build(write_project(directory, CMAKE, sources), directory / "build", "--arch", "sm_90")
        flags = ["-shared", "-fPIC", "-DCOUNTING", "-Wl,-soname,libcuda.so.1"]
        run("c++", *flags, TESTS / "stand_in/idle_driver.cc", "-o", directory / "libcuda.so.1")

    def lines(program, *arguments, **env):
        env |= {
            "LD_PRELOAD": directory / "libcuda.so.1",
            "ASAN_OPTIONS": "verify_asan_link_order=0",
        }
        return run(directory / "build" / program, *arguments, env=env).out.splitlines()

    directory = once("driver-calls", make)
    return lines


@pytest.fixture
def submitted(counted):
    """Return a function that runs steps, and returns four counts for each step.

    The counts are plain launches, updates of graph nodes, launches of graphs, and existing graphs.
    """

    def counts(*steps, **env):
        lines = counted("batches", *(number for step in steps for number in step), **env)
        return [tuple(map(int, line.split())) for line in lines]

    return counts


def test_a_module_loads_on_first_use_and_a_warm_launch_makes_two_calls(counted):
    start, first, warm = counted("main")
    # The four counts are context queries, launches, module loads, and all other calls.
    assert start == "0 0 0 0"
    assert first.split()[1:3] == ["2", "2"]
    assert warm == "1000 1000 0 0"


def test_a_known_sequence_is_two_graphs_and_a_patch_for_each_change(submitted):
    steps = [(300, changed, 0) for changed in (0, 0, 0, 7, 300)]
    assert submitted(*steps, (300, 0, 1), (299, 0, 0), (300, 300, 0)) == [
        (300, 0, 0, 0),
        (0, 0, 2, 2),
        (0, 0, 2, 2),
        (0, 7, 2, 2),
        (0, 300, 2, 2),
        (300, 0, 0, 2),
        (299, 0, 0, 2),
        (0, 300, 2, 2),
    ]
    assert submitted(*steps, INFINI_JIT_GRAPHS=0) == [(300, 0, 0, 0)] * 5
    assert submitted(*[(2, 0, 0)] * 3) == [(2, 0, 0, 0)] * 3


def test_a_batch_keeps_64_sequences_and_replaces_only_idle_ones(submitted):
    crowd = [(16, 0, bits) for bits in range(100)]
    counts = submitted(*crowd * 3, *[crowd[-1]] * 1100)
    assert max(graphs for *_, graphs in counts) == 64
    assert [replays for _, _, replays, _ in counts[200:300]] == [1] * 64 + [0] * 36
    assert counts[-1] == (0, 0, 1, 64)


def test_a_batch_keeps_32768_nodes(submitted):
    long = [(20000, 0, 0), (20000, 0, 1), (40000, 0, 0)]
    assert [launches for launches, *_ in submitted(*long * 3)[-3:]] == [0, 20000, 40000]
