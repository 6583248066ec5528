"""Tests launchers on the other vendors' stand-ins, built by stand-ins for their Tritons."""

import json

import pytest
from support.running import EXAMPLES, PACKAGES, build, infini_build, run, says, write_project
from support.stand_in import recorded, vendor_triton
from support.vendors import VENDORS

pytestmark = pytest.mark.slow

KERNEL = EXAMPLES / "vector_add/add.py"
ADD = f'infini_add_jit_launcher(k SOURCE "{KERNEL}" KERNEL add CONSTANTS BLOCK=1024'


@pytest.fixture
def options(vendor, gfx906, tmp_path):
    def give(name, **settings):
        python = vendor_triton(tmp_path / "triton", "vendor_fork.py", **settings)
        return [f"-D{VENDORS[name].variable}={vendor(name)}", f"-DINFINI_JIT_PYTHON={python}"]

    return give


@pytest.mark.parametrize(
    ("name", "capability", "architecture", "settings"),
    [
        ("moore", 302, "mp_32", {"target": ["musa", 32, 32], "root_variable": "MUSA_HOME"}),
        pytest.param(
            "moore",
            202,
            "mp_22",
            {"target": ["musa", 22, 128], "path": True},
            marks=pytest.mark.repeat,
        ),
        pytest.param(
            "metax",
            1002,
            "xcore1000",
            {"target": ["maca", 80, 64], "root_variable": "MACA_PATH"},
            marks=pytest.mark.repeat,
        ),
        pytest.param(
            "iluvatar", 701, "ivcore11", {"target": ["corex", 71, 64]}, marks=pytest.mark.repeat
        ),
        pytest.param(
            "iluvatar", 800, "ivcore20", {"target": ["cuda", 80, 64]}, marks=pytest.mark.repeat
        ),
    ],
)
def test_the_card_is_detected_and_the_example_runs(
    options, name, capability, architecture, settings, tmp_path
):
    directory = tmp_path / "build"
    directory.mkdir()
    (directory / "stand-in.capability").write_text(str(capability))
    built = build(
        EXAMPLES / "vector_add",
        directory,
        *options(name, **settings),
        "--device",
        name,
        cwd=directory,
    )
    assert f"architectures: {architecture}" in built.out
    assert "untested on hardware" in built.out

    env = {"PATH": "/usr/bin:/bin", "INFINI_JIT_LOG": 1, "INFINI_JIT_CACHE_DIR": tmp_path / "cache"}
    result = run(directory / "vector_add", env=env, clean=True, cwd=directory)
    assert result.out.count(", 0 wrong") == 3
    assert sum(event.startswith("compile ") for event in result.events) == 2
    assert recorded(directory, "refusal") == []
    assert {launch["threads"] for launch in recorded(directory, "launch")} == {
        4 * settings["target"][2]
    }

    (directory / "stand-in.capability").write_text("9909")
    refused = run(directory / "vector_add", env=env, clean=True, cwd=directory, status=1)
    assert "compute capability, 99.9" in refused.err


def test_moore_tunes_and_restores_with_no_asynchronous_allocation(options, tmp_path):
    words = [*options("moore", target=["musa", 31, 32]), "--arch", "ph1"]
    build(PACKAGES / "decorated", tmp_path / "build", *words)
    env = {"INFINI_JIT_LOG": 1, "INFINI_JIT_CACHE_DIR": tmp_path / "cache"}
    result = run(tmp_path / "build/scenarios", "bump", 100, env=env, cwd=tmp_path)
    assert "choose the fastest config" in result.err
    # The stand-in does not run this kernel, so these are the values that were saved and restored.
    assert result.out == "5 5 5\n"
    assert recorded(tmp_path, "refusal") == []


def test_upstreams_triton_is_never_taken_for_iluvatars(vendor, tmp_path):
    project = write_project(tmp_path / "project", f"{ADD})")
    words = ["--arch", "ivcore20", f"-DCOREX_ROOT={vendor('iluvatar')}"]
    assert (
        "has no back end for ivcore20" in build(project, tmp_path / "build", *words, status=1).words
    )


def test_a_vendors_triton_builds_for_the_cpu_too(options, tmp_path):
    words = [*options("metax", target=["maca", 80, 64]), "--device", "cpu", "-DEXAMPLE_JIT=OFF"]
    build(EXAMPLES / "vector_add", tmp_path / "build", *words, step="test")


@pytest.mark.parametrize("name", ["thead", "mars"])
def test_the_rest_refuse_a_launcher_but_for_the_cpu(vendor, name, tmp_path):
    words = ["--device", name, f"-D{VENDORS[name].variable}={vendor(name)}"]
    project = write_project(tmp_path / "project", f"{ADD} DEVICE cpu NAME first)\n{ADD})")
    said = build(project, tmp_path / "build", *words, step="configure", status=1).words
    assert "CMakeLists.txt:5 (infini_add_jit_launcher)" in said
    assert f"infini_add_jit_launcher does not support {name}" in said
    assert says(said, "supports: cpu, nvidia", "ascend.")


def test_a_cpu_launcher_runs_in_a_build_for_mars(vendor, tmp_path):
    main = """
        #include <k/add.h>
        int main() {
          float x[] = {1, 2};
          return k::add({1}, nullptr, x, x, x, 2).ok() ? static_cast<int>(x[1]) : 1;
        }
    """
    cmake = f"{ADD} DEVICE cpu)\nadd_executable(main main.cc)\ntarget_link_libraries(main k)"
    project = write_project(tmp_path / "project", cmake, {"main.cc": main})
    build(project, tmp_path / "build", "--device", "mars", f"-DHPCC_PATH={vendor('mars')}")
    run(tmp_path / "build/main", status=4)


def test_device_sources_are_refused(vendor, tmp_path):
    project = write_project(tmp_path / "project", "infini_enable_device_language()")
    words = ["--device", "mars", f"-DHPCC_PATH={vendor('mars')}"]
    said = build(project, tmp_path / "build", *words, status=1).words
    assert says(said, "nvidia and hygon", "for mars")


def test_doctor_has_an_entry_for_each_and_tries_the_chosen_one(vendor, options):
    env = {described.variable: vendor(name) for name, described in VENDORS.items()}
    words = options("metax", target=["maca", 80, 64])
    report = json.loads(infini_build("doctor", "--json", "--device", "metax", *words, env=env).out)
    for name in VENDORS:
        assert report["platforms"][name]["toolkit"]["root"] == str(vendor(name))
    assert report["platforms"]["moore"]["cards"] == ["mp_31"]
    assert [check["status"] for check in report["checks"]] == ["ok"] * 9

    said = infini_build(
        "doctor", "--device", "thead", env={"THEAD_CUDA_ROOT": vendor("thead")}
    ).words
    assert "ok link the runtime skipped copy to the card and back no card is visible" in said
    assert "mars /opt/hpcc: there is no such directory; set HPCC_PATH" in said


@pytest.mark.parametrize(
    ("name", "architecture", "settings"),
    [
        ("iluvatar", "ivcore11", {"target": ["cuda", 71, 64], "flagtree": True}),
        ("metax", "xcore1500", {"target": ["maca", 86, 64]}),
        ("metax", "xcore1600", {"target": ["maca", 89, 64]}),
    ],
)
def test_a_variant_compiles_with_no_card(options, name, architecture, settings, tmp_path):
    project = write_project(tmp_path / "project", f'{ADD} SIGNATURES "*fp32, *fp32, *fp32, i32")')
    words = [*options(name, **settings), "--arch", architecture]
    build(project, tmp_path / "build", *words, step="configure")
    run("ninja", "-C", tmp_path / "build", "infini-build/launchers/k/add.cc")
    embedded = (tmp_path / "build/infini-build/launchers/k/add.bin").read_bytes()
    assert f"\ntarget {architecture}\n".encode() in embedded
