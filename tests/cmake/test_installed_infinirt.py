"""Building on an installed InfiniRT (a stand-in for one)."""

import pytest
from support.running import PACKAGES, TESTS, build, run, write_files, write_project


def install_infinirt(tmp_path, dtk, *options):
    source = TESTS / "stand_in/infinirt"
    build(source, tmp_path / "rt", f"-DCUDA_ROOT={dtk}/cuda/cuda", *options, step="install")
    return {"CMAKE_PREFIX_PATH": tmp_path / "rt/install", "DTK_ROOT": dtk}


@pytest.mark.parametrize("has_driver", [False, True])
@pytest.mark.slow
def test_only_what_it_lacks_is_added_and_launchers_work(dtk, gfx906, tmp_path, has_driver):
    env = install_infinirt(tmp_path, dtk, f"-DWITH_DRIVER={int(has_driver)}") | {
        "STAND_IN_CARDS": gfx906
    }
    result = build(
        PACKAGES / "on_infinirt",
        tmp_path / "build",
        "-DAUTO_DETECT_DEVICES=OFF",
        step="install",
        env=env,
    )
    assert "Device: hygon (the installed InfiniRT)" in result.out
    ours = tmp_path / "build/infini-build/include/infini"
    added = {str(path.relative_to(ours)) for path in [*ours.glob("rt.h"), *ours.glob("rt/*/*_.h")]}
    assert added == {"rt/cpu/driver_.h"} | (set() if has_driver else {"rt/hygon/driver_.h"})
    expected = f"20 42 {77 if has_driver else 0}"
    assert run(tmp_path / "build/demo", clean=True, cwd=tmp_path).out == expected

    if has_driver:
        lists = f"""
            cmake_minimum_required(VERSION 3.22)
            project(downstream CXX)
            find_package(Demo REQUIRED)
            add_executable(demo "{PACKAGES}/on_infinirt/main.cc")
            target_link_libraries(demo Demo::cpu Demo::hygon)
        """
        project = write_files(tmp_path / "downstream", {"CMakeLists.txt": lists})
        build(project, project / "build", f"-DCMAKE_PREFIX_PATH={tmp_path}/build/install", env=env)
        assert run(project / "build/demo", clean=True, cwd=tmp_path).out == expected


def test_a_wrong_order_or_another_api_is_explained(dtk, tmp_path):
    env = install_infinirt(tmp_path, dtk)
    late = write_project(tmp_path / "late", "find_package(InfiniRT REQUIRED)")
    assert (
        "Call find_package(InfiniRT) first"
        in build(late, late / "build", "--device", "cpu", env=env).words
    )
    for option, said in [
        ("-DINFINI_HYGON_API=hip", "clash with HIP's"),
        ("-DWITH_NVIDIA=ON", "Two accelerators"),
    ]:
        assert (
            said
            in build(PACKAGES / "on_infinirt", tmp_path / said, option, env=env, status=1).words
        )
