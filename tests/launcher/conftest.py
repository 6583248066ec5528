import pytest
from support.running import PACKAGES, build, run


def _runner(directory, tmp_path, **defaults):
    def scenario(*arguments, status=0, under=(), **variables):
        """Run a scenario with INFINI_JIT_LOG=1. Lower-case keywords set INFINI_JIT_ variables."""
        variables = defaults | variables
        env = {f"INFINI_JIT_{k.upper()}" if k.islower() else k: v for k, v in variables.items()}
        return run(
            *under,
            directory / "scenarios",
            *arguments,
            # With symbols, a sanitized kernel would add a file to the cache, and some tests count
            # the cache's files.
            env={"INFINI_JIT_LOG": "1", "INFINI_JIT_SYMBOLS": "0"} | env,
            cwd=tmp_path,
            status=status,
        )

    scenario.directory = directory
    return scenario


@pytest.fixture(scope="session")
def package(once):
    """Return a function that builds a project of tests/packages for a device."""

    def built(name, device, *options):
        """Return the build directory. With `options`, `device` only names the directory."""
        words = options or ("--device", device)
        return once(f"{name}-{device}", lambda directory: build(PACKAGES / name, directory, *words))

    return built


@pytest.fixture
def stand_in_runner(package, dtk, gfx906, tmp_path):
    def runner(name, api="cuda"):
        options = ("--arch", gfx906, f"-DDTK_ROOT={dtk}", f"-DINFINI_HYGON_API={api}")
        return _runner(package(name, f"hygon-{api}", *options), tmp_path)

    return runner


@pytest.fixture
def scenario(package, device, tmp_path):
    return _runner(package("launcher", device), tmp_path)


@pytest.fixture
def on_stand_in(stand_in_runner):
    return stand_in_runner("launcher")


@pytest.fixture
def decorated(package, device, tmp_path):
    return _runner(package("decorated", device), tmp_path)


@pytest.fixture
def decorated_on_stand_in(stand_in_runner):
    return stand_in_runner("decorated")


@pytest.fixture
def batches(package, device, tmp_path):
    return _runner(package("batches", device), tmp_path, autotune=0)


@pytest.fixture
def overlapped_batches(package, tmp_path):
    directory = package("batches", "overlap", "--device", "nvidia", "-DMORE=OVERLAP")
    return _runner(directory, tmp_path, autotune=0)


@pytest.fixture
def chains(package, tmp_path):
    return _runner(package("overlap", "nvidia"), tmp_path)


@pytest.fixture
def pruning(package, device, tmp_path, cold):
    return _runner(package("pruning", device), tmp_path, cache_dir=cold)


@pytest.fixture
def takes(package, device, tmp_path, cold):
    return _runner(package("takes", device), tmp_path, cache_dir=cold)


@pytest.fixture
def faithful(package, device, tmp_path, cold):
    return _runner(package("faithful", device), tmp_path, cache_dir=cold)


@pytest.fixture
def mess(package, tmp_path, cold):
    """Run a scenario of the project `mess` on the CPU, with an empty kernel cache."""
    return _runner(package("mess", "cpu"), tmp_path, cache_dir=cold)


@pytest.fixture
def host(package, tmp_path, cold):
    """Run a scenario of the project `guest` on the CPU, with an empty kernel cache."""
    return _runner(package("guest", "cpu"), tmp_path, cache_dir=cold)


@pytest.fixture
def cold(tmp_path):
    """A cache directory that does not exist yet."""
    return tmp_path / "new/cache"
