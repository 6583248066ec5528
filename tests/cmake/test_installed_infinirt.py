"""Tests building with an installed InfiniRT, using a stand-in for InfiniRT."""

import pytest
from support.running import PACKAGES, TESTS, build, run, write_files, write_project

pytestmark = pytest.mark.slow

BOTH_TOOLKITS = f"-DCMAKE_MODULE_PATH={TESTS}/stand_in/other_cuda"
# Some distributions' compilers do this by default.
AS_NEEDED = "-DCMAKE_EXE_LINKER_FLAGS=-Wl,--as-needed"
FIND = "find_package(InfiniRT REQUIRED)"
# InfiniOps defines the target in this way.
PLAIN_TARGET = """
add_library(infinirt SHARED IMPORTED GLOBAL)
set_target_properties(infinirt PROPERTIES IMPORTED_LOCATION "{prefix}/lib/libinfinirt.so"
  INTERFACE_INCLUDE_DIRECTORIES "{prefix}/include")
"""


@pytest.fixture
def infinirt(once, dtk):
    def install(kind):
        options = [f"-DCUDA_ROOT={dtk}/cuda/cuda"] * (kind != "cpu")
        options += ["-DWITH_DRIVER=ON"] * (kind == "driver")
        source = TESTS / "stand_in/infinirt"
        made = once(f"infinirt-{kind}", lambda d: build(source, d, *options, step="install"))
        return made / "install"

    return install


def project(directory, *lines):
    head = ["cmake_minimum_required(VERSION 3.22)", "project(demo CXX)"]
    return write_files(directory, {"CMakeLists.txt": "\n".join([*head, *lines])})


@pytest.mark.parametrize("kind", ["hygon", pytest.param("driver", marks=pytest.mark.repeat)])
def test_only_what_it_lacks_is_added_and_launchers_work(infinirt, dtk, gfx906, tmp_path, kind):
    env = {"DTK_ROOT": dtk, "STAND_IN_CARDS": gfx906}
    options = [BOTH_TOOLKITS, f"-DCMAKE_PREFIX_PATH={infinirt(kind)}", "-DAUTO_DETECT_DEVICES=OFF"]
    result = build(PACKAGES / "on_infinirt", tmp_path / "build", *options, step="install", env=env)
    assert "Device: hygon (the installed InfiniRT)" in result.out
    ours = tmp_path / "build/infini-build/include/infini"
    added = {str(path.relative_to(ours)) for path in [*ours.glob("rt.h"), *ours.glob("rt/*/*_.h")]}
    assert added == {"rt/cpu/driver_.h"} | (set() if kind == "driver" else {"rt/hygon/driver_.h"})
    expected = f"40 42 {77 if kind == 'driver' else 0}"
    options = {"clean": True, "cwd": tmp_path, "env": {"INFINI_JIT_AUTOTUNE": 1}}
    assert run(tmp_path / "build/demo", **options).out == expected

    if kind == "driver":
        downstream = project(
            tmp_path / "downstream",
            "find_package(Demo REQUIRED)",
            f'add_executable(demo "{PACKAGES}/on_infinirt/main.cc")',
            "target_link_libraries(demo Demo::cpu Demo::hygon Demo::tuned)",
        )
        prefix = f"-DCMAKE_PREFIX_PATH={tmp_path}/build/install"
        build(downstream, downstream / "build", BOTH_TOOLKITS, prefix)
        assert run(downstream / "build/demo", **options).out == expected


@pytest.mark.parametrize(
    ("make", "name"),
    [(FIND, "InfiniRT::infinirt"), (PLAIN_TARGET, "infinirt")],
    ids=["found", "plain"],
)
def test_it_gets_dtk_and_the_drivers_here_and_downstream(infinirt, dtk, tmp_path, make, name):
    prefix = infinirt("hygon")
    program = f'add_executable(demo "{PACKAGES}/on_infinirt/plain.cc")'
    source = project(
        tmp_path / "source",
        make.format(prefix=prefix),
        "find_package(InfiniBuild CONFIG REQUIRED)",
        "add_library(ops INTERFACE)",
        f"target_link_libraries(ops INTERFACE {name} InfiniBuild::rt)",
        program,
        "target_link_libraries(demo ops)",
        "infini_install_package(Ops TARGETS ops)",
    )
    options = [BOTH_TOOLKITS, AS_NEEDED]
    hints = [f"-DInfiniRT_ROOT={prefix}", f"-DDTK_ROOT={dtk}"]
    result = build(source, tmp_path / "build", *options, *hints, step="install")
    assert "Device: hygon (the installed InfiniRT)" in result.out
    assert run(tmp_path / "build/demo", clean=True, cwd=tmp_path).out == "42 0"

    # This project does not say where InfiniRT or DTK is.
    lines = ["find_package(Ops REQUIRED)", program, "target_link_libraries(demo Ops::ops)"]
    downstream = project(tmp_path / "downstream", *lines)
    build(downstream, downstream / "build", *options, f"-DOps_ROOT={tmp_path}/build/install")
    assert run(downstream / "build/demo", clean=True, cwd=tmp_path).out == "42 0"


def test_one_that_has_only_the_cpu_decides_the_device(infinirt, dtk, tmp_path):
    source = project(tmp_path / "source", FIND, "find_package(InfiniBuild CONFIG REQUIRED)")
    env = {"CMAKE_PREFIX_PATH": infinirt("cpu"), "DTK_ROOT": dtk, "STAND_IN_CARDS": "gfx936"}
    result = build(source, tmp_path / "build", step="configure", env=env)
    assert "Device: cpu (the installed InfiniRT has no accelerator)" in result.out
    for option in ("-DINFINI_DEVICE=hygon", "-DINFINI_ARCHITECTURES=gfx936"):
        result = build(source, tmp_path / option, option, env=env, status=1)
        assert "has only the CPU. Build InfiniRT with -DWITH_HYGON=ON" in result.words


def test_a_wrong_order_or_another_api_is_explained(infinirt, dtk, tmp_path):
    env = {"CMAKE_PREFIX_PATH": infinirt("hygon"), "DTK_ROOT": dtk}
    late = write_project(tmp_path / "late", FIND)
    result = build(late, late / "build", BOTH_TOOLKITS, "--device", "cpu", env=env)
    assert "Call find_package(InfiniRT) first" in result.words
    for option, said in [
        ("-DINFINI_HYGON_API=hip", "clash with HIP's"),
        ("-DWITH_NVIDIA=ON", "Two accelerators"),
    ]:
        source = PACKAGES / "on_infinirt"
        assert (
            said in build(source, tmp_path / said, BOTH_TOOLKITS, option, env=env, status=1).words
        )
