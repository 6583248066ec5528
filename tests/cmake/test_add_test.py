"""Tests infini_add_test under plain ctest."""

import json

import pytest
from support.running import PACKAGES, build, run, write_project

from infini_build.platforms.hygon import PLATFORM as HYGON
from infini_build.project.for_cmake.cards import visible
from infini_build.toolkits.host import Host

THREE = {"STAND_IN_CARDS": "gfx906 gfx906 gfx906"}


@pytest.fixture
def hygon(dtk):
    return ["--device", "hygon", f"-DDTK_ROOT={dtk}"]


def places(directory):
    paths = list(directory.glob("ran-*"))
    assert len(paths) == 4
    found = {path.read_text().strip() for path in paths}
    for path in paths:
        path.unlink()
    return found


def test_each_test_has_a_card_of_the_machine_that_runs_it(hygon, tmp_path):
    build(PACKAGES / "cards", tmp_path, *hygon, "-DTOGETHER=2")
    ctest = ["ctest", "--test-dir", tmp_path, "-j8"]
    skipped = run(*ctest)
    assert skipped.out.count("(Skipped)") == 4
    assert "No DCU is visible here" in skipped.err

    run(*ctest, env=THREE)
    assert places(tmp_path) == {"here-0", "here-1", "here-2"}
    run(*ctest, env=THREE | {"HIP_VISIBLE_DEVICES": "2,1"})
    assert places(tmp_path) == {"here-1", "here-2"}

    own = {"version": {"major": 1, "minor": 0}, "local": [{"gpus": [{"id": "0"}, {"id": "2"}]}]}
    (tmp_path / "own.json").write_text(json.dumps(own))
    run(*ctest, "--resource-spec-file", tmp_path / "own.json", env=THREE)
    assert places(tmp_path) == {"here-0", "here-2"}


@pytest.mark.gpu
def test_a_real_card_is_given_or_hidden(tmp_path):
    build(PACKAGES / "cards", tmp_path, "--device", "nvidia", "-DTOGETHER=1", "-j4", step="test")
    assert len(places(tmp_path)) >= 1
    hidden = run("ctest", "--test-dir", tmp_path, env={"CUDA_VISIBLE_DEVICES": ""})
    assert hidden.out.count("(Skipped)") == 4


@pytest.mark.parametrize(
    ("env", "cards"),
    [
        ({"ROCR_VISIBLE_DEVICES": "1,2", "CUDA_VISIBLE_DEVICES": "1,2"}, ["0", "1"]),
        ({"CUDA_VISIBLE_DEVICES": "2, 0,2"}, ["2", "0"]),
        ({"HIP_VISIBLE_DEVICES": "1,-1,2"}, ["1"]),
        ({"HIP_VISIBLE_DEVICES": "NoDevFiles"}, []),
        ({"HIP_VISIBLE_DEVICES": ""}, []),
    ],
)
def test_hidden_cards_stay_hidden(dtk, env, cards):
    assert visible(HYGON, Host(THREE | env), dtk) == cards


@pytest.mark.parametrize("device", ["cpu", "hygon"])
def test_it_takes_what_add_test_takes_and_keeps_text_as_text(hygon, device, tmp_path):
    files = {
        "sub/CMakeLists.txt": """
            infini_add_test(
              NAME "a test" COMMAND show "" "a;b" [[$HOME "`id`" \\ ${x}]] $<CONFIG>
              WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
            infini_add_test(NAME failing COMMAND false)
            add_executable(show show.cc)
        """,
        "sub/show.cc": """
            #include <fstream>
            #include <iostream>
            int main(int count, char** words) {
              for (int i = 1; i < count; ++i) std::cout << '<' << words[i] << '>';
              return std::ifstream("show.cc") ? 0 : 1;
            }
        """,
    }
    project = write_project(
        tmp_path / "it's here", "enable_testing()\nadd_subdirectory(sub)", files
    )
    report = tmp_path / "junit.xml"
    words = [*hygon, "--device", device, "-V", "--junit", report]
    result = build(project, project / "build", *words, step="test", env=THREE, status=1)
    assert '<><a;b><$HOME "`id`" \\ ${x}><Release>' in result.out
    assert 'failures="1"' in report.read_text()
    assert "failing (Failed)" in result.out


def test_a_wrong_call_is_explained(tmp_path):
    project = write_project(tmp_path, "infini_add_test(name program)")
    said = build(project, tmp_path / "build", "--device", "cpu", status=1).words
    assert "Write: infini_add_test(NAME <name> COMMAND <command>...)" in said
