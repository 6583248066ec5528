"""Tests threads, graphs and the memory that a launch needs, on the CPU and on NVIDIA."""

import os
import re

import pytest
from support.skipping import only_on_gpu


def test_a_first_launch_inside_a_capture_runs_only_on_replay(scenario, cold):
    assert scenario("first_launch_in_capture", cache_dir=cold).out.split() == ["5", "8"]


def test_a_warm_kernel_runs_on_a_thread_that_never_touched_the_runtime(scenario):
    result = scenario("new_thread")
    assert result.out == "4\n"
    assert len(result.events) == 1


def test_a_cpu_launcher_works_beside_the_builds_device(scenario):
    assert scenario("on_host").out == "2.5\n"


def test_programs_run_in_parallel_and_still_do_after_a_fork(scenario, device):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("needs two cores")
    # Neither a GPU's context nor the thread sanitizer works after a fork.
    forks = device == "cpu" and "thread" not in os.environ.get("CXXFLAGS", "")
    assert scenario("parallel", *["fork"] * forks).out.split() == ["2"] * (1 + forks)


def test_a_kernel_may_need_over_48_kib_of_shared_memory(scenario, device, cold):
    assert scenario("square", 128, 256, cache_dir=cold).out == "0\n"
    if device != "cpu":
        (entry,) = cold.iterdir()
        assert int(re.search(rb"\nblock \d+ (\d+)\n", entry.read_bytes())[1]) > 48 * 1024


@pytest.mark.triton(3, 4)
def test_every_launch_has_its_own_scratch_memory(scenario, device, cold):
    assert scenario("scratch", cache_dir=cold).out.split() == ["1"] * 5
    if device != "cpu":
        (entry,) = cold.iterdir()
        assert b"\nscratch 128 128" in entry.read_bytes()


def test_unloading_a_plugin_unloads_its_modules_and_threads(scenario):
    assert scenario("plugin", scenario.directory / "libplugin.so").out == "6 0 0 0\n"


@pytest.mark.parametrize(
    ("options", "field"),
    [
        ((2, 0, 0), b"cluster 2 1 1"),
        ((1, 1, 0), b"cooperative 1"),
        ((1, 0, 1), b"dependent_launch 1"),
    ],
)
@pytest.mark.triton(3, 6)
@only_on_gpu
def test_options_that_need_launch_attributes(scenario, cold, options, field):
    assert scenario("square", 128, 64, *options, cache_dir=cold).out == "0\n"
    (entry,) = cold.iterdir()
    assert field in entry.read_bytes()


def test_the_cpu_skips_a_gpus_options_but_refuses_a_cooperative_launch(scenario, device, release):
    if device != "cpu" or release < (3, 3):
        pytest.skip("this test is only for the CPU, and uses an option that needs Triton 3.3")
    assert scenario("square", 16, 16, 2, 0, 1).out == "0\n"
    assert "all program instances" in scenario("square", 16, 16, 1, 1, 0).out


@only_on_gpu
def test_too_much_shared_memory_is_a_status(scenario):
    assert re.match(
        "error 4: kernels::square: .*262144 bytes",
        scenario("square", 64, 1024).out,
    )


@only_on_gpu
def test_too_many_threads_is_a_status(scenario):
    assert scenario("warps", 32).out == ""
    assert scenario("warps", 64).out.startswith(("error 4", "error 3"))


@only_on_gpu
def test_a_grid_beyond_the_cards_limit_names_its_axis(scenario):
    assert scenario("grid", 1, 65536, 1).out.startswith("error 1: kernels::add: the grid's y axis")


@only_on_gpu
def test_a_kernel_is_loaded_again_after_a_device_reset(scenario):
    result = scenario("reset")
    assert (result.out.split(), len(result.events)) == (["4", "4"], 2)


@only_on_gpu
def test_with_no_card_visible_a_launch_is_a_status(scenario):
    assert scenario("no_device", CUDA_VISIBLE_DEVICES="").out.startswith(
        "error 5: kernels::add: cannot use the current device"
    )
