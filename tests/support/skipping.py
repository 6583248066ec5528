"""The markers with which a test says what it needs, and the limit on skipped tests."""

import shutil
import subprocess

import pytest

from support.running import has_pytorch, triton_release

# For a test that uses the fixture `device`, and makes no sense on the CPU.
only_on_gpu = pytest.mark.parametrize(
    "device", [pytest.param("nvidia", marks=pytest.mark.gpu)], indirect=True
)


def pytest_addoption(parser):
    text = "fail if more than N tests are skipped; the tests that need a GPU do not count"
    parser.addoption("--most-skips", type=int, metavar="N", help=text)


def pytest_collection_modifyitems(items):
    smi = shutil.which("nvidia-smi")
    if not smi or subprocess.run([smi, "-L"], capture_output=True, check=False).returncode:
        for item in items:
            if item.get_closest_marker("gpu"):
                item.add_marker(pytest.mark.skip(reason="needs an NVIDIA GPU"))


def pytest_runtest_setup(item):
    for marker in item.iter_markers("triton"):
        if triton_release() < marker.args:
            pytest.skip("needs Triton {}.{} or later".format(*marker.args))
    for program in (name for marker in item.iter_markers("needs") for name in marker.args):
        if not shutil.which(program):
            pytest.skip(f"needs {program}")
    if item.get_closest_marker("third_party") and not has_pytorch():
        pytest.skip("needs PyTorch: set INFINI_JIT_PYTHON to a Python that has it")


def pytest_sessionfinish(session):
    most = session.config.getoption("--most-skips")
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if most is None or hasattr(session.config, "workerinput"):
        return
    skipped = [each for each in reporter.stats.get("skipped", []) if "gpu" not in each.keywords]
    if len(skipped) > most:
        reporter.write_line(
            f"\n{len(skipped)} tests were skipped, and the limit is {most}.", red=True
        )
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED
