"""Tests the commands configure, build, install, test and cycle."""

import json
import re

import pytest
from support.running import BIN, infini_build, run, write_files, write_project

import infini_build as package
from infini_build.project.for_cmake.cmake_cache import read_cache

QUICK = """
    cmake_minimum_required(VERSION 3.22)
    project(demo NONE)
    find_package(InfiniBuild CONFIG REQUIRED)
    add_custom_target(made ALL COMMAND "${CMAKE_COMMAND}" -E touch made)
    install(FILES "${CMAKE_BINARY_DIR}/made" DESTINATION share)
    enable_testing()
    add_test(NAME quick COMMAND "${CMAKE_COMMAND}" -E echo "the test spoke in $<CONFIG>")
    set_tests_properties(quick PROPERTIES LABELS smoke)
    if(FAILING)
      add_test(NAME failing COMMAND "${CMAKE_COMMAND}" -E false)
    endif()
"""
CPU = ("--device", "cpu")


@pytest.fixture
def project(tmp_path):
    return write_files(tmp_path / "project", {"CMakeLists.txt": QUICK})


@pytest.mark.parametrize(
    ("step", "built", "installed", "tested"),
    [
        ("configure", False, False, False),
        ("build", True, False, False),
        ("install", True, True, False),
        ("test", True, False, True),
        ("cycle", True, True, True),
    ],
)
def test_a_step_runs_those_that_it_needs(project, step, built, installed, tested):
    # This PATH has neither cmake nor ninja, so the command uses the copies that pip installed.
    result = infini_build(step, *CPU, cwd=project, env={"PATH": "/nowhere"})
    cache = read_cache(project / "build")
    assert (cache["CMAKE_GENERATOR"], cache["CMAKE_BUILD_TYPE"]) == ("Ninja", "Release")
    assert (project / "build/made").exists() == built
    assert (project / "build/install/share/made").exists() == installed
    assert ("100% tests passed" in result.out) == tested


@pytest.mark.slow
def test_choices_persist_and_can_be_replaced(project, dtk, tmp_path):
    where = ("-B", tmp_path / "out")
    infini_build(
        "configure",
        project,
        *where,
        "--arch",
        "gfx928",
        "--prefix",
        tmp_path / "p",
        "-D",
        f"DTK_ROOT={dtk}",
        "-DCMAKE_BUILD_TYPE=Debug",
    )
    assert "Configuring" not in infini_build("install", *where).out
    assert (tmp_path / "p/share/made").exists()
    assert "architectures: gfx928" in infini_build("configure", *where).out
    assert read_cache(tmp_path / "out")["CMAKE_BUILD_TYPE"] == "Debug"
    assert "Device: cpu" in infini_build("build", *where, *CPU).out
    assert "architectures: gfx936" in infini_build("build", *where, "--arch", "gfx936").out


def test_a_failed_configure_is_tried_again(project):
    for _ in range(2):
        result = infini_build("build", project, "--arch", "pentium", status=1)
        assert "'pentium', in INFINI_ARCHITECTURES, is not an architecture" in result.words
        assert "The configure step failed" in result.err


@pytest.mark.parametrize("generator", ["Unix Makefiles", "Ninja Multi-Config"])
@pytest.mark.needs("make")
def test_a_preset_beats_the_defaults(project, tmp_path, generator):
    variables = {
        "CMAKE_BUILD_TYPE": "Debug",
        "INFINI_DEVICE": "cpu",
        "CMAKE_INSTALL_PREFIX": str(tmp_path / "p"),
    }
    presets = {
        "version": 3,
        "configurePresets": [{"name": "dev", "generator": generator, "cacheVariables": variables}],
    }
    (project / "CMakePresets.json").write_text(json.dumps(presets))
    result = infini_build("cycle", project, "--preset", "dev", "-V")
    assert read_cache(project / "build")["CMAKE_GENERATOR"] == generator
    assert "the test spoke in Debug" in result.out
    assert (tmp_path / "p/share/made").exists()


def test_tests_can_be_selected_and_a_failure_is_status_1(project):
    assert (
        "The test step failed" in infini_build("test", project, *CPU, "-DFAILING=ON", status=1).err
    )
    assert "the test spoke" not in infini_build("test", project, "-L", "smoke").out
    assert "the test spoke" in infini_build("test", project, "-R", "qui", "-V", "-j", "2").out
    for flag in ("-L", "-R"):
        assert (
            f"No test matches {flag} nothing"
            in infini_build("test", project, flag, "nothing", status=1).err
        )


def summary(result):
    """Return the lines of the summary, with each time replaced by T."""
    text = result.err.partition("\nSummary\n")[2]
    return [re.sub(r" +\d+\.\d s\b *", " T ", line).strip() for line in text.splitlines()]


def test_a_cycle_ends_with_a_summary(project):
    assert summary(infini_build("cycle", project, *CPU)) == [
        "Device    cpu (INFINI_DEVICE)",
        "Configure T",
        "Build T",
        f"Install T into {project}/build/install",
        "Test T 1 passed",
        "quick: passed",
        "the test spoke in Release",
    ]
    assert summary(infini_build("build", project)) == ["Device    cpu (INFINI_DEVICE)", "Build T"]


def test_the_summary_never_hides_a_test_that_failed_or_did_not_run(tmp_path):
    tests = """
        enable_testing()
        add_test(NAME odd COMMAND printf "<&\\\\001\\\\377]]>")
        add_test(NAME failing COMMAND sh -c "echo 3 wrong && false")
        add_test(NAME missing COMMAND /nowhere/program)
        infini_add_test(NAME skipping COMMAND sh -c "exit 77")
        add_test(NAME off COMMAND true)
        set_tests_properties(off PROPERTIES DISABLED ON)
        foreach(number RANGE 1 10)
          add_test(NAME many_${number} COMMAND seq 5)
        endforeach()
    """
    write_project(tmp_path, tests)
    lines = summary(infini_build("test", tmp_path, *CPU, status=1))
    assert lines[3:7] == [
        "Test T 11 passed, 2 failed, 1 skipped, 1 disabled",
        "failing: failed",
        "3 wrong",
        "missing: failed",
    ]
    assert not any("many" in line for line in lines)
    lines = summary(infini_build("test", tmp_path, "-R", "many_[2-4]"))
    assert lines[2:] == ["Test T 3 passed", *(f"many_{number}: passed" for number in (2, 3, 4))]


def test_a_toolkit_with_no_card_is_explained_with_no_call_stack(project, dtk):
    result = infini_build("configure", project, env={"DTK_ROOT": dtk})
    if "Device: cpu" not in result.out:
        pytest.skip("needs a machine with no card")
    assert f"there is a DTK in {dtk}, but no DCU" in result.err
    assert "-DINFINI_ARCHITECTURES=gfx936" in result.err
    assert "CMake Warning" not in result.text


def test_a_project_with_no_tests_gets_a_warning(tmp_path):
    assert (
        "warning: the project has no tests"
        in infini_build("cycle", write_project(tmp_path), *CPU).err
    )


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ([], "give a command"),
        (["bake"], "invalid choice"),
        (["build", "/nowhere"], "/nowhere has no CMakeLists.txt"),
        (["build", "-D", "X"], "'X' is not NAME=VALUE"),
        (["build", "-j", "0"], "not a whole number above 0"),
        (["build", "--device", "tpu"], "invalid choice"),
        (["headers", "--device", "cpu"], "-o"),
    ],
)
def test_wrong_usage_is_status_2(words, said):
    assert said in infini_build(*words, status=2).err


def test_a_path_that_cannot_be_written_is_no_traceback(tmp_path):
    (tmp_path / "file").touch()
    assert (
        "Not a directory"
        in infini_build("headers", "--device", "cpu", "-o", tmp_path / "file", status=1).err
    )


def test_the_script_tells_its_version_and_its_cmake_directory(tmp_path):
    assert run(BIN / "infini-build", "--version").out == f"infini-build {package.__version__}\n"
    assert (
        tmp_path / run(BIN / "infini-build", "--cmake-dir").out.strip() / "InfiniBuildConfig.cmake"
    ).is_file()
