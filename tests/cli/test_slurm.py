"""Tests --slurm on a real Slurm, whose compute nodes have the stand-in DTK's cards."""

import re
import signal
import sys
from xml.etree import ElementTree

import pytest
from support.running import EXAMPLES, PACKAGES, infini_build, write_project
from support.slurm import cluster, wait_until
from support.stand_in import recorded

pytestmark = pytest.mark.slow

CLI = [sys.executable, "-m", "infini_build"]


@pytest.fixture(scope="module")
def slurm(tmp_path_factory):
    with cluster(tmp_path_factory.mktemp("slurm"), ["localhost"]) as started:
        yield started


@pytest.fixture
def meeting(dtk, tmp_path):
    return lambda together: [
        PACKAGES / "cards",
        "-B",
        tmp_path,
        f"-DDTK_ROOT={dtk}",
        f"-DTOGETHER={together}",
    ]


def places(build):
    return {path.read_text().strip() for path in build.glob("ran-*")}


def test_a_login_node_learns_the_architecture_and_tests_on_a_card(slurm, dtk, gfx906, tmp_path):
    project = [EXAMPLES / "vector_add", "-B", tmp_path, f"-DDTK_ROOT={dtk}", "-DEXAMPLE_JIT=OFF"]
    report = tmp_path / "results/junit.xml"
    result = slurm.run(*CLI, "cycle", *project, "--slurm", "--gres=gpu:1", "--junit", report)
    assert "Device: hygon (the compute nodes have its card)" in result.out
    assert f"architectures: {gfx906}" in result.out
    (case,) = ElementTree.parse(report).iter("testcase")
    assert (case.get("name"), case.get("status")) == ("vector_add", "run")
    assert case.findtext("system-out").count(", 0 wrong") == 3
    assert len(recorded(tmp_path, "launch")) == 3

    # The second command reuses Slurm's answer. The login node itself has no card.
    assert "Asking Slurm" in result.err
    assert "Asking Slurm" not in slurm.run(*CLI, "build", *project, "--slurm=--gres=gpu:1").err
    alone = infini_build("test", *project)
    assert "vector_add (Skipped)" in alone.out
    before, _, summary = alone.err.partition("\nSummary\n")
    assert before.count("No DCU is visible here") == 1
    assert "vector_add: skipped" in summary


def test_a_refused_job_gives_slurms_message(slurm, meeting, tmp_path):
    refused = ["--slurm", "-p absent"]
    result = slurm.run(*CLI, "cycle", *meeting(1), *refused, status=1)
    assert "Invalid partition name specified" in result.err

    # When the architecture is given, only the tests need a job.
    (tmp_path / "old.xml").write_text("an earlier run's results")
    words = [*meeting(1), *refused, "--arch", "gfx906", "--junit", tmp_path / "old.xml"]
    result = slurm.run(*CLI, "cycle", *words, status=1)
    assert "Asking Slurm" not in result.err
    assert "Invalid partition name specified" in result.err
    assert not (tmp_path / "old.xml").exists()


def test_tests_run_side_by_side_on_the_jobs_cards(slurm, meeting, tmp_path):
    slurm.run(*CLI, "test", *meeting(2), "--slurm", "--gres=gpu:2")
    assert places(tmp_path) == {"localhost-0", "localhost-1"}


def test_tests_spread_over_the_nodes(meeting, tmp_path, tmp_path_factory):
    with cluster(tmp_path_factory.mktemp("slurm"), ["n1", "n2"]) as slurm:
        slurm.run(*CLI, "test", *meeting(4), "--slurm", "-N2 --gres=gpu:2")
    assert places(tmp_path) == {"n1-0", "n1-1", "n2-0", "n2-1"}


def test_other_options_are_asked_again_and_no_card_is_explained(slurm, meeting):
    assert "Device: hygon" in slurm.run(*CLI, "configure", *meeting(1), "--slurm", "--gpus=1").out
    result = slurm.run(*CLI, "configure", *meeting(1), "--slurm", "")
    assert "Device: cpu" in result.out
    assert "The compute nodes show no card" in result.words


def test_a_failing_test_is_a_failing_status(slurm, tmp_path):
    project = write_project(tmp_path, "enable_testing()\ninfini_add_test(NAME no COMMAND false)")
    result = slurm.run(*CLI, "cycle", project, "--device", "cpu", "--slurm", "-n2", status=1)
    assert result.out.count("1 tests failed out of 1") == 1


@pytest.mark.parametrize(
    ("options", "state", "said"),
    [
        ("--gres=gpu:1", "running", "CANCELLED"),
        ("--hold", "pending", "has been (revoked|cancelled)"),
    ],
)
def test_a_cancelled_job_gives_slurms_message(slurm, meeting, tmp_path, options, state, said):
    log = tmp_path / "log"
    command = [*CLI, "cycle", *meeting(9), "--arch", "gfx906", "--slurm", options]
    with slurm.started(*command, log=log) as process:
        jobs = wait_until(
            lambda: (state == "pending" or places(tmp_path)) and slurm.jobs(state), log.read_text
        )
        slurm.run("scancel", *jobs)
        assert process.wait(120) == 1
    assert re.search(said, log.read_text())


def test_an_interrupt_leaves_no_job_behind(slurm, meeting, tmp_path):
    log = tmp_path / "log"
    command = [*CLI, "test", *meeting(9), "--arch", "gfx906", "--slurm", "--gres=gpu:1"]
    # A shell's background job starts with interrupts ignored, and CI may run as such a job.
    with slurm.started("env", "--default-signal=INT", *command, log=log) as process:
        wait_until(lambda: places(tmp_path), log.read_text)
        process.send_signal(signal.SIGINT)
        assert process.wait(120) == 130
    assert slurm.jobs() == []


@pytest.mark.parametrize(
    ("options", "status", "said"),
    [
        ("gpu", 2, "'gpu' is not an option"),
        ("-p 'a", 2, "No closing quotation"),
        ("-N1", 1, "--slurm needs srun, which is not on PATH"),
    ],
)
def test_what_cannot_reach_slurm_is_explained(options, status, said, tmp_path):
    words = ["cycle", write_project(tmp_path), "--slurm", options]
    assert said in infini_build(*words, env={"PATH": tmp_path}, status=status).err
