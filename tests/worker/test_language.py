"""Kernels give NumPy's answers. With a GPU the same cases run there, which checks the cases."""

import ctypes
import math

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support.running import PACKAGES, build

BF16, E4M3, E5M2 = ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2
# In the order of infini::jit::DType.
DTYPES = [
    np.dtype(kind)
    for kind in (
        *("i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", BF16, "f4", "f8", "?", E4M3, E5M2),
        *(ml_dtypes.float8_e4m3fnuz, ml_dtypes.float8_e5m2fnuz),
    )
]
CASES = PACKAGES / "language/cases.py"

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


class Array(ctypes.Structure):
    _fields_ = [("data", ctypes.c_void_p), ("bytes", ctypes.c_size_t), ("dtype", ctypes.c_int)]


@pytest.fixture(scope="module")
def attempt(once, device):
    directory = once(
        f"language-{device}", lambda d: build(PACKAGES / "language", d, "--device", device)
    )
    library = ctypes.CDLL(str(directory / "libbridge.so"))
    library.Run.restype = ctypes.c_char_p

    def launch(case, a, b, out, n=0, programs=1):
        arrays = (Array * 3)(
            *(Array(x.ctypes.data, x.nbytes, DTYPES.index(x.dtype)) for x in (a, b, out))
        )
        return library.Run(case.encode(), programs, arrays, n).decode()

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
        pytest.skip("this is about the CPU device")


def line_of(text):
    return next(i for i, line in enumerate(CASES.read_text().splitlines(), 1) if text in line)


@pytest.mark.parametrize("dtype", ["i1", "u1", "i4", "u4", "i8"])
def test_integers_wrap_and_divide_toward_zero(compute, random, dtype):
    limits = np.iinfo(dtype)
    x, y = random.integers(limits.min, limits.max, (2, 64), dtype, endpoint=True)
    y[:4] = x[:4]
    y[y == 0] = 3
    remainder = np.fmod(x, y)
    expected = [
        *(x + y, x - y, x * y, (x - remainder) // y, remainder, (x & y) ^ (x | ~y)),
        *(x << (y & 7), x >> (y & 7), np.minimum(x, y), np.maximum(x, y)),
        *(np.where(x < y, x, y + y), x <= y),
    ]
    assert_array_equal(compute("integers", x, y, rows=12), np.array(expected, dtype))


def test_a_masked_lane_may_divide_by_zero(compute):
    out = compute("divide_masked", np.full(64, 12, "i4"), np.full(64, 4, "i4"), n=5)
    assert out[0, :6].tolist() == [3, 3, 3, 3, 3, 0]


@pytest.mark.parametrize("dtype", ["f2", BF16, "f4", "f8"])
def test_floats_round_once_and_treat_nan_as_triton_says(compute, random, dtype):
    x, y = random.normal(size=(2, 64)).astype(dtype)
    x[:4], y[:4] = [np.nan, 1, np.inf, 1], [1, np.nan, 2, 2]
    out = compute("floats", x, y, rows=10).astype("f8")
    expected = [
        *(x + y, x - y, x * y, x / y, -abs(x), np.fmin(x, y), np.maximum(x, y)),
        *(np.where(x < y, x, y), np.where(x != y, x, y + y), np.where(x >= y, x, y)),
    ]
    expected = np.array(expected).astype("f8")
    # A GPU's division is approximate.
    assert_allclose(out[3], expected[3], rtol=2 * float(ml_dtypes.finfo(dtype).eps))
    assert_array_equal(np.delete(out, 3, 0), np.delete(expected, 3, 0))


@pytest.mark.parametrize(
    "narrow", ["f2", BF16, E4M3, E5M2, *DTYPES[-2:]], ids=lambda d: np.dtype(d).name
)
def test_narrow_floats_convert_both_ways(compute, random, device, release, narrow):
    narrow = np.dtype(narrow)
    if "fnuz" in narrow.name and (device != "cpu" or release < (3, 2)):
        pytest.skip("this Triton has AMD's fp8 formats only for AMD")
    codes = np.arange(256**narrow.itemsize).astype(f"u{narrow.itemsize}").view(narrow)
    wide = compute(
        "convert", codes, rows=codes.size // 64, dtype="f4", programs=codes.size // 256
    ).ravel()
    assert_array_equal(wide, codes.astype("f4"))

    # Every number, every tie between two, and a little to either side.
    finite = np.unique(wide[np.isfinite(wide)]).astype("f8")
    ties = ((finite[1:] + finite[:-1]) / 2).astype("f4")
    values = np.concatenate(
        [finite.astype("f4"), ties, np.nextafter(ties, 0), np.nextafter(ties, 2 * ties)]
    )
    values = np.resize(random.permutation(values), (values.size + 255) // 256 * 256)
    back = compute(
        "convert", values, rows=values.size // 64, dtype=narrow, programs=values.size // 256
    )
    assert_array_equal(back.ravel().astype("f4"), values.astype(narrow).astype("f4"))


@pytest.mark.parametrize(
    ("source", "values", "target", "expected"),
    [
        ("f4", [1e9, -1e9, 2.7, -2.7], E4M3, [448, -448, 2.75, -2.75]),
        ("f4", [1e20, -1e20, 2.7, -2.7], "i4", [2**31 - 1, -(2**31), 2, -2]),
        ("u4", [2**32 - 256, 1, 0, 7], "f4", [2**32 - 256, 1, 0, 7]),
        ("i1", [-1, 2, 0, -128], "i8", [-1, 2, 0, -128]),
        ("?", [True, False, True, True], "f4", [1, 0, 1, 1]),
        ("f4", [0.5, 0, -2, -0.0], "?", [True, False, True, False]),
    ],
)
def test_casts_saturate_and_extend_by_sign(compute, source, values, target, expected):
    out = compute("convert", np.resize(np.array(values, source), 256), rows=4, dtype=target)
    assert out[0, :4].astype("f8").tolist() == expected


def test_a_cast_can_round_toward_zero(compute):
    out = compute("truncate", np.resize(np.array([1.9999, -1.9999, 1e9], "f4"), 64), dtype="f2")
    assert out[0, :3].tolist() == [2 - 2**-10, 2**-10 - 2, 65504]


@pytest.mark.parametrize(("dtype", "tolerance"), [("f4", 1e-5), ("f8", 1e-7)])
def test_math_functions(compute, random, dtype, tolerance):
    a, b = random.normal(size=64).astype(dtype), random.uniform(0.5, 3, 64).astype(dtype)
    x, y = a.astype("f8"), b.astype("f8")
    erf = np.vectorize(math.erf)(x)
    expected = [
        *(np.exp(x), np.exp2(x), np.log(y), np.log2(y), np.sqrt(y), y**-0.5, np.sin(x), np.cos(x)),
        *(
            erf,
            np.floor(x),
            np.ceil(x),
            1 / (1 + np.exp(-x)),
            x * y + x,
            np.clip(x, -0.5, y),
            abs(x) % y,
        ),
    ]
    assert_allclose(compute("functions", a, b, rows=15), expected, tolerance, tolerance)


@pytest.mark.parametrize(("dtype", "tolerance"), [("f4", 1e-5), ("f8", 1e-12)])
def test_libdevice_functions(compute, random, dtype, tolerance):
    a, b = random.normal(size=64).astype(dtype), random.uniform(0.5, 3, 64).astype(dtype)
    x, y = a.astype("f8"), b.astype("f8")
    expected = [
        *(np.tanh(x), y**x, np.log1p(y), np.expm1(x), np.arctan2(x, y), np.vectorize(math.erf)(x)),
        *(np.rint(x), y**-0.5, x < 0, np.rint(x)),
    ]
    assert_allclose(compute("library", a, b, rows=10), expected, tolerance, tolerance)


@pytest.mark.parametrize("dtype", ["i4", "f4"])
def test_reductions_and_scans(compute, random, dtype):
    x, y = random.integers(-9, 9, (8, 8)).astype(dtype), random.integers(1, 3, (8, 8)).astype(dtype)
    out = compute("reductions", x, y, rows=8)
    assert_array_equal(out[:3, :8], [x.sum(0), x.max(1), x.argmin(1)])
    assert out[3, 0] == x.sum()
    assert_array_equal(out[4, :8], np.ptp(x, 0))
    state = x.copy()
    for column in range(1, 8):
        state[:, column] += state[:, column - 1] * y[:, column]
    assert_array_equal(out[5:].reshape(3, 8, 8), [x.cumsum(1), x[::-1].cumsum(0)[::-1], state])


def test_shape_changes(compute, random):
    x, y = random.integers(0, 999, (2, 64), "i4")
    out = compute("shapes", x, y, rows=7)
    expected = [
        x.reshape(8, 8).T,
        x.reshape(2, 4, 8).transpose(2, 0, 1),
        x.reshape(32, 2)[:, ::-1],
        x.reshape(8, 8).sum(1)[:, None] + y.reshape(8, 8).max(0),
        np.sort(x),
        y[::-1],
    ]
    assert_array_equal(out[:6], [item.ravel() for item in expected])
    assert_array_equal(out[6, :8], np.bincount(x & 7))


def test_gather(compute, random, release):
    if release < (3, 3):
        pytest.skip("tl.gather came with Triton 3.3")
    x, index = random.normal(size=(8, 8)).astype("f4"), random.integers(0, 8, (8, 8), "i4")
    assert_array_equal(compute("gather", x, index).reshape(8, 8), np.take_along_axis(x, index, 1))


@pytest.mark.parametrize(
    ("source", "target"), [("f4", "f4"), ("f2", "f2"), (BF16, "f4"), ("i1", "i4"), (E5M2, "f4")]
)
def test_dot(compute, random, source, target):
    a, b = random.integers(-4, 5, (2, 512)).astype(source)
    expected = a.astype("f8").reshape(16, 32) @ b.astype("f8").reshape(32, 16)
    assert_array_equal(compute("dot", a, b, rows=4, dtype=target).reshape(16, 16), expected)


def test_batched_dot(compute, random):
    a, b = random.integers(-4, 5, (2, 2, 16, 16)).astype("f4")
    assert_array_equal(compute("batched_dot", a, b, rows=8).reshape(2, 16, 16), a @ b)


def test_loops_branches_calls_and_early_returns(compute, random):
    x, y = random.integers(0, 99, (2, 64), "i4")
    out = compute("control", x, y, rows=3, n=6, programs=2)
    for _ in range(6):
        x, y = y, x + y
    assert_array_equal(out[:2], [x, (y + 6 + 4).reshape(8, 8).T.ravel()])
    # 6 reaches 1 in eight steps. One of the two programs returned at once.
    assert out[2, :3].tolist() == [8, -1, 1]


@pytest.mark.parametrize("dtype", ["i4", "f4"])
def test_atomics_from_many_programs(compute, random, dtype):
    x = random.integers(-99, 99, 20000).astype(dtype)
    out = compute("atomics", x, programs=x.size)
    assert out[0, :6].tolist() == [x.sum(), x.max(), x.min(), 2 * x.sum(), x.sum(), 0]


def test_a_spin_lock(compute):
    assert compute("locked", np.zeros(4, "i4"), programs=2000)[0, :2].tolist() == [0, 2000]


def test_block_pointers_pad_and_clip(compute, release):
    if release >= (3, 9):
        pytest.skip("Triton 3.9 has no block pointers")
    x = np.arange(64, dtype="f4").reshape(8, 8)
    expected = x[:, :4] + x[:, 4:] * [1, 1, 0, 0]
    expected[7] = 0
    assert_array_equal(compute("block_pointers", x, n=6)[0, :32].reshape(8, 4), expected)


def test_random_numbers_are_philox(compute):
    # Random123's known answer for Philox 4x32-10, with a zero counter and key.
    expected = [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]
    assert compute("random", np.zeros(4, "u4"))[0, :4].tolist() == expected


@pytest.mark.usefixtures("cpu_only")
def test_device_print(compute, capfd):
    compute("printing", np.array([1.5, -2], "f4"))
    assert capfd.readouterr().out.splitlines() == [
        'pid (0, 0, 0) idx (0) 100% "sure": 1.500000',
        'pid (0, 0, 0) idx (1) 100% "sure": -2.000000',
    ]


@pytest.mark.usefixtures("cpu_only")
def test_a_failed_assertion_is_a_status(attempt, capfd):
    x = np.arange(64, dtype="i4")
    assert attempt("asserting", x, x, x, n=65) == ""
    assert "an assertion in the kernel failed" in attempt("asserting", x, x, x, n=63)
    assert f"{CASES}:{line_of('too large')}: too large" in capfd.readouterr().err


@pytest.mark.usefixtures("cpu_only")
@pytest.mark.parametrize(
    ("case", "code", "named"),
    [
        (
            "assembly",
            "inline_asm",
            "the operation tt.elementwise_inline_asm (tl.inline_asm_elementwise)",
        ),
        ("exotic", "cyl_bessel", "the library function __nv_cyl_bessel_i1f"),
    ],
)
def test_what_the_cpu_lacks_is_named_with_its_line(attempt, case, code, named):
    x = np.zeros(64, "f4")
    assert f"{CASES}:{line_of(code)}: the CPU device does not support {named}" in attempt(
        case, x, x, x
    )
