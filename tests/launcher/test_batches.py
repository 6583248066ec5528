"""A Batch produces the same results as plain launches."""

import re

import pytest
from support.skipping import only_on_gpu
from support.stand_in import recorded

pytestmark = pytest.mark.slow

OTHER_DEVICE = "error 1: {}: the batch holds launches for another device."


def kinds(release, device):
    """Return one letter for each kind of call to test. See tests/packages/batches/random.cc."""
    usual = "moafz" + "p" * (release >= (3, 3)) + "t" * (release >= (3, 4))
    return usual + "scg" * (device == "nvidia" and release >= (3, 4))


def graphs(result):
    return sum(map(int, re.findall(r"remember a sequence: graphs (\d+)", result.err)))


def test_random_steps_give_the_results_of_plain_launches(batches, device, release):
    seeds = range(40 if device == "nvidia" else 10)
    result = batches("random", kinds(release, device), 60, *seeds)
    assert result.out == "1 1\n" * len(seeds)
    assert graphs(result) > 100 if device == "nvidia" else graphs(result) == 0


@only_on_gpu
def test_random_steps_give_the_same_results_with_overlap(overlapped_batches, device, release):
    result = overlapped_batches("random", kinds(release, device), 60, *range(40))
    assert result.out == "1 1\n" * 40
    assert graphs(result) > 100


@only_on_gpu
@pytest.mark.triton(3, 4)
def test_chains_that_overlap_keep_their_order(chains, device):
    """Each letter is a kind of call. See tests/packages/overlap/scenarios.cc."""
    for letters in ("mfrale", "EM=mfrlepacgd"):
        result = chains("chains", letters, 40)
        assert result.out == "0 0 0\n" * 40
        assert graphs(result) >= 40
        if letters.islower():
            assert set(re.findall(r"one by one (\d+)", result.err)) <= {"0", "1", "2"}


@pytest.mark.parametrize("api", ["cuda", pytest.param("hip", marks=pytest.mark.repeat)])
@pytest.mark.parametrize("opt_in", ["", "1"])
def test_a_dcu_gets_the_same_launches_and_graphs_only_if_asked(
    stand_in_runner, api, opt_in, tmp_path
):
    result = stand_in_runner("batches", api)("random", "mozp", 80, 5, graphs=opt_in, autotune=0)
    assert "error" not in result.out
    assert recorded(tmp_path, "refusal") == []
    launches = recorded(tmp_path, "launch")
    assert len(launches) > 2000
    assert launches[: len(launches) // 2] == launches[len(launches) // 2 :]
    assert bool(recorded(tmp_path, "patch")) == (graphs(result) > 0) == bool(opt_in)
    assert len(recorded(tmp_path, "graph")) == len(recorded(tmp_path, "end of graph"))


def test_a_hip_graph_is_renewed_before_its_patches_use_much_memory(stand_in_runner, tmp_path):
    assert stand_in_runner("batches")("patched", graphs=1).out == ""
    values = [launch["values"][1] for launch in recorded(tmp_path, "launch")]
    assert values == [3 + 2 * step for step in range(200) for _ in range(3)]
    # Each graph has two handles.
    assert len(recorded(tmp_path, "graph")) == len(recorded(tmp_path, "end of graph")) == 2 * 4


@pytest.mark.parametrize("call", ["add", "instantiate", "patch", "launch"])
def test_a_graph_call_that_fails_costs_only_speed(stand_in_runner, call, tmp_path):
    (tmp_path / "stand-in.broken").write_text(call)
    assert "error" not in stand_in_runner("batches")("random", "mo", 20, 5, graphs=1).out
    assert {refusal["why"] for refusal in recorded(tmp_path, "refusal")} == {call}
    launches = recorded(tmp_path, "launch")
    assert launches[: len(launches) // 2] == launches[len(launches) // 2 :]


def test_nothing_runs_before_submit_and_nothing_twice(batches):
    assert batches("waits").out == "4 0\n0 12\n4 15\n"


def test_a_failed_call_leaves_the_batch_as_it_was(batches):
    out = batches("failures").out
    assert re.findall(r"^error (\d): (\S+):", out, re.MULTILINE) == [
        *[("1", "kernels::mix")] * 2,
        ("3", "kernels::mix"),
        *[("1", "kernels::summed")] * 2,
        ("1", "kernels::mix"),
    ]
    assert out.endswith("\n2\n6 9\n")


def test_a_key_must_be_tuned_on_a_stream_first(batches, cold):
    first, _, *rest = batches("untuned", autotune=1, cache_dir=cold).out.splitlines()
    assert first.startswith("error 8: kernels::summed: the tuning key [total=*u32]")
    assert rest == ["0 9", "16"]


def test_its_memory_is_bounded(batches):
    refusal, state = batches("full").out.splitlines()
    assert refusal.startswith("error 4: kernels::mix: the batch is full.")
    assert state == "3"


def test_launchers_of_two_libraries_share_a_batch(batches):
    state = 0
    for value in (3, 3, 5, 5, 7, 7):
        state = state * 3 + 2 * value
    assert batches("libraries").out == f"{state}\n"


def test_a_capture_gets_the_arguments_of_its_own_step(batches):
    assert batches("captured").out == "90\n2110\n"


def test_it_can_be_submitted_again_or_destroyed_while_it_runs(batches):
    even, odd = (5 * 500 * sum(2 * step + 3 for step in range(i, 10, 2)) for i in (0, 1))
    assert batches("destroyed").out == f"{even} {odd}\n"


def test_it_serves_one_device_at_a_time(stand_in_runner, tmp_path):
    (tmp_path / "stand-in.cards").write_text("gfx906 gfx906")
    host, card, submit, *rest = stand_in_runner("batches")("two_devices", 1).out.splitlines()
    assert host.startswith(OTHER_DEVICE.format("on_host::mix"))
    assert card.startswith(OTHER_DEVICE.format("kernels::mix"))
    assert submit.startswith("error 1: Batch::Submit:")
    assert rest == ["1", "5"]
    assert [launch["device"] for launch in recorded(tmp_path, "launch")] == [0]


@only_on_gpu
def test_it_outlives_a_reset_of_the_device(batches):
    result = batches("reset")
    assert [line[:22] for line in result.out.splitlines()] == ["90", "error 1: Batch::Submit"] * 2
    assert graphs(result) >= 2


def test_a_bad_switch_is_named(batches):
    assert "INFINI_JIT_GRAPHS is 'yes'. Set it to 0 or 1." in batches("waits", graphs="yes").out
