"""Tests the launcher with the stand-in DTK, which checks each load and each launch."""

import pytest
from support.running import says
from support.stand_in import recorded

pytestmark = pytest.mark.slow


@pytest.fixture
def cards(tmp_path):
    yield lambda *targets: (tmp_path / "stand-in.cards").write_text(" ".join(targets))
    assert recorded(tmp_path, "refusal") == []


@pytest.mark.usefixtures("cards")
def test_a_miss_is_compiled_for_the_cards_target(on_stand_in, tmp_path):
    assert on_stand_in("add", "kernels", 19, 1, 0, 0).out == "101 119 -1\n"
    assert [(load["target"], load["wave"]) for load in recorded(tmp_path, "load")] == [
        ("gfx906", 64)
    ]
    (launch,) = recorded(tmp_path, "launch")
    assert launch["threads"] == 256
    assert launch["values"][3:] == [19, 0, 0]


@pytest.mark.usefixtures("cards")
def test_a_huge_grid_reaches_the_driver_unchanged(on_stand_in, tmp_path):
    assert on_stand_in("grid", 65536, 256, 256).out == ""
    assert recorded(tmp_path, "launch")[0]["grid"] == [65536, 256, 256]


@pytest.mark.usefixtures("cards")
def test_an_axis_has_fewer_than_2_to_the_32_threads(on_stand_in):
    assert on_stand_in("grid", 2**24 - 1, 2**31 - 1, 1).out == ""
    assert on_stand_in("grid", 2**24, 1, 1).out.startswith(
        "error 1: kernels::add: the grid's x axis"
    )


@pytest.mark.usefixtures("cards")
def test_a_new_thread_gets_a_context(on_stand_in):
    assert on_stand_in("new_thread").out == "4\n"


def test_each_card_has_its_own_module_and_opt_in(on_stand_in, cards, tmp_path):
    cards("gfx906", "gfx906")
    assert on_stand_in("devices", "reverse", 0, 1, 0).out.split() == ["0", "1", "0"]
    assert [load["device"] for load in recorded(tmp_path, "load")] == [0, 1]
    assert [(e["device"], e["shared"]) for e in recorded(tmp_path, "opt-in")] == [
        (0, 65536),
        (1, 65536),
    ]
    assert [(e["device"], e["shared"]) for e in recorded(tmp_path, "launch")] == [
        (0, 65536),
        (1, 65536),
        (0, 65536),
    ]


def test_cards_of_two_targets_each_get_their_own_code(on_stand_in, cards, tmp_path):
    cards("gfx906", "gfx90a")
    assert on_stand_in("devices", "add", 0, 1).out.split() == ["4", "0", "4", "1"]
    assert [load["target"] for load in recorded(tmp_path, "load")] == ["gfx906", "gfx90a"]


def test_a_card_with_no_variant_reports_both_targets(on_stand_in, cards):
    cards("gfx936")
    out = on_stand_in("devices", "frozen", 0).out
    assert "no variant fits this call on gfx936" in out
    assert says(out, "for gfx906", "Add gfx936")


@pytest.mark.usefixtures("cards")
def test_limits_of_64_lane_cards_are_statuses(on_stand_in):
    assert says(on_stand_in("devices", "reverse_more", 0).out, "131072 bytes", "65536")
    assert on_stand_in("warps", 16).out == ""
    assert says(on_stand_in("warps", 32).out, "2048 threads", "1024")


@pytest.mark.usefixtures("cards")
def test_a_buffers_size_allows_the_2_gb_hint(on_stand_in):
    assert "[*fp32:16, *fp16:16:2GB]" in on_stand_in("pointers").err


@pytest.mark.usefixtures("cards")
def test_a_cooperative_launch_goes_through_hip(on_stand_in, tmp_path):
    assert on_stand_in("together", 80, 100_000).out == (
        "error 4: kernels::square_with: a cooperative launch runs all its blocks at the same "
        "time, and the card cannot run this many blocks. Use a smaller grid.\n"
    )
    (launch,) = recorded(tmp_path, "launch")
    assert (launch["cooperative"], launch["grid"]) == (True, [80, 1, 1])


def test_the_card_that_hip_calls_gfx916_runs_gfx906_code(on_stand_in, cards, tmp_path):
    cards("gfx916")
    assert on_stand_in("devices", "frozen", 0).out == "0\n"
    assert [load["target"] for load in recorded(tmp_path, "load")] == ["gfx906"]


def test_with_no_card_a_launch_is_a_status(on_stand_in, cards):
    cards()
    assert on_stand_in("no_device").out.startswith(
        "error 5: kernels::add: cannot use the current device"
    )


@pytest.mark.usefixtures("cards")
def test_unloading_a_plugin_unloads_its_modules(on_stand_in, tmp_path):
    assert on_stand_in("plugin", on_stand_in.directory / "libplugin.so").out.split()[0] == "6"
    assert len(recorded(tmp_path, "load")) == len(recorded(tmp_path, "unload")) == 100
