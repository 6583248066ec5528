"""Tests finding DTK in every way that it is known to be installed."""

import pytest
from support.running import run

from infini_build.errors import BuildError
from infini_build.toolkits import hsa, hygon, shell
from infini_build.toolkits.dtk import find_dtk
from infini_build.toolkits.selection import select

ROOTS = [
    ("opt/dtk-22.10.1", None, "22.10.1"),
    ("opt/dtk-23.10", "cuda", "23.10"),
    ("public/software/compiler/rocm/dtk-23.10", "cuda", "23.10"),
    ("usr/local/dtk-24.04.3", None, "24.04.3"),
    ("public/software/compiler/dtk/24.04.1", None, "24.04.1"),
    ("opt/dtk-25.04.1", "cuda/cuda", "25.04.1"),
    ("public/software/compiler/dtk-25.04", "cuda/cuda-12", "25.04"),
    ("opt/dtk-25.04.2-DCC2510-1215-2-centos7", "cuda", "25.04.2"),
    ("opt/dtk-26.04", "cuda/cuda-11", "26.04"),
    ("opt/dtk/dtk-26.04", "cuda/cuda", "26.04"),
    ("public/software/dtk/26.04", "cuda/cuda-12", "26.04"),
    ("opt/dtk-26.10", "cuda/cuda-12", "26.10"),
    ("opt/dtk", "cuda/cuda", ""),
]
HIP_HEADERS = {"include/hip/hip_runtime_api.h": ""}


def hygon_toolkit(host):
    return hygon.find_toolkit(host).found


@pytest.mark.parametrize(("place", "layer", "version"), ROOTS)
def test_each_root_and_layer_is_found_from_an_empty_environment(machine, place, layer, version):
    root = machine.dtk(place, layer=layer, files=HIP_HEADERS)
    toolkit = hygon_toolkit(machine.host())
    assert (toolkit.root, toolkit.version, toolkit.api) == (
        root,
        version,
        "cuda" if layer else "hip",
    )
    assert toolkit.include_directories == [root / (layer or "") / "include"]
    assert toolkit.run_path[0] == (root / layer / "lib64" if layer else root / "lib")


def test_a_layer_may_keep_its_files_under_targets(machine):
    names = (
        "include/cuda.h",
        "lib/libcuda.so.560.35.03",
        "lib/libcuda.so.1",
        "lib/libcudart.so.12",
    )
    root = machine.dtk(
        layer=None, files={f"cuda/cuda-12/targets/x86_64-linux/{name}": "" for name in names}
    )
    base = root / "cuda/cuda-12/targets/x86_64-linux"
    assert hygon_toolkit(machine.host()).libraries[:2] == [
        base / "lib/libcudart.so.12",
        base / "lib/libcuda.so.1",
    ]


def test_the_newest_whole_layer_is_used(machine):
    machine.dtk(layer="cuda/cuda-9")
    root = machine.dtk(layer="cuda/cuda-12", files={"cuda/cuda-13/include/cuda.h": ""})
    (root / "cuda/cuda").symlink_to("gone")
    assert find_dtk(machine.host()).found.cuda.root == root / "cuda/cuda-12"


@pytest.mark.parametrize(
    ("files", "version"),
    [
        ({".dtk_version": "DTK-25.04"}, "25.04"),
        ({".dtk_version": "built 12.31\nDTK-26.04-rc4\nDTK-24.04\n"}, "26.04"),
        ({".dtk_version": "DTK-26.10-release", ".info/rocm_version": "25.04"}, "26.10"),
        ({".dtk_version": "\ufeffDTK-26.04\r\n".encode()}, "26.04"),
        ({".dtk_version": "DTK-26.04\r\n".encode("utf-16")}, "26.04"),
        ({".info/rocm_version": "26.04\n", "modulefile": "DTK-24.04"}, "26.04"),
        ({".info/version-dev": "26.10"}, "26.10"),
        ({".info/version-libs": "26.10"}, "26.10"),
        ({".info/version-utils": "26.10"}, "26.10"),
        ({".info/version": "6.3.25521", "modulefile": "DTK-24.04"}, ""),
    ],
)
def test_each_version_file_is_read(machine, files, version):
    machine.dtk("opt/dtk", files=files)
    assert find_dtk(machine.host()).found.version == version


def test_the_link_is_preferred_and_is_not_resolved(machine):
    machine.dtk("opt/dtk-26.10", files={})
    (machine.root / "opt/dtk").symlink_to(
        machine.dtk("opt/dtk-25.04.2", files={".dtk_version": "DTK-25.04"}).name
    )
    toolkit = hygon_toolkit(machine.host())
    assert (toolkit.triton_environment["ROCM_PATH"], toolkit.version) == (
        machine.root / "opt/dtk",
        "25.04.2",
    )


def test_without_the_link_versions_are_compared_as_numbers(machine):
    for version in ("25.04.2", "25.04.10", "23.10"):
        machine.dtk(f"opt/dtk-{version}", files={})
    assert find_dtk(machine.host()).found.version == "25.04.10"
    root = machine.dtk()
    toolkit = hygon_toolkit(machine.host())
    parts = [*toolkit.libraries, *toolkit.include_directories, *toolkit.run_path]
    assert all(path.is_relative_to(root) or "hyhal" in path.parts for path in parts)


@pytest.mark.parametrize(
    ("variable", "inside"),
    [("DTKROOT", ""), ("DTK_PATH", ""), ("DTK_HOME", ""), ("ROCM_PATH", ""), ("HIP_PATH", "hip"),
     ("CUDA_PATH", "cuda/cuda-12"), ("PATH", "bin"), ("CMAKE_PREFIX_PATH", ""),
     ("LD_LIBRARY_PATH", "lib")],
)  # fmt: skip
def test_a_loaded_module_beats_the_usual_places(machine, variable, inside):
    machine.dtk()
    root = machine.dtk("home/me/toolkit", files={"hip/lib/libgalaxyhip.so.5": ""})
    search = find_dtk(machine.host({variable: root / inside}))
    assert (search.found.root, search.origin, search.rejected) == (root, variable, [])


def test_rocm_path_inside_dtk_is_corrected_and_the_reason_is_given(machine):
    machine.dtk(files={".hyhal/hsa/lib/libhsa-runtime64.so": ""})
    root = machine.root / "opt/dtk"
    root.symlink_to("dtk-26.04")
    chosen = select(machine.host({"ROCM_PATH": root / ".hyhal"}, INFINI_DEVICE="hygon"))
    assert chosen.toolkit.triton_environment["ROCM_PATH"] == root
    assert chosen.notes == [
        f"Did not use {root}/.hyhal (ROCM_PATH): it lies inside the DTK in {root}, and is not "
        "its root"
    ]


def test_amds_rocm_is_not_dtk(machine):
    rocm = machine.write({"lib/libamdhip64.so.6": "", ".info/version": "6.3.0"}, "opt/rocm")
    root = machine.dtk()
    search = find_dtk(machine.host({"ROCM_PATH": rocm}))
    assert search.found.root == root
    assert "libgalaxyhip" in search.rejected[0].reason


@pytest.mark.parametrize("device", ["hygon", ""])
@pytest.mark.parametrize("place", ["nowhere", "opt/dtk-26.04/lib"])
def test_dtk_root_is_used_or_refused(machine, device, place):
    machine.dtk()
    other = machine.dtk("home/dtk")
    assert (
        hygon_toolkit(machine.host({"DTK_ROOT": machine.root / place}, DTK_ROOT=f"{other}/")).root
        == other
    )
    with pytest.raises(BuildError, match=rf"{place} \(DTK_ROOT\)"):
        select(machine.host({"DTK_ROOT": machine.root / place}, INFINI_DEVICE=device))


def test_the_run_path_has_the_driver_even_where_a_login_node_lacks_it(machine):
    names = (
        "dcc/gcvm/lib",
        "hip/lib",
        "llvm/lib",
        "lib64",
        "dushmem/lib",
        "opencl/lib",
        ".hyhal/hsa/lib",
        ".hyhal/rocm_smi/lib",
        ".hyhal/hydm/lib",
    )
    root = machine.dtk(files={f"{name}/library": "" for name in names})
    path = hygon_toolkit(machine.host()).run_path
    assert {root / name for name in names} <= set(path)
    assert path.index(machine.root / "opt/hyhal/lib") < path.index(root / ".hyhal/hsa/lib")
    assert machine.root / "usr/local/hyhal/lib" in path


@pytest.mark.parametrize(
    ("layer", "files", "api", "outcome"),
    [
        ("cuda", HIP_HEADERS, "HIP", "hip"),
        ("cuda", {}, "", "cuda"),
        (None, HIP_HEADERS, "cuda", "INFINI_HYGON_API is cuda, and it has no CUDA compatibility"),
        ("cuda", {}, "hip", "it has no HIP headers"),
        (None, {}, "", "no HIP headers .* and no CUDA compatibility layer"),
        ("cuda", {}, "opencl", "Set it to cuda or hip"),
    ],
)
def test_the_api_can_be_forced(machine, layer, files, api, outcome):
    machine.dtk(layer=layer, files=files)
    host = machine.host(INFINI_DEVICE="hygon", INFINI_HYGON_API=api)
    if outcome in {"cuda", "hip"}:
        assert select(host).toolkit.api == outcome
    else:
        with pytest.raises(BuildError, match=outcome):
            select(host)


def test_env_gives_the_paths_of_dtks_own_script(machine):
    root = machine.dtk("opt/dtk-26.10", files={"hipprofiler/bin/hipprof": ""})
    exports = shell.exports(hygon_toolkit(machine.host()))
    script = f'{exports}printf "%s\\n" "$PATH" "$CMAKE_PREFIX_PATH"'
    programs, packages = run("/bin/sh", "-c", script, clean=True).out.splitlines()
    assert f"{root}/hipprofiler/bin" in programs.split(":")
    assert packages == str(root)


@pytest.mark.parametrize("target", ["gfx92a", "gfx946", "gfx948"])
def test_the_newer_cards_are_detected(machine, target):
    machine.dtk(cards=target)
    assert select(machine.host()).architectures == [target]


def test_rocminfo_is_read_by_agent():
    text = """\
hyhal: warning: gfx000 is not a card
hygon module is loaded
*******
Agent 1
*******
  Name:                    Hygon C86 7380 32-core Processor
  Device Type:             CPU
*******
Agent 2
*******
  Name:                    gfx928
  Marketing Name:          K500SM_AI
  Device Type:             HCU
      Name:                    amdgcn-amd-amdhsa--gfx928:sramecc+:xnack-
*******
Agent 3
*******
  Name:                    ZIFANG
      Name:                    amdgcn-amd-amdhsa--gfx906:sramecc-:xnack-
*******
Agent 4
*******
  Name:                    gfx92a
"""
    for saved in (text, text.replace("\n", "\r\n")):
        cards = [name for name, _ in hsa.read_rocminfo(hygon.PLATFORM, saved)]
        assert cards == ["gfx928", "gfx906", "gfx92a"]


def test_without_rocminfo_the_kernel_driver_is_asked_and_never_a_fixed_list(machine):
    broken = {
        "bin/rocminfo": "#!/bin/sh\nexit 1\n",
        "bin/rocm_agent_enumerator": "#!/bin/sh\necho gfx938\n",
    }
    machine.dtk(files=broken)
    nodes = [
        (7572, 0, 0),
        (7572, 480, 90208),
        (7572, 240, 90106),
        (4098, 440, 90010),
        (7572, 320, 90210),
    ]
    for number, (vendor, simd, target) in enumerate(nodes):
        text = f"simd_count {simd}\nvendor_id {vendor}\ngfx_target_version {target}\n"
        machine.write({f"sys/class/kfd/kfd/topology/nodes/{number}/properties": text})
    chosen = select(machine.host({"AMDGPU_TARGETS": "gfx938"}))
    assert chosen.architectures == ["gfx928", "gfx906", "gfx92a"]


@pytest.mark.parametrize(("devices", "count"), [(["0x060000", "0x0b4000"], 1), (["0x060000"], 0)])
def test_a_dcus_pci_class_counts_and_a_bridge_does_not(machine, devices, count):
    root = machine.dtk()
    for number, kind in enumerate(devices):
        machine.write(
            {"vendor": "0x1d94\n", "class": f"{kind}\n"}, f"sys/bus/pci/devices/0000:0{number}:00.0"
        )
    assert hygon.count_pci_cards(machine.host()) == count
    assert find_dtk(machine.host()).found.root == root


@pytest.mark.parametrize("module", ["hycu", "hydcu"])
def test_the_drivers_version_is_read(machine, module):
    machine.write({f"sys/module/{module}/version": "6.3.16-V1.1.0c\n"})
    assert hygon.describe(machine.host(), None)["kernel driver"] == "6.3.16-V1.1.0c"


def test_amds_targets_are_named_and_so_is_the_card_that_they_miss(machine):
    bitcode = {f"amdgcn/bitcode/oclc_isa_version_{n}.bc": "" for n in (900, 906, 926, 928, 936)}
    machine.dtk(files=bitcode, cards="gfx928")
    with pytest.raises(
        BuildError,
        match=r"cannot build for gfx90a, gfx1100\.(.|\n)*DCU is gfx928, which is not among",
    ):
        select(machine.host(INFINI_ARCHITECTURES="gfx906;gfx90a;gfx1100"))
    assert (
        "DCU is gfx928, which is not among"
        in select(machine.host(INFINI_ARCHITECTURES="gfx906")).warnings[0]
    )
