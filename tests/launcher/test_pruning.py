"""No decision depends on a config that Triton's tuner would not use for the call.

Each line of output has the BLOCK that ran (or 0 if none ran), and then each BLOCK that was passed
to the grid callable.
"""

import json
import re

import pytest
from support.running import JIT_PYTHON, PACKAGES, build, run, write_project
from support.stand_in import recorded

pytestmark = pytest.mark.slow
either_way = pytest.mark.parametrize("autotune", [0, 1])


@either_way
def test_a_dropped_configs_empty_grid_skips_no_launch(pruning, autotune):
    assert pruning("divides", 512, 512, autotune=autotune).out == "64 of 64\n" * 2


@either_way
def test_a_refused_configs_empty_grid_skips_no_launch(pruning, autotune):
    assert pruning("refused", 512, autotune=autotune).out == "64 of 64 1024\n"


def test_a_config_does_not_win_by_launching_nothing(pruning):
    assert pruning("unpruned", 512, autotune=1).out == "64 of 64 1024\n"
    again = pruning("unpruned", 512, autotune=1)
    assert (again.out.split()[0], "choose the cached config" in again.err) == ("64", True)


@pytest.mark.parametrize(("kernel", "prunings"), [("divides", 1), ("unpruned", 0)])
def test_a_grid_that_is_empty_for_every_config_compiles_nothing(pruning, kernel, prunings):
    result = pruning(kernel, 0, 0, 0, autotune=1)
    assert result.out == "0 of 64 1024\n" * 3
    assert [event.split()[-1] for event in result.events] == ["prune"] * prunings


def test_an_empty_grid_needs_no_pruner_but_another_does(pruning):
    empty, *other = pruning("divides", 0, 512, compile=0).out.splitlines()
    assert empty == "0 of 64 1024"
    assert "the kernel's pruner cannot run" in other[0]


def test_a_cached_winner_must_suit_this_calls_pruner(pruning):
    assert pruning("unkeyed", 2048, autotune=1).out == "1024 of 1024\n"
    same = pruning("unkeyed", 2048, autotune=1, python="/nowhere")
    assert (same.out, ": prune" in same.err) == ("1024 of 1024\n", False)
    assert pruning("unkeyed", 96, autotune=1).out == "48 of 48\n"


def test_within_a_process_a_key_keeps_its_winner_as_in_triton(pruning):
    assert pruning("unkeyed", 96, 2048, autotune=1).out == "48 of 48\n" * 2


@either_way
def test_preparing_one_call_chooses_nothing_for_another(pruning, autotune):
    assert pruning("unkeyed", "p2048", 96, autotune=autotune).out == "48 of 48\n"


def test_a_dropped_config_need_not_compile_for_a_signature(pruning):
    result = pruning("picky", 512)
    assert result.out == "64 of 64\n"
    assert "load embedded" in result.err


def test_top_k_keeps_what_this_triton_keeps(pruning):
    script = """
import pruning
pruning.ranked.nargs = {"n": 512}
print(*sorted(config.kwargs["BLOCK"] for config in pruning.ranked.prune_configs({})))
"""
    # Some Triton releases look for a card's benchmark function when a kernel is decorated.
    no_card = """
import sys, triton, unittest.mock
triton.runtime.driver.set_active(unittest.mock.Mock())
sys.modules.setdefault("torch", unittest.mock.Mock())
"""
    tritons = run(JIT_PYTHON, "-B", "-c", no_card + script, cwd=PACKAGES / "pruning").out.split()
    timed = re.findall(r": time \[BLOCK=(\d+)", pruning("ranked", 512, autotune=1).err)
    assert sorted(timed, key=int) == tritons
    assert len(tritons) in {2, 3}


def test_a_recorded_winner_must_suit_the_pruner(pruning, device, tmp_path):
    path = tmp_path / "calls.jsonl"
    pruning("divides", 512, autotune=1, record=path)
    # Edit the recording as if an earlier version of the pruner had kept more configs.
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    (winner,) = (line for line in lines if "config" in line)
    winner["config"]["BLOCK"] = "1024"
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    build(PACKAGES / "pruning", tmp_path / "b", "--device", device, f"-DMORE=RECORDING;{path}")
    for autotune in (0, 1):
        result = run(
            tmp_path / "b/scenarios", "divides", 512, env={"INFINI_JIT_AUTOTUNE": autotune}
        )
        assert result.out == "64 of 64\n"


def test_another_targets_config_skips_no_launch(dtk, gfx906, tmp_path):
    kernel = """
        import triton
        import triton.language as tl

        here = triton.runtime.driver.active.get_current_target().arch == "gfx906"

        @triton.autotune([triton.Config({"BLOCK": 64 if here else 1024})], key=[])
        @triton.jit
        def put(out, BLOCK: tl.constexpr):
            tl.store(out, BLOCK)
    """
    main = """
        #include <k/put.h>

        #include <cstdio>

        int main() {
          int* out = nullptr;
          using Runtime = infini::rt::runtime::Runtime<infini::jit::kDevice>;
          if (Runtime::Malloc(&out, 4) != Runtime::kSuccess) return 2;
          const auto grid = [](const auto& meta) { return 512 / meta.BLOCK; };
          const auto status = k::put(grid, nullptr, out);
          std::puts(status.message().c_str());
          return Runtime::Free(out) == Runtime::kSuccess && status.ok() ? 0 : 1;
        }
    """
    cmake = """
        infini_add_jit_launcher(k SOURCE put.py KERNEL put)
        add_executable(demo main.cc)
        target_link_libraries(demo PRIVATE k)
    """
    source = write_project(tmp_path / "source", cmake, {"put.py": kernel, "main.cc": main})
    build(source, tmp_path, "--arch", f"gfx90a,{gfx906}", f"-DDTK_ROOT={dtk}")
    run(tmp_path / "demo", cwd=tmp_path)
    assert [launch["grid"] for launch in recorded(tmp_path, "launch")] == [[8, 1, 1]]

    # The configs of an architecture that the build did not name are not known.
    build(source, tmp_path, "--arch", "gfx90a")
    assert (
        f"Add {gfx906} to INFINI_ARCHITECTURES"
        in run(tmp_path / "demo", cwd=tmp_path, status=1).out
    )
