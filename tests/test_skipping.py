"""CI notices when a skip spreads."""

import sys

import pytest
from support.running import TESTS, run, write_files

SAMPLE = """
    import pytest
    @pytest.mark.needs("no-such-program")
    def test_skipped(): pass
    @pytest.mark.gpu
    def test_not_counted(): pytest.skip()
"""


@pytest.mark.parametrize(("most", "status"), [(0, 1), (1, 0)])
def test_too_many_skips_fail_the_run(most, status, tmp_path):
    write_files(tmp_path, {"test_sample.py": SAMPLE})
    command = [sys.executable, "-m", "pytest", "-p", "support.skipping", f"--most-skips={most}"]
    env = {"PYTHONPATH": TESTS, "PYTEST_ADDOPTS": "", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1}
    assert "2 skipped" in run(*command, env=env, cwd=tmp_path, status=status).out
