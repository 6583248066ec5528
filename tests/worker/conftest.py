"""Runs the kernels of packages/language on NumPy arrays."""

import ctypes

import ml_dtypes
import numpy as np
import pytest
from support.running import PACKAGES, build

# These are in the order of infini::jit::DType.
DTYPES = [
    np.dtype(kind)
    for kind in (
        *(
            "i1",
            "i2",
            "i4",
            "i8",
            "u1",
            "u2",
            "u4",
            "u8",
            "f2",
            ml_dtypes.bfloat16,
            "f4",
            "f8",
            "?",
        ),
        *(ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2),
        *(ml_dtypes.float8_e4m3fnuz, ml_dtypes.float8_e5m2fnuz),
        "V1",  # NumPy has no fp8e4b15, so a plain byte represents it.
    )
]
CASES = PACKAGES / "language/cases.py"


class Array(ctypes.Structure):
    _fields_ = [("data", ctypes.c_void_p), ("bytes", ctypes.c_size_t), ("dtype", ctypes.c_int)]


@pytest.fixture(scope="session")
def attempt(once, device):
    directory = once(
        f"language-{device}", lambda d: build(PACKAGES / "language", d, "--device", device)
    )
    library = ctypes.CDLL(str(directory / "libbridge.so"))
    library.Run.restype = ctypes.c_char_p

    def launch(case, a, b, out, n=0, programs=1, text=""):
        arrays = (Array * 3)(
            *(Array(x.ctypes.data, x.nbytes, DTYPES.index(x.dtype)) for x in (a, b, out))
        )
        return library.Run(case.encode(), programs, arrays, n, text.encode()).decode()

    return launch


@pytest.fixture
def compute(attempt):
    def launch(case, a, b=None, *, rows=1, dtype=None, **more):
        out = np.zeros((rows, 64), dtype or a.dtype)
        assert attempt(case, a, a if b is None else b, out, **more) == ""
        return out

    return launch


@pytest.fixture
def random():
    return np.random.default_rng(7)


@pytest.fixture
def cpu_only(device):
    if device != "cpu":
        pytest.skip("this test is only for the CPU device")


@pytest.fixture(scope="session")
def place_of():
    """Return a function that finds a text in cases.py, and returns its place as `file:line`."""
    lines = CASES.read_text().splitlines()
    return lambda text: f"{CASES}:{next(i for i, line in enumerate(lines, 1) if text in line)}"
