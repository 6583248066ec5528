"""Tests finding ROCm, and telling it from DTK, on a file system of stub files."""

import pytest
from support.stand_in import ROCMINFO

from infini_build.errors import BuildError
from infini_build.platforms import PLATFORMS
from infini_build.toolkits.selection import Earlier, select

HEADER = {"include/hip/hip_runtime_api.h": ""}


def rocm(machine, place="opt/rocm", library="lib", cards=""):
    files = {f"{library}/libamdhip64.so.6": "", "bin/rocminfo": ROCMINFO, "bin/cards": cards}
    return machine.write(files | HEADER | {".info/version": "6.3.3-74\n"}, place)


@pytest.mark.parametrize(
    ("place", "library", "variable"),
    [
        ("opt/rocm", "lib", ""),
        ("opt/rocm-6.3.3", "lib", ""),
        ("usr", "lib/x86_64-linux-gnu", ""),
        ("usr", "lib64", ""),
        ("home/sdk", "lib", "ROCM_PATH"),
        ("home/sdk", "lib", "HIP_PATH"),
    ],
)
def test_it_is_detected_with_its_cards(machine, place, library, variable):
    root = rocm(machine, place, library, cards="gfx942 gfx1100")
    chosen = select(machine.host({variable: root} if variable else {}))
    assert (chosen.device, chosen.architectures) == ("amd", ["gfx942", "gfx1100"])
    assert (chosen.toolkit.root, chosen.toolkit.version) == (root, "6.3.3")
    assert chosen.toolkit.run_path == ([] if place == "usr" else [root / library])


def test_the_kernel_driver_tells_the_two_vendors_cards_apart(machine):
    rocm(machine)
    machine.dtk()
    node = "vendor_id {}\nsimd_count 4\ngfx_target_version {}\n"
    for vendor, version, expected in [(0x1002, 90010, "amd"), (0x1D94, 90006, "hygon")]:
        machine.write(
            {"sys/class/kfd/kfd/topology/nodes/1/properties": node.format(vendor, version)}
        )
        assert select(machine.host()).device == expected


def test_a_dtk_in_rocm_path_is_no_rocm(machine):
    root = machine.dtk(files=HEADER | {"lib/libamdhip64.so": ""}, cards="gfx906")
    assert select(machine.host({"ROCM_PATH": root})).device == "hygon"
    with pytest.raises(BuildError, match="Hygon's DTK"):
        select(machine.host({"ROCM_PATH": root}, INFINI_DEVICE="amd"))


@pytest.mark.parametrize(
    ("toolkits", "architectures", "device"),
    [
        ("rocm", "gfx906", "amd"),
        ("dtk", "gfx942", "hygon"),
        ("rocm dtk", "gfx942", "amd"),
        ("rocm dtk", "gfx906", "hygon"),
        ("rocm dtk", "gfx92a", "hygon"),
        ("rocm dtk", "gfx942;gfx936", "hygon"),
    ],
)
def test_an_architecture_of_both_vendors_follows_the_toolkit(
    machine, toolkits, architectures, device
):
    if "rocm" in toolkits:
        rocm(machine)
    if "dtk" in toolkits:
        machine.dtk()
    assert select(machine.host(INFINI_ARCHITECTURES=architectures)).device == device


def test_the_named_or_earlier_device_comes_first(machine):
    root, _ = rocm(machine), machine.dtk()
    assert select(machine.host(INFINI_ARCHITECTURES="gfx906", WITH_AMD="ON")).device == "amd"
    host = machine.host(INFINI_ARCHITECTURES="gfx906")
    assert select(host, Earlier("amd", root, [])).device == "amd"
    with pytest.raises(BuildError, match="Two accelerators"):
        select(machine.host(INFINI_ARCHITECTURES="gfx936", INFINI_DEVICE="amd"))


def test_with_no_toolkit_the_usual_one_is_asked_for(machine):
    for architecture, variable in [("gfx942", "ROCM_PATH"), ("gfx906", "DTK_ROOT")]:
        with pytest.raises(BuildError, match=f"Set {variable}"):
            select(machine.host(INFINI_ARCHITECTURES=architecture))


def test_waves_have_32_lanes_from_gfx10():
    names = ("gfx906", "gfx90a", "gfx950", "gfx1030", "gfx1201")
    assert [PLATFORMS["amd"].card_facts(n)["warp_size"] for n in names] == [64, 64, 64, 32, 32]
