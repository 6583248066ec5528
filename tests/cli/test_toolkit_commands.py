"""Tests the commands doctor and env."""

import json
import os
import venv

import pytest
from support.running import infini_build, run, write_files
from support.stand_in import recorded, vendor_triton

from infini_build.platforms import PLATFORMS
from infini_build.project.doctor import driver_warnings, examine, release_warnings
from infini_build.toolkits.host import Host


def doctor(*options, **more):
    report = json.loads(infini_build("doctor", "--json", *options, **more).out)
    return report, [check["status"] for check in report["checks"]]


@pytest.mark.slow
def test_doctor_runs_a_kernel_on_the_device(device):
    report, statuses = doctor("--device", device)
    assert (report["format"], report["device"], report["ok"], statuses) == (
        1,
        device,
        True,
        ["ok"] * 9,
    )
    assert report["checks"][2]["detail"].startswith("triton 3.")


@pytest.mark.slow
def test_doctor_explains_a_dtk_and_launches_on_its_card(dtk, gfx906, tmp_path):
    env = {"ROCM_PATH": dtk / ".hyhal", "STAND_IN_CARDS": gfx906}
    words = infini_build("doctor", "--device", "hygon", env=env, cwd=tmp_path).words
    assert f"root {dtk} found through ROCM_PATH version 26.04 api cuda" in words
    assert f"rejected {dtk}/.hyhal (ROCM_PATH): it lies inside the DTK" in words
    assert "cards gfx906" in words
    assert words.endswith("ok launch a tl.dot with scalar arguments ok capture and replay a graph")
    assert len(recorded(tmp_path, "launch")) == 4


@pytest.mark.slow
def test_on_a_login_node_doctor_compiles_and_skips_the_launch(dtk, gfx906):
    report, statuses = doctor("--arch", gfx906, f"-DDTK_ROOT={dtk}")
    assert (report["ok"], statuses) == (True, ["ok"] * 5 + ["skipped"] * 4)


@pytest.mark.slow
def test_doctor_fails_when_a_launch_does(dtk, gfx906, tmp_path):
    (tmp_path / "stand-in.cards").write_text("")
    report, statuses = doctor(
        "--device", "hygon", env={"DTK_ROOT": dtk, "STAND_IN_CARDS": gfx906}, cwd=tmp_path, status=1
    )
    assert statuses == ["ok"] * 5 + ["failed"] * 4
    assert "Malloc gave error" in report["checks"][5]["detail"]


@pytest.mark.slow
@pytest.mark.usefixtures("gfx906")
def test_doctor_finds_a_triton_that_compiles_everything_but_a_dot(dtk, tmp_path):
    env = {"INFINI_JIT_PYTHON": vendor_triton(tmp_path, mmac=True), "DTK_ROOT": dtk}
    report, statuses = doctor("--arch", "gfx936", env=env, status=1)
    assert statuses == ["ok"] * 4 + ["failed"] + ["skipped"] * 4
    assert f"{dtk} has no aillvm.\n  Install AICC there" in report["checks"][4]["detail"]


def test_doctor_warns_of_a_driver_that_is_too_old_for_the_dtk(dtk, tmp_path):
    write_files(tmp_path, {"sys/module/hycu/version": "6.3.16-V1.1.0c\n"})
    # With no compiler, doctor stops before it builds its project.
    variables = {"INFINI_DEVICE": "hygon", "DTK_ROOT": str(dtk), "CMAKE_CXX_COMPILER": "none"}
    report = examine(Host(variables=variables, root=tmp_path), lambda _: None)
    assert any("6.3.16-V1.1.0c, but DTK 26.04 needs 6.3.30" in text for text in report.warnings)


@pytest.mark.parametrize(
    ("driver", "dtk_version", "card", "needed"),
    [
        ("6.3.30-V1.4.1a", "26.04", "gfx936", None),
        ("6.3.8", "26.10", "gfx928", "6.3.30"),
        ("6.2.31", "25.04.2", "gfx928", None),
        ("6.2.31", "25.04.2", "gfx936", "6.3.8"),
        ("not loaded", "26.04", "gfx936", None),
        ("6.2.31", "", "gfx936", None),
    ],
)
def test_each_dtk_has_its_oldest_driver(driver, dtk_version, card, needed):
    warnings = driver_warnings(PLATFORMS["hygon"], driver, dtk_version, [card])
    assert [f"needs {needed} or later" in text for text in warnings] == [True] * bool(needed)


def test_doctor_says_how_to_fix_what_is_missing(tmp_path):
    venv.create(tmp_path, symlinks=True)
    env = {"INFINI_JIT_PYTHON": tmp_path / "bin/python", "PYTHONPATH": ""}
    report, statuses = doctor("--device", "cpu", env=env, status=1)
    assert statuses == ["ok", "ok", "failed", *["skipped"] * 4]
    assert "pip install triton" in report["checks"][2]["detail"]

    report, statuses = doctor(env={"DTK_ROOT": tmp_path}, status=1)
    assert statuses == ["failed"]
    assert report["platforms"]["hygon"]["passed_over"][0]["origin"] == "DTK_ROOT"


def test_env_lets_a_program_that_we_did_not_link_start(dtk, tmp_path):
    source = write_files(
        tmp_path,
        {"main.cc": 'extern "C" int cudaSetDevice(int);\nint main() { return cudaSetDevice(0); }'},
    )
    run(
        "c++",
        source / "main.cc",
        dtk / "cuda/cuda/lib64/libcudart.so.12",
        "-Wl,--allow-shlib-undefined",
        "-o",
        tmp_path / "foreign",
    )
    assert "libcudart.so.12" in run(tmp_path / "foreign", clean=True, status=127).err
    exports = infini_build("env", "--device", "hygon", env={"DTK_ROOT": dtk}).out
    script = f'set -eu\n{exports}"{tmp_path}/foreign"\necho "$LD_LIBRARY_PATH"'
    path = run("/bin/sh", "-c", script, clean=True).out.strip().split(os.pathsep)
    assert path[0] == f"{dtk}/cuda/cuda/lib64"
    assert "" not in path


def test_env_keeps_text_as_text_and_the_shells_own_paths(tmp_path):
    root = write_files(
        tmp_path / 'it\'s "$HOME" `id` \\ 中\n;',
        {"lib/libgalaxyhip.so": "", "include/hip/hip_runtime_api.h": ""},
    )
    exports = infini_build("env", "--device", "hygon", env={"DTK_ROOT": root}).out
    script = f'{exports}printf "%s|%s" "$ROCM_PATH" "${{LD_LIBRARY_PATH##*:}}"'
    assert (
        run("/bin/sh", "-c", script, clean=True, env={"LD_LIBRARY_PATH": "/mine"}).out
        == f"{root}|/mine"
    )


@pytest.mark.parametrize(
    ("device", "said"), [("cpu", "The CPU has no toolkit"), ("hygon", "Set DTK_ROOT")]
)
def test_env_prints_no_exports_when_it_fails(device, said):
    result = infini_build("env", "--device", device, env={"DTK_ROOT": "/nowhere"}, status=1)
    assert result.out == ""
    assert said in result.err


@pytest.mark.parametrize(
    ("release", "warns"),
    [
        ("3.0.0", True),
        ("3.1.0+das.opt1", False),
        ("3.9.1", False),
        ("3.10.0rc1", True),
        ("x", False),
    ],
)
def test_a_triton_outside_the_supported_range_gets_a_warning(release, warns):
    assert (release in "".join(release_warnings(release))) == warns
