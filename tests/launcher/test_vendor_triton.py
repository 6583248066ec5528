"""Tests a stand-in for Hygon's Triton, and upstream Triton where Hygon's Triton is needed."""

import json
import re
import shutil

import pytest
from support.running import EXAMPLES, JIT_PYTHON, build, run, write_files, write_project
from support.stand_in import recorded, vendor_triton

pytestmark = pytest.mark.slow

EXAMPLE = EXAMPLES / "vector_add"
STEP = "infini-build/launchers/kernels/add.cc"
OLD_CLANG = '#!/bin/sh\necho "clang 17: error: unknown argument $1" >&2\nexit 1\n'


@pytest.fixture(scope="module")
def built(tmp_path_factory, dtk, gfx906):
    """The vector_add example for two Hygon architectures, built with a wrong ROCM_PATH."""
    directory = tmp_path_factory.mktemp("fork")
    python = vendor_triton(directory / "triton", bundle=True)
    build(
        EXAMPLE,
        directory,
        "--arch",
        "gfx928,gfx936",
        env={"INFINI_JIT_PYTHON": python, "ROCM_PATH": dtk / ".hyhal"},
    )
    return directory


@pytest.fixture
def launch(built, tmp_path):
    def with_settings(card, status=0, **settings):
        (built / "triton/settings.json").write_text(json.dumps(settings))
        (tmp_path / "stand-in.cards").write_text(card)
        env = {"HOME": tmp_path, "INFINI_JIT_LOG": "1"}
        return run(built / "vector_add", clean=True, env=env, cwd=tmp_path, status=status)

    return with_settings


@pytest.mark.parametrize(
    ("card", "first"),
    [("gfx928", "load embedded"), ("gfx936", "load embedded"), ("gfx938", "compile")],
)
def test_each_card_gets_its_target_from_an_empty_environment(launch, tmp_path, card, first):
    result = launch(card)
    assert result.out.count(", 0 wrong") == 3
    assert result.events[0].startswith(first)
    assert [(load["target"], load["wave"]) for load in recorded(tmp_path, "load")] == [
        (card, 64)
    ] * 3


@pytest.mark.parametrize("hidden", [0, 1, 2])
def test_hidden_pointers_are_counted(launch, tmp_path, hidden):
    assert launch("gfx938", hidden=hidden).out.count(", 0 wrong") == 3
    assert {tuple(entry["values"][4:]) for entry in recorded(tmp_path, "launch")} == {(0,) * hidden}
    for entry in (tmp_path / ".cache/infini-build").iterdir():
        assert b"\nscratch " + b" ".join([b"0 1"] * hidden) + b"\n" in entry.read_bytes()


def test_scratch_is_allocated_for_every_program(launch, tmp_path):
    assert launch("gfx938", hidden=1, scratch=128).out.count(", 0 wrong") == 3
    assert [entry["reaches"][4] for entry in recorded(tmp_path, "launch")] == [
        128 * blocks for blocks in (1024, 977, 4)
    ]


def test_scratch_with_no_place_to_go_is_refused(launch):
    assert (
        "calling convention is not supported"
        in launch("gfx938", status=1, hidden=0, scratch=128).err
    )


def test_a_compressed_bundle_is_counted_too(launch, tmp_path):
    # The stand-in cannot load the variant, but the variant was compiled and cached.
    assert "cannot load the kernel" in launch("gfx938", status=1, hidden=1, bundle="compressed").err
    (entry,) = (tmp_path / ".cache/infini-build").iterdir()
    assert b"\nscratch 0 1\n" in entry.read_bytes()


@pytest.mark.usefixtures("gfx906")
def test_triton_gets_aillvms_clang_or_the_wrong_one_is_shown(dtk, tmp_path):
    root = shutil.copytree(dtk, tmp_path / "dtk-26.04", symlinks=True)
    for name, text in {"dcc/bin/clang": OLD_CLANG, "aillvm/bin/clang-18": "#!/bin/sh\n"}.items():
        (write_files(root, {name: text}) / name).chmod(0o755)
    (root / "llvm").symlink_to("dcc")
    env = {
        "INFINI_JIT_PYTHON": vendor_triton(tmp_path / "triton", clang=True, flagtree=True),
        "ROCM_PATH": root,
    }
    build(EXAMPLE, tmp_path / "build", "--arch", "gfx936", step="configure", env=env)

    wrong = run(
        "ninja",
        "-C",
        tmp_path / "build",
        STEP,
        env={"TRITON_HIP_CLANG_PATH": root / "dcc/bin/clang"},
        status=1,
    )
    assert "flagtree 0.6.0+hcu3.6" in wrong.out
    assert "clang 17: error: unknown argument -check-valu-data-forward-hazards=0" in wrong.out
    assert f"TRITON_HIP_CLANG_PATH is set to {root}/dcc/bin/clang" in wrong.out
    assert "aillvm" in wrong.out
    run("ninja", "-C", tmp_path / "build", STEP, env=env)


@pytest.mark.usefixtures("gfx906")
def test_a_running_program_passes_over_a_config_that_clang_rejects(dtk, tmp_path):
    project = shutil.copytree(EXAMPLE, tmp_path / "project")
    lists = (project / "CMakeLists.txt").read_text()
    configs = 'CONFIGS num_warps=8 "num_warps=2, sched_latency=mmac5-ds6" num_warps=1'
    (project / "CMakeLists.txt").write_text(re.sub(r'SIGNATURES ".*"', configs, lists))
    env = {"INFINI_JIT_PYTHON": vendor_triton(tmp_path / "triton", rejects=[8]), "ROCM_PATH": dtk}
    build(project, tmp_path / "build", "--arch", "gfx936", env=env)
    (tmp_path / "stand-in.cards").write_text("gfx936")

    result = run(tmp_path / "build/vector_add", env={"INFINI_JIT_LOG": "1"}, cwd=tmp_path)
    assert result.out.count(", 0 wrong") == 3
    assert re.search(r"pass over \[num_warps=8.*HSACOError", result.err)
    assert "choose the fastest config" in result.err
    assert {launch["threads"] for launch in recorded(tmp_path, "launch")} == {64, 128}
    assert '"sched_latency": "mmac5-ds6"' in (tmp_path / "triton/compiles.log").read_text()


@pytest.mark.parametrize("signatures", ['SIGNATURES "*fp32, *fp32, *fp32, i32, 64"', ""])
def test_upstream_triton_is_named_and_hygons_is_asked_for(dtk, tmp_path, signatures):
    call = f'infini_add_jit_launcher(kernels SOURCE "{EXAMPLE}/add.py" KERNEL add {signatures})'
    build(
        write_project(tmp_path, call),
        tmp_path / "build",
        "--arch",
        "gfx936",
        f"-DDTK_ROOT={dtk}",
        step="configure",
    )
    out = run("ninja", "-C", tmp_path / "build", STEP, status=1).out
    assert "triton 3." in out
    assert f"in {JIT_PYTHON}, cannot compile any kernel for gfx936" in out
    assert "install Hygon's build of Triton, or FlagTree" in out
