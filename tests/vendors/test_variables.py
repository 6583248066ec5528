"""Tests the variables that name the other vendors' toolkits."""

import json

import pytest
from support.running import build, infini_build, write_project

from infini_build.toolkits.finders import LAYOUT_VARIABLES

pytestmark = pytest.mark.slow


def test_each_can_be_given_to_cmake(tmp_path):
    source = write_project(tmp_path / "source")
    for name, device in LAYOUT_VARIABLES.items():
        # The other variables are emptied, because one of them may override this variable.
        options = ["--device", device, *(f"-D{other}=" for other in LAYOUT_VARIABLES)]
        options.append(f"-D{name}={tmp_path / 'nowhere'}")
        result = build(source, tmp_path / "build", *options, step="configure", status=1)
        assert f"({name}): there is no such directory" in result.words


def test_doctor_shows_each_and_no_strangers(tmp_path):
    env = dict.fromkeys([*LAYOUT_VARIABLES, "ASCEND_OPP_PATH", "JAVA_HOME"], tmp_path)
    report = json.loads(infini_build("doctor", "--json", "--device", "mars", env=env, status=1).out)
    assert set(env) - set(report["environment"]) == {"JAVA_HOME"}
