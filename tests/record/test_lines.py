"""The lines that `record` writes for a tuned launch."""

import json

import pytest

from infini_build.launcher.codegen.call_layout import CallLayout
from infini_build.launcher.codegen.names import LauncherName
from infini_build.model.description import NO_PLAN, Argument, Rule
from infini_build.model.job import Job
from infini_build.model.launches import Launch, Passed
from infini_build.project.record.launchers import Launcher
from infini_build.project.record.recording_lines import render_recording


@pytest.mark.parametrize(("keys", "wanted"), [(["n"], [{"n": "5"}]), (["n", "unseen"], [])])
def test_a_tuning_result_needs_its_whole_key(keys, wanted):
    launch = Launch("here", "put", arguments={"n": Passed("i32", "5")}, derived={"BY": Passed("2")})
    launch.card = {"name": "H100", "architecture": "sm_90", "processors": "132"}
    arguments = [Argument("n", Rule(*[None] * len(Rule._fields)), None)]
    layout = CallLayout(arguments, {}, [], set(), keys, ["BY"], [], [], set(), [], [], True)
    plan = NO_PLAN._replace(configs=[{"BY": "1"}, {"BY": "2"}])
    name = LauncherName("", "k", "k", "put")
    launcher = Launcher(name, Job("k::put", "put", "nvidia"), [launch], layout, plan)
    lines = map(json.loads, render_recording([launcher]).splitlines())
    assert [line["key"] for line in lines if "config" in line] == wanted
