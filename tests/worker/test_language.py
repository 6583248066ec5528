"""Kernels compute the same results as NumPy.

With a GPU, the same cases also run on the card, which checks the cases themselves.
"""

import math

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

BF16, E4M3, E5M2 = ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2
FNUZ = ml_dtypes.float8_e4m3fnuz, ml_dtypes.float8_e5m2fnuz

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::RuntimeWarning")]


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


@pytest.mark.parametrize("narrow", ["f2", BF16, E4M3, E5M2, *FNUZ], ids=lambda d: np.dtype(d).name)
def test_narrow_floats_convert_both_ways(compute, random, device, release, narrow):
    narrow = np.dtype(narrow)
    if "fnuz" in narrow.name and (device != "cpu" or release < (3, 2)):
        pytest.skip("this Triton supports AMD's fp8 formats only on AMD cards")
    codes = np.arange(256**narrow.itemsize).astype(f"u{narrow.itemsize}").view(narrow)
    wide = compute(
        "convert", codes, rows=codes.size // 64, dtype="f4", programs=codes.size // 256
    ).ravel()
    assert_array_equal(wide, codes.astype("f4"))

    # Test every finite value, every midpoint between two neighbours, and the floats on both sides
    # of each midpoint.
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


@pytest.mark.triton(3, 3)
def test_gather(compute, random):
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
    # Starting from 6, the loop reaches 1 in eight steps. One of the two program instances returned
    # immediately.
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
    # This is Random123's known answer for Philox 4x32-10, with a zero counter and a zero Philox
    # key.
    expected = [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]
    assert compute("random", np.zeros(4, "u4"))[0, :4].tolist() == expected


@pytest.mark.parametrize("n", [0, 2, 21, 63, 64, 99])
def test_masks_of_any_form(compute, n):
    i = np.arange(64, dtype="i4")
    x = i + 100
    expected = [
        *(np.where(i < n, x, -1), np.where(i >= n, x, -1), np.where((i > 2) & (i < n), x, i)),
        *(np.where((i < 3) | (i > n), x, -1), np.where(i != n, x, -1)),
        np.where((i < n - 2) | (i > n), x, -1),
        *(np.where(i < n, x + 1, 0), np.where(i > n, x, 0)),
    ]
    assert_array_equal(compute("masked_rows", x, rows=8, n=n), expected)


@pytest.mark.parametrize("n", [3, 21, 63, 68, 69, 99])
def test_addresses_that_wrap_or_stop(compute, n):
    i = np.arange(64)
    expected = [
        *((i + 5) % n, np.minimum(i, n), np.maximum(i - n, 0), 63 - i, 2 * i),
        *((i + n).astype("i1").astype(int) + 128, np.fmod(i - 40, n) + 128),
    ]
    assert_array_equal(compute("bent_rows", np.arange(256, dtype="i4"), rows=7, n=n), expected)


@pytest.mark.parametrize("n", [5, 11])
def test_tiles_by_row_and_by_column(compute, n):
    x = np.arange(128, dtype="i2")
    i, j = np.indices((8, 8))
    triangle = np.where(j < n - i, i * 16 + j, -1)
    expected = [
        *(triangle, np.where((i < n) & (j < 6), i + j * 16, -1), triangle.T),
        np.where(i < n, i * 8 + j, 0).T,
    ]
    assert_array_equal(compute("tiles", x, rows=4, n=n).reshape(4, 8, 8), expected)


@pytest.mark.parametrize("n", [-63, -3, 0, 3, 63])
def test_a_load_is_not_changed_by_later_writes(compute, random, n):
    x = random.integers(0, 2**30, 64, "i4")
    start = np.tile(x, 3)
    start[64 + n : 128 + n] = x + 1
    expected = [
        *start.reshape(3, 64),
        *(2 * x[::-1], x + 1, x + 2, x + 2, x + 100, x + 3, x.view("i2")[:64]),
    ]
    assert_array_equal(compute("overwriting", x, rows=10, n=n), expected)


@pytest.mark.parametrize("n", [0, 5])
def test_pointers_that_a_loop_advances(compute, n):
    i = np.arange(64)
    starts = np.cumsum([0, *(10 - 4 * step for step in range(n))])
    total = sum((i + start + 3 * k for start in starts[:-1] for k in range(n - 1)), 0 * i)
    expected = [total, i + starts[n], i + n * (i % 2), i + starts[max(n - 1, 0)]]
    assert_array_equal(compute("sliding", np.arange(256, dtype="i4"), rows=4, n=n), expected)


@pytest.mark.usefixtures("cpu_only")
@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.triton(3, 2)
def test_a_dot_narrower_than_a_vector(compute, random, dtype):
    a, b = random.integers(-4, 5, (2, 128)).astype(dtype)
    out = compute("small_dots", a, b, rows=2)
    assert_array_equal(out[0, :4], (a[:64].reshape(2, 32) @ b[:64].reshape(32, 2)).ravel())
    assert_array_equal(out[1], a[0] * b[1:65])


def test_a_dot_leaves_its_accumulator_as_it_was(compute, random):
    a, b = (random.integers(-4, 5, (16, size)).astype("f4") for size in (16, 64))
    assert_array_equal(compute("accumulating_dot", a, b, rows=16), -(a @ b) - b)


def test_libdevice_rounds_in_each_direction(compute, random):
    a, b = random.normal(0, 9, 64).astype("f4"), random.uniform(0.5, 3, 64).astype("f4")
    x, y = a.astype("f8"), b.astype("f8")

    def down(exact):
        nearest = exact.astype("f4")
        return np.where(nearest > exact, np.nextafter(nearest, np.float32("-inf")), nearest)

    def up(exact):
        return -down(-exact)

    def inward(exact):
        return np.where(exact > 0, down(exact), up(exact))

    expected = [
        *(inward(x + y), down(x - y), up(x * y), inward(x / y), down(1 / y), up(np.sqrt(y))),
        *(down(x * y + x), a * b, up(x * y), inward(a.view("i4").astype("f8"))),
        *(np.floor(x), np.ceil(x), np.rint(x).clip(0)),
    ]
    assert_array_equal(compute("roundings", a, b, rows=13), expected)


@pytest.mark.parametrize("dtype", ["i4", "i8"])
def test_libdevice_counts_and_moves_bits(compute, random, dtype):
    limits = np.iinfo(dtype)
    x, y = random.integers(limits.min, limits.max, (2, 64), dtype)
    x[:8] >>= 20
    texts = [np.binary_repr(number, limits.bits) for number in x.tolist()]
    expected = [
        np.array([int(text[::-1], 2) for text in texts], f"u{x.itemsize}").view(dtype),
        [text.count("1") for text in texts],
        [text.index("1") for text in texts],
        [text[::-1].index("1") + 1 for text in texts],
        [p * q >> limits.bits for p, q in zip(x.tolist(), y.tolist(), strict=True)],
    ]
    assert_array_equal(compute("bits", x, y, rows=5), expected)


def test_tritons_standard_library(compute, random):
    x, y = random.normal(size=64).astype("f4"), random.integers(1, 8, (8, 8))
    out = compute("standard", x, y.astype("f4"), rows=6)
    pairs = np.stack([y.max(0), y.min(1)], 1).ravel()
    assert_array_equal(out[0], y.cumprod(1).ravel())
    assert_allclose(out[1], np.exp(x) / np.exp(x).sum(), 1e-5)
    assert_array_equal(out[2:4, :16], [pairs, np.sort(pairs)[::-1]])
    assert_array_equal(out[4:, :8], [np.bitwise_xor.reduce(y, 0), y.argmax(0)])


@pytest.mark.triton(3, 4)
def test_top_k(compute, random):
    x = random.normal(size=64).astype("f4")
    assert_array_equal(compute("top_k", x)[0, :8], np.sort(x)[::-1][:8])


@pytest.mark.triton(3, 4)
def test_descriptors_pad_and_clip(compute):
    x = np.arange(64, dtype="f4")
    expected = [*(x[8:48] + 1), *[1] * 16, *[0] * 8]
    assert_array_equal(compute("descriptors", x, n=6)[0], expected)


def test_bitwise_and_unsigned_atomics(attempt, random):
    x = random.integers(0, 2**32, 500, "u4") & 0xFFF0FFFF | 0x101
    out = np.array([0, 0, 2**32 - 1, 0, 2**32 - 1], "u4")
    assert attempt("bit_atomics", x, x, out, programs=x.size) == ""
    folds = (np.bitwise_or, np.bitwise_xor, np.bitwise_and, np.maximum, np.minimum)
    assert out.tolist() == [fold.reduce(x) for fold in folds]


def test_atomics_on_halves(compute):
    x = np.arange(64, dtype="f2") / 4
    assert_array_equal(compute("half_atomics", x, programs=30)[0], 30 * x)


@pytest.mark.triton(3, 9)
def test_atomic_loads_stores_and_polls(compute):
    total = sum(turn << (19 - turn) for turn in range(20))
    assert compute("relay", np.zeros(4, "i4"), programs=20)[0, :3].tolist() == [20, total, 5]


def test_random_numbers_have_their_distributions(compute):
    out = compute("distributions", np.zeros(4, "f4"), rows=2000, n=5, programs=1000)
    uniform, normal = out.reshape(-1, 2).T
    assert_allclose(np.quantile(uniform, [0, 0.25, 0.5, 1]), [0, 0.25, 0.5, 1], atol=0.01)
    assert_allclose(np.quantile(normal, [0.0228, 0.5, 0.8413]), [-2, 0, 1], atol=0.05)


@pytest.mark.usefixtures("cpu_only")
def test_device_print(compute, capfd):
    compute("printing", np.array([1.5, -2], "f4"))
    assert capfd.readouterr().out.splitlines() == [
        'pid (0, 0, 0) idx (0) 100% "sure": 1.500000',
        'pid (0, 0, 0) idx (1) 100% "sure": -2.000000',
    ]


@pytest.mark.usefixtures("cpu_only")
def test_a_failed_assertion_is_a_status(attempt, place_of, capfd):
    x = np.arange(64, dtype="i4")
    assert attempt("asserting", x, x, x, n=65) == ""
    assert "an assertion in the kernel failed" in attempt("asserting", x, x, x, n=63)
    assert f"{place_of('too large')}: too large" in capfd.readouterr().err


@pytest.mark.usefixtures("cpu_only")
def test_what_the_cpu_lacks_is_named_with_its_line(attempt, place_of):
    x = np.zeros(64, "f4")
    named = "the CPU device does not support the library function __nv_cyl_bessel_i1f"
    assert f"{place_of('cyl_bessel')}: {named}" in attempt("exotic", x, x, x)
