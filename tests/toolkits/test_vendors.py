"""Tests finding the other vendors' toolkits and cards, on a file system of stub files."""

import pytest

from infini_build.errors import BuildError
from infini_build.platforms import PLATFORMS
from infini_build.toolkits.selection import ask_for_architecture, select, select_toolkit

# Each entry has the toolkit's usual directory, the files in it, and a card's device node.
MACHINES = {
    "iluvatar": (
        "usr/local/corex",
        "cuda_runtime.h lib64/libcudart.so lib64/libcuda.so.1",
        "iluvatar0",
    ),
    "metax": ("opt/maca", "mcr/mc_runtime.h lib/libmcruntime.so", "mxcd"),
    "moore": ("usr/local/musa", "musa_runtime.h lib/libmusart.so lib/libmusa.so", "mtgpu.0"),
    "cambricon": (
        "usr/local/neuware",
        "cnrt.h lib64/libcnrt.so lib64/libcndrv.so",
        "cambricon_dev0",
    ),
    "ascend": (
        "usr/local/Ascend/ascend-toolkit/latest",
        "acl/acl.h lib64/libascendcl.so",
        "davinci3",
    ),
    "thead": ("usr/local/PPU_SDK/CUDA_SDK", "cuda_runtime.h lib64/libcudart.so.12", "alixpu_ppu0"),
    "mars": ("opt/hpcc", "hcr/hc_runtime.h lib/libhcruntime.so", "htcd"),
}


def install(machine, name, place=None, card=False):
    usual, names, node = MACHINES[name]
    header, *libraries = names.split()
    machine.write({f"dev/{node}": ""} if card else {})
    return machine.write(dict.fromkeys([f"include/{header}", *libraries], ""), place or usual)


@pytest.mark.parametrize("name", MACHINES)
def test_it_is_detected_once_it_has_both_toolkit_and_card(machine, name):
    root = install(machine, name)
    chosen = select(machine.host())
    assert chosen.device == "cpu"
    assert [str(root) in notice for notice in chosen.unused_toolkits] == [True]

    install(machine, name, card=True)
    chosen = select(machine.host())
    assert (chosen.device, chosen.toolkit.root, chosen.warnings) == (name, root, [])
    assert chosen.toolkit.libraries[0].parent in chosen.toolkit.run_path
    # A stub cannot report the card's architecture, and the architecture is never guessed.
    assert chosen.architectures == []
    if name in {"iluvatar", "metax", "moore"}:
        assert "unidentified" in ask_for_architecture(PLATFORMS[name], chosen.cards)


@pytest.mark.parametrize("name", MACHINES)
def test_a_card_with_no_toolkit_names_the_variable(machine, name):
    machine.write({f"dev/{MACHINES[name][2]}": ""})
    (warning,) = select(machine.host()).warnings
    assert f"Set {PLATFORMS[name].root_variable} to its directory" in warning


def test_a_control_node_is_no_card(machine):
    install(machine, "ascend")
    machine.write({"dev/davinci_manager": ""})
    assert select(machine.host()).device == "cpu"


@pytest.mark.parametrize(
    ("name", "variables"),
    [
        ("moore", ["MUSA_ROOT", "MUSA_HOME", "MUSA_PATH"]),
        ("ascend", ["ASCEND_HOME", "ASCEND_HOME_PATH"]),
        ("thead", ["THEAD_CUDA_ROOT", "PPU_CUDA_ROOT"]),
    ],
)
def test_the_first_variable_that_is_set_is_used_or_refused(machine, name, variables):
    install(machine, name)
    env = {variable: install(machine, name, variable) for variable in variables}
    for variable in variables:
        assert select(machine.host(env, INFINI_DEVICE=name)).toolkit.root.name == variable
        with pytest.raises(BuildError, match=rf"\({variable}\): it has no include/"):
            select(machine.host(env | {variable: machine.root}, INFINI_DEVICE=name))
        del env[variable]


def test_t_heads_sdk_is_not_taken_for_nvidias(machine):
    root = machine.cuda("apps/PPU_SDK/CUDA_SDK")
    machine.nvidia_cards("8.0")
    machine.write({"dev/alixpu_ppu0": ""})
    env = {"CUDA_HOME": root, "PPU_SDK_ROOT": root.parent}
    chosen = select(machine.host(env))
    assert (chosen.device, chosen.toolkit.root) == ("thead", root)
    assert select(machine.host(env, CUDAToolkit_ROOT=root)).device == "nvidia"


def test_another_vendors_parts_change_nothing_for_nvidia_or_the_cpu(machine):
    assert select(machine.host({"MACA_PATH": "/nowhere"})).device == "cpu"
    install(machine, "moore")
    cuda = machine.cuda()
    assert select_toolkit(machine.host()).root == cuda
    install(machine, "moore", card=True)
    machine.nvidia_cards("9.0")
    assert select(machine.host()).device == "nvidia"


def test_moores_driver_library_may_be_the_systems(machine):
    root = install(machine, "moore")
    (root / "lib/libmusa.so").unlink()
    with pytest.raises(BuildError, match=r"it has no libmusa\.so"):
        select(machine.host(INFINI_DEVICE="moore"))
    system = machine.write({"libmusa.so.1": ""}, "usr/lib/x86_64-linux-gnu")
    toolkit = select(machine.host(INFINI_DEVICE="moore")).toolkit
    assert (toolkit.libraries[1].parent, toolkit.run_path) == (system, [root / "lib"])


@pytest.mark.parametrize(
    ("text", "device", "architectures"),
    [
        ("PH1,mp_22", "moore", ["mp_31", "mp_22"]),
        ("xcore1002", "metax", ["xcore1000"]),
        ("ivcore11", "iluvatar", ["ivcore11"]),
    ],
)
def test_an_architecture_implies_its_device(machine, text, device, architectures):
    install(machine, device)
    chosen = select(machine.host(INFINI_ARCHITECTURES=text))
    assert (chosen.device, chosen.architectures) == (device, architectures)


def test_the_newest_release_is_taken_and_its_version_read(machine):
    install(machine, "metax", "opt/maca-2.9")
    root = install(machine, "metax", "opt/maca-2.33")
    (root / "Version.txt").write_text("Version:2.33.0.6\n")
    toolkit = select(machine.host(INFINI_DEVICE="metax")).toolkit
    assert (toolkit.root, toolkit.version) == (root, "2.33.0.6")
