"""Tests how the device and its architectures are chosen."""

import pytest

from infini_build.errors import BuildError
from infini_build.toolkits.selection import Earlier, select


@pytest.mark.parametrize(
    ("variables", "device", "architectures"),
    [
        ({"INFINI_DEVICE": "Hygon"}, "hygon", []),
        ({"INFINI_DEVICE": "cpu;nvidia"}, "nvidia", []),
        ({"INFINI_DEVICE": "cpu", "WITH_HYGON": "ON"}, "cpu", []),
        ({"INFINI_DEVICE": "nvidia", "WITH_HYGON": "ON"}, "nvidia", []),
        ({"WITH_CPU": "ON", "WITH_HYGON": "on", "WITH_NVIDIA": "OFF"}, "hygon", []),
        ({"AUTO_DETECT_DEVICES": "OFF"}, "cpu", []),
        ({"HYGON_ARCH": "gfx936"}, "hygon", ["gfx936"]),
        ({"HYGON_ARCH": "gfx936", "WITH_NVIDIA": "1"}, "nvidia", []),
        (
            {"INFINI_ARCHITECTURES": "GFX928, gfx936:sramecc+:xnack-;gfx928"},
            "hygon",
            ["gfx928", "gfx936"],
        ),
        (
            {"INFINI_ARCHITECTURES": "80;9.0;sm_90a;100-real"},
            "nvidia",
            ["sm_80", "sm_90", "sm_100"],
        ),
    ],
)
def test_what_is_asked_for_is_chosen(machine, variables, device, architectures):
    machine.dtk()
    machine.cuda()
    chosen = select(machine.host(**variables))
    assert (chosen.device, chosen.architectures, chosen.warnings) == (device, architectures, [])


@pytest.mark.parametrize(
    ("variables", "said"),
    [
        ({"INFINI_DEVICE": "nvidia;hygon"}, "Two accelerators"),
        ({"INFINI_ARCHITECTURES": "sm_90;gfx936"}, "Two accelerators"),
        ({"WITH_HYGON": "ON", "INFINI_ARCHITECTURES": "sm_90"}, "Two accelerators"),
        ({"INFINI_DEVICE": "tpu"}, "'tpu' .* is not a device"),
        ({"WITH_METAX": "ON"}, r"No usable MACA toolkit(.|\n)*Set MACA_PATH"),
        ({"WITH_HYGON": "maybe"}, "Set it to ON or OFF"),
        ({"INFINI_ARCHITECTURES": "native"}, "'native', in INFINI_ARCHITECTURES, is not an"),
        ({"INFINI_ARCHITECTURES": "gfx928", "HYGON_ARCH": "gfx936"}, "disagree"),
        ({"INFINI_DEVICE": "hygon"}, r"No usable DTK was found(.|\n)*Set DTK_ROOT"),
        ({"INFINI_DEVICE": "nvidia"}, r"No usable CUDA toolkit(.|\n)*Set CUDAToolkit_ROOT"),
    ],
)
def test_what_cannot_be_given_is_refused(machine, variables, said):
    with pytest.raises(BuildError, match=said):
        select(machine.host(**variables))


def test_a_bare_machine_gets_the_cpu_and_is_told_why(machine):
    chosen = select(machine.host())
    assert (chosen.device, chosen.warnings) == ("cpu", [])
    assert "no accelerator" in chosen.reason


def test_the_accelerator_with_both_card_and_toolkit_is_detected(machine):
    machine.cuda()
    machine.dtk(cards="gfx936 gfx928 gfx936")
    chosen = select(machine.host())
    assert (chosen.device, chosen.architectures, chosen.warnings) == (
        "hygon",
        ["gfx936", "gfx928"],
        [],
    )


def test_two_usable_accelerators_need_a_choice(machine):
    machine.cuda()
    machine.nvidia_cards("9.0", "8.6")
    assert select(machine.host()).architectures == ["sm_90", "sm_86"]
    machine.dtk(cards="gfx936")
    with pytest.raises(BuildError, match="Two accelerators are present"):
        select(machine.host())


def test_a_card_alone_gets_a_warning_and_a_toolkit_alone_gets_a_notice(machine):
    machine.dtk()
    machine.nvidia_cards("9.0")
    chosen = select(machine.host())
    assert chosen.device == "cpu"
    assert ["CUDAToolkit_ROOT" in text for text in chosen.warnings] == [True]
    assert ["-DINFINI_ARCHITECTURES=gfx936" in text for text in chosen.unused_toolkits] == [True]


def test_a_login_node_keeps_what_a_compute_node_found(machine):
    root = machine.dtk("home/dtk")
    chosen = select(machine.host(), Earlier("hygon", root, ["gfx936"]))
    assert (chosen.device, chosen.architectures) == ("hygon", ["gfx936"])


def test_the_newest_cuda_is_found_and_its_stubs_stay_out_of_the_run_path(machine):
    machine.cuda("usr/local/cuda-9.2", 9020)
    newest = machine.cuda("usr/local/cuda-12.10", 12100)
    machine.cuda("usr/local/cuda-12.9", 12090)
    toolkit = select(machine.host(INFINI_DEVICE="nvidia")).toolkit
    assert (toolkit.version, toolkit.run_path) == ("12.10", [newest / "lib64"])
    assert toolkit.optional_libraries == [newest / "lib64/stubs/libcuda.so"]
    with pytest.raises(BuildError, match=r"it is CUDA 9\.2, and 11\.8 or later is needed"):
        select(
            machine.host(
                INFINI_DEVICE="nvidia", CUDAToolkit_ROOT=machine.root / "usr/local/cuda-9.2"
            )
        )


def test_dtks_imitation_is_never_taken_for_cuda(machine):
    machine.dtk()
    layer = machine.cuda("opt/dtk-26.04/cuda/cuda-12")
    with pytest.raises(BuildError, match="it is part of Hygon's DTK"):
        select(machine.host({"CUDA_PATH": layer}, INFINI_DEVICE="nvidia"))
