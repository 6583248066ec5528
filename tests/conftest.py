import contextlib
import fcntl
import os

import pytest
from hypothesis import settings
from support.reading import KernelReader
from support.running import BIN, triton_release
from support.stand_in import build_dtk_over_cuda, build_stand_in
from support.vendors import build_vendor
from support.wheels import make_wheelhouse

from infini_build.toolkits import cuda
from infini_build.toolkits.host import Host

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")

# These variables may be set in a developer's shell, and would change the results of the tests.
_STRAY = (
    "INFINI_JIT_COMPILE",
    "INFINI_JIT_LOG",
    "INFINI_JIT_RECORD",
    "INFINI_JIT_AUTOTUNE",
    "INFINI_JIT_GRAPHS",
    "INFINI_JIT_COMPILE_JOBS",
    "INFINI_JIT_TRACE",
    "INFINI_JIT_DUMP_DIR",
    "INFINI_JIT_SYMBOLS",
    "MAKEFLAGS",
    "CMAKE_BUILD_PARALLEL_LEVEL",
    "DTK_ROOT",
    "DTKROOT",
    "ROCM_PATH",
    "HIP_PATH",
    "INFINI_HYGON_API",
)


pytest_plugins = ["support.skipping"]


@pytest.fixture(scope="session")
def once(tmp_path_factory):
    """Return a function that fills a directory only once for all of pytest's processes."""
    base = tmp_path_factory.getbasetemp()
    base = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def make(name, maker):
        directory = base / name
        with (base / f"{name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (base / f"{name}.done").exists():
                assert not directory.exists(), f"an earlier test failed to make {name}"
                directory.mkdir()
                maker(directory)
                (base / f"{name}.done").touch()
        return directory

    return make


@pytest.fixture(scope="session", autouse=True)
def _environment(tmp_path_factory, once):
    with pytest.MonkeyPatch.context() as patch:
        for name in _STRAY:
            patch.delenv(name, raising=False)
        # Some tests run cmake and ninja themselves, so set PATH as an activated environment does.
        patch.setenv("PATH", str(BIN), prepend=os.pathsep)
        # All of pytest's processes share this cache, so each runtime is compiled only once.
        patch.setenv("INFINI_JIT_CACHE_DIR", str(once("kernel-cache", lambda _: None)))
        patch.setenv("INFINI_TEST_DIRECTORY", str(tmp_path_factory.mktemp("cwd")))
        yield


@pytest.fixture(scope="session", params=["cpu", pytest.param("nvidia", marks=pytest.mark.gpu)])
def device(request):
    return request.param


@pytest.fixture(scope="session")
def release(_environment):
    """The release of the Triton that compiles kernels."""
    return triton_release()


@pytest.fixture(scope="session")
def _kernel_reader(tmp_path_factory, _environment):
    with contextlib.ExitStack() as stack:
        yield KernelReader(tmp_path_factory.mktemp("reader"), stack)


@pytest.fixture
def read_kernel(_kernel_reader):
    """Return a function that opens the kernel `put` of a text in a worker, with no project."""
    return _kernel_reader.open


@pytest.fixture(scope="session")
def dtk(once):
    """The root of the stand-in DTK. Its path has a space and a comma, as some real paths do."""
    return once("dtk", lambda directory: build_stand_in(directory / "a, b")) / "a, b/opt/dtk"


@pytest.fixture(scope="session")
def vendor(once, dtk):
    """Return a function that returns the root of the stand-in for another vendor's toolkit."""
    return lambda name: once(f"vendor-{name}", lambda root: build_vendor(name, root, dtk))


@pytest.fixture(scope="session")
def wheelhouse(once):
    return once("wheelhouse", make_wheelhouse)


@pytest.fixture(scope="session")
def cuda_toolkit():
    found = cuda.find_toolkit(Host()).found
    if found is None or found.device_compiler is None:
        pytest.skip("needs a CUDA toolkit with nvcc")
    return found


@pytest.fixture(scope="session")
def dtk_over_cuda(once, cuda_toolkit):
    return once("dtk-over-cuda", lambda directory: build_dtk_over_cuda(directory, cuda_toolkit))


@pytest.fixture(scope="session")
def gfx906(release):
    if release < (3, 9):
        pytest.skip("upstream Triton compiles for a DCU (gfx906) only in 3.9 or later")
    return "gfx906"
