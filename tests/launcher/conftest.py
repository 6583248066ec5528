import functools

import pytest
from support.running import PACKAGES, build, run


def _runner(directory, tmp_path):
    def scenario(*arguments, status=0, **variables):
        """Run one with INFINI_JIT_LOG=1. Lower-case keywords are INFINI_JIT_ variables."""
        env = {f"INFINI_JIT_{k.upper()}" if k.islower() else k: v for k, v in variables.items()}
        return run(
            directory / "scenarios",
            *arguments,
            env={"INFINI_JIT_LOG": "1"} | env,
            cwd=tmp_path,
            status=status,
        )

    scenario.directory = directory
    return scenario


@pytest.fixture
def scenario(once, device, tmp_path):
    directory = once(
        f"launcher-{device}", lambda d: build(PACKAGES / "launcher", d, "--device", device)
    )
    return _runner(directory, tmp_path)


@pytest.fixture
def on_stand_in(once, dtk, gfx906, tmp_path):
    options = ("--arch", gfx906, f"-DDTK_ROOT={dtk}")
    return _runner(
        once("launcher-hygon", lambda d: build(PACKAGES / "launcher", d, *options)), tmp_path
    )


@pytest.fixture(scope="session")
def decorated_build(once):
    return lambda device: once(
        f"decorated-{device}", lambda d: build(PACKAGES / "decorated", d, "--device", device)
    )


@pytest.fixture
def decorated(decorated_build, device, tmp_path):
    return _runner(decorated_build(device), tmp_path)


@pytest.fixture
def decorated_on_stand_in(once, dtk, gfx906, tmp_path):
    options = ("--arch", gfx906, f"-DDTK_ROOT={dtk}")
    return _runner(
        once("decorated-hygon", lambda d: build(PACKAGES / "decorated", d, *options)), tmp_path
    )


@pytest.fixture
def mess(once, tmp_path, cold):
    """On the CPU, with an empty cache."""
    scenario = _runner(
        once("mess", lambda d: build(PACKAGES / "mess", d, "--device", "cpu")), tmp_path
    )
    runner = functools.partial(scenario, cache_dir=cold)
    runner.directory = scenario.directory
    return runner


@pytest.fixture
def cold(tmp_path):
    """A cache directory that does not exist yet."""
    return tmp_path / "new/cache"
