"""tl.dot_scaled and fp8e4b15 compute the same results as NumPy, on the CPU and on a GPU."""

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal

E2M1, E4M3, E5M2 = ml_dtypes.float4_e2m1fn, ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2
E8M0, BF16 = ml_dtypes.float8_e8m0fnu, ml_dtypes.bfloat16
E4B15 = "V1"

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.fixture
def scaled_dots(attempt, release):
    if release < (3, 6):
        pytest.skip("these forms of tl.dot_scaled need Triton 3.6")

    def launch(case, left, right, count, **more):
        a, b = (
            np.array([np.resize(part.ravel().view("u1"), 4096) for part in parts])
            for parts in (left, right)
        )
        out = np.zeros((count, 32, 16), "f4")
        assert attempt(case, a, b, out, **more) == ""
        return out

    return launch


def numbers(random, *shape):
    """Return numbers that are exact in every format.

    The sums of their scaled products are exact in a float.
    """
    return random.integers(0, 16, shape, "u1").view(E2M1).astype("f8")


def powers(random, *shape):
    return 2.0 ** random.integers(-2, 2, shape)


def packed(values, axis):
    codes = np.moveaxis(values.astype(E2M1).view("u1"), axis, 0)
    return np.moveaxis(codes[0::2] | codes[1::2] << 4, 0, axis)


def product(x, s, y, t):
    depth = x.shape[-1]
    x = x if s is None else x * s.repeat(depth // s.shape[-1], -1)
    y = y if t is None else y * t.repeat(depth // t.shape[-1], -1).swapaxes(-1, -2)
    return x @ y


@pytest.mark.parametrize("scales", ["plain", "nan", "extreme"])
def test_dot_scaled_in_each_format(scaled_dots, random, device, release, scales):
    x, y = numbers(random, 5, 32, 64), numbers(random, 5, 64, 16)
    s, t = powers(random, 32, 2), powers(random, 16, 2)
    if scales == "nan":
        s[3, 1] = t[5, 0] = np.nan
    if scales == "extreme":
        if device != "cpu" and release < (3, 9):
            pytest.skip("on a GPU, this Triton treats the smallest scale as 0")
        s[:], t[:] = 2.0**-127, 2.0**120
    left, right = (
        [
            packed(v[0], axis),
            *map(np.ndarray.astype, v[1:], (E4M3, E5M2, BF16, "f2")),
            scale.astype(E8M0),
        ]
        for v, axis, scale in ((x, 1, s), (y, 0, t))
    )
    first = product(x[0], s, y[1], t)
    expected = [
        *(first, first + product(x[1], s, y[2], t), product(x[2], s, y[3], None)),
        *(product(x[3], None, y[0], t), x[4] @ y[4]),
    ]
    out = scaled_dots("scaled_dots", left, right, 5)
    # When only one operand has an extreme scale, the sums are outside the range of a float.
    rows = slice(2 if scales == "extreme" else 5)
    assert_array_equal(out[rows], expected[rows])


def test_dot_scaled_packed_across_the_depth_and_with_fp8_scales(scaled_dots, random, device):
    if device != "cpu":
        pytest.skip("on a GPU, Triton supports these forms only for Blackwell")
    x, y = numbers(random, 32, 64), numbers(random, 64, 16)
    s, t = powers(random, 32, 2), powers(random, 16, 2)
    u, v = numbers(random, 32, 4), numbers(random, 16, 4)
    left = [packed(x, 0), s.astype(E8M0), packed(x, 1), u.astype(E4M3)]
    right = [packed(y, 1), t.astype(E8M0), packed(y, 0), v.astype(E4M3)]
    expected = [product(x, s, y, t), product(x, u, y, v)]
    assert_array_equal(scaled_dots("blackwell_dots", left, right, 2), expected)


@pytest.mark.parametrize("form", ["scaled", pytest.param("unscaled", marks=pytest.mark.slow)])
def test_batched_dot_scaled(scaled_dots, random, release, form):
    if form == "scaled" and release < (3, 9):
        pytest.skip("this Triton does not accept scales in a batched tl.dot_scaled")
    x, y = numbers(random, 2, 32, 64), numbers(random, 2, 64, 16)
    s, t = powers(random, 2, 32, 2), powers(random, 2, 16, 2)
    left, right = [packed(x, 2), s.astype(E8M0)], [y.astype(E4M3), t.astype(E8M0)]
    expected = product(x, s, y, t) if form == "scaled" else x @ y
    assert_array_equal(scaled_dots("batched_scaled_dot", left, right, 2, text=form), expected)


def e4b15_values():
    """Return the value of each fp8e4b15 code.

    A code has a sign, four bits of exponent with a bias of 15, and three bits of mantissa.
    """
    exponent, mantissa = np.divmod(np.arange(128), 8)
    positive = np.where(exponent > 0, 8 + mantissa, 2 * mantissa) * 2.0 ** (exponent - 18)
    return np.concatenate([positive, -positive])


def test_every_fp8e4b15_widens(compute):
    values = e4b15_values()
    codes = np.arange(256, dtype="u1").view(E4B15)
    out = compute("from_e4b15", codes, rows=9, dtype="f4", n=201).ravel()
    assert_array_equal(out[:513], [*values, *values[:201], *[0.5] * 55, values[201]])


def test_fp8e4b15_rounds_ties_outward_and_stops_at_one_and_three_quarters(compute):
    halves = np.arange(2**16).astype("u2").view("f2")
    # A float is first truncated to float16, so the bits that are added here change nothing.
    floats = (halves.astype("f4").view("u4") | 0xFFF).view("f4")
    out = compute("to_e4b15", halves, floats, rows=2048, dtype=E4B15, programs=256)
    from_halves, from_floats = out.view("u1").reshape(-1, 2).T
    ladder = e4b15_values()[:127]
    ties = (ladder[1:] + ladder[:-1]) / 2
    expected = np.searchsorted(ties, abs(halves.astype("f8")), "right") + 128 * np.signbit(halves)
    assert_array_equal(from_halves, expected)
    finite = np.isfinite(halves)
    assert_array_equal(from_floats[finite], expected[finite])


def test_a_dot_of_fp8e4b15(compute, random, device, release):
    if device != "cpu" and release < (3, 2):
        pytest.skip("this Triton rejects a tl.dot of fp8e4b15 on sm_90 and later")
    codes = random.integers(96, 128, (2, 512), "u1") | random.integers(0, 2, (2, 512), "u1") << 7
    a, b = e4b15_values()[codes]
    out = compute("dot", *codes.view(E4B15), rows=4, dtype="f4")
    assert_array_equal(out.reshape(16, 16), a.reshape(16, 32) @ b.reshape(32, 16))
