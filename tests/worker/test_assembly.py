"""Inline assembly computes what the PTX manual says.

With a GPU, the same cases run on the card, which checks that we read the manual correctly.
"""

import math
import operator
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

BF16, E4M3, E5M2 = ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2
WIDTH = 256  # The width of a row in the kernel `instructions`.
EDGES = [0.0, -0.0, 1, -1, 0.5, 2.5, -3.5, np.inf, -np.inf, np.nan, 1e-40, -1e-40, 3e38, -7e4, 1e-7]

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


class Sheet:
    """Collects pieces of assembly, and runs them all in one kernel.

    Each piece computes d from a, b and c. A register is as wide as one row of its array, so two
    columns of float16 values are an f16x2.
    """

    def __init__(self):
        self.rows = []

    def add(self, text, expected, *sources, tolerance=None):
        """Add a piece. Without a tolerance, even the sign of a zero must be correct."""
        self.rows.append((text, expected, sources, tolerance))

    def one(self, opcode, expected, *sources, **more):
        self.add(f"{opcode} d, {', '.join('abc'[: len(sources)])};", expected, *sources, **more)

    def assembly(self):
        lines = ["mov.b64 $0, 0;"]
        for number, (text, expected, sources, _) in enumerate(self.rows):
            lines.append(f"{{ .reg .pred p, q, chosen; .reg .b{8 * expected[0].nbytes} d;")
            for i, source in enumerate(sources):
                bits = 8 * source[0].nbytes
                lines.append(f".reg .b{bits} {'abc'[i]}; cvt.u{bits}.u64 {'abc'[i]}, ${i + 1};")
            lines.append(f"{text}\nsetp.eq.u32 chosen, $4, {number};")
            lines.append(f"@chosen cvt.u64.u{8 * expected[0].nbytes} $0, d; }}")
        return "\n".join(lines)

    def check(self, attempt):
        inputs = np.zeros((len(self.rows), 3, WIDTH), "u8")
        for number, (_, _, sources, _) in enumerate(self.rows):
            for i, source in enumerate(sources):
                inputs[number, i] = source.ravel().view(f"u{source[0].nbytes}")
        out = np.zeros((len(self.rows), WIDTH), "u8")
        said = attempt("instructions", inputs, inputs, out, programs=len(out), text=self.assembly())
        assert said == ""
        wrong = []
        for bits, (text, expected, _, tolerance) in zip(out, self.rows, strict=True):
            found = bits.astype(f"u{expected[0].nbytes}").view(expected.dtype)
            try:
                compare(found, expected.ravel(), tolerance)
            except AssertionError as error:
                wrong.append(f"{text}{error}")
        assert not wrong, "\n\n".join(wrong)


def compare(found, expected, tolerance):
    if expected.dtype.kind in "iu":
        assert_array_equal(found, expected)
        return
    found, expected = found.astype("f8"), expected.astype("f8")
    assert_allclose(found, expected, tolerance or 0, tolerance or 0)
    if tolerance is None:
        assert_array_equal(np.signbit(found[expected == 0]), np.signbit(expected[expected == 0]))


@pytest.fixture
def sheet():
    return Sheet()


def integers(random, dtype):
    """Return three rows. The first two rows start with every pair of edge values."""
    limits = np.iinfo(dtype)
    rows = random.integers(limits.min, limits.max, (3, WIDTH), dtype, endpoint=True)
    edges = np.array([0, 1, 2, limits.max, limits.min], dtype)
    rows[0, :25], rows[1, :25] = edges.repeat(5), np.tile(edges, 5)
    return rows


def reals(random, dtype, lanes=1):
    """Return three rows. The first two rows start with every pair of edge values."""
    rows = random.normal(0, 3, (3, WIDTH * lanes))
    count = len(EDGES)
    rows[0, : count**2], rows[1, : count**2] = np.repeat(EDGES, count), np.tile(EDGES, count)
    return rows.astype(dtype).reshape(3, WIDTH, lanes)


def exactly(function, dtype, *sources):
    """Compute with Python's integers, and keep the low bits."""
    size = np.dtype(dtype).itemsize
    values = map(function, *(source.ravel().tolist() for source in sources))
    return np.array([value % 256**size for value in values], f"u{size}").view(dtype)


def rounded(function, dtype, mode, *sources):
    """Compute with fractions, and round once."""

    def choose(*operands):
        exact = function(*map(Fraction, operands))
        near = np.array(float(exact)).astype(dtype)
        around = [np.nextafter(near, np.array(end, dtype)) for end in (-np.inf, near, np.inf)]
        below = max(x for x in around if Fraction(float(x)) <= exact)
        above = min(x for x in around if Fraction(float(x)) >= exact)
        nearest = min(
            below, above, key=lambda x: (abs(Fraction(float(x)) - exact), x.tobytes()[0] & 1)
        )
        return {"rn": nearest, "rm": below, "rp": above, "rz": below if exact > 0 else above}[mode]

    columns = [(s if s.dtype.kind in "iu" else s.astype("f8")).ravel().tolist() for s in sources]
    return np.array(list(map(choose, *columns)), dtype).reshape(sources[0].shape)


def flushed(x):
    return np.where(abs(x) < np.finfo(x.dtype).tiny, np.copysign(0 * np.ones_like(x), x), x)


def add_integer_arithmetic(sheet, random, dtype):
    a, b, c = integers(random, dtype)
    bits, signed = 8 * a.itemsize, a.dtype.kind == "i"
    kind = f"{'s' if signed else 'u'}{bits}"
    count = random.integers(0, bits + 8, WIDTH, "u4")
    divisor = np.where(b >> bits // 2 == 0, 7, b >> bits // 2).astype(dtype)
    high = exactly(lambda x, y: x * y >> bits, dtype, a, b)
    for name, expected, *sources in [
        *(("add", a + b, a, b), ("sub", a - b, a, b), ("mul.lo", a * b, a, b)),
        *(("mul.hi", high, a, b), ("mad.lo", a * b + c, a, b, c), ("mad.hi", high + c, a, b, c)),
        *(("min", np.minimum(a, b), a, b), ("max", np.maximum(a, b), a, b)),
        ("div", (a - np.fmod(a, divisor)) // divisor, a, divisor),
        ("rem", np.fmod(a, divisor), a, divisor),
        ("shr", exactly(operator.rshift, dtype, a, count), a, count),
        *[("abs", abs(a), a), ("neg", -a, a)] * signed,
    ]:
        sheet.one(f"{name}.{kind}", expected, *sources)
    sheet.one(f"shl.b{bits}", exactly(operator.lshift, dtype, a, count), a, count)
    if bits < 64:
        wide = a.astype(f"{a.dtype.kind}{2 * a.itemsize}")
        sheet.one(f"mul.wide.{kind}", wide * b, a, b)
        sheet.one(f"mad.wide.{kind}", wide * b + wide, a, b, wide)
    for name in ("eq", "ne", "lt", "le", "gt", "ge"):
        text = f"setp.{name}.{kind} p, a, b; selp.{kind} d, a, 5, p;"
        sheet.add(text, np.where(getattr(operator, name)(a, b), a, 5), a, b)
    if bits == 16:
        return

    def field(value, start, length):
        found = value >> start & (1 << length) - 1
        return found - (1 << length) if signed and length and found >> length - 1 else found

    def insert(value, start, length):
        mask = (1 << length) - 1 << start
        return value & ~mask | 0x5A5A5A5A << start & mask

    length = random.integers(0, bits + 8, WIDTH, "u4")
    sheet.one(f"bfe.{kind}", exactly(field, dtype, a, count, length), a, count, length)
    expected = exactly(insert, dtype, a, count, length)
    sheet.add(f"bfi.b{bits} d, 0x5A5A5A5A, a, b, c;", expected, a, count, length)
    texts = [np.binary_repr(number, bits) for number in a.tolist()]
    sheet.one(f"popc.b{bits}", np.array([text.count("1") for text in texts], "u4"), a)
    sheet.one(f"clz.b{bits}", np.array([f"{text}1".index("1") for text in texts], "u4"), a)
    sheet.one(f"brev.b{bits}", np.array([int(text[::-1], 2) for text in texts], f"u{bits // 8}"), a)


def test_integers_bits_and_predicates(attempt, sheet, random):
    add_integer_arithmetic(sheet, random, "i4")
    a, b, c = integers(random, "u4")

    def permute(low, high, choices):
        source = (high << 32 | low).to_bytes(8, "little")
        nibbles = [choices >> shift & 15 for shift in (0, 4, 8, 12)]
        chosen = [source[n] if n < 8 else 255 * (source[n - 8] > 127) for n in nibbles]
        return int.from_bytes(bytes(chosen), "little")

    sheet.one("prmt.b32", exactly(permute, "u4", a, b, c), a, b, c)
    sheet.add("lop3.b32 d, a, b, c, 0xE4;", a & c | b & ~c, a, b, c)
    sheet.add("lop3.b32 d, a, b, c, 0x1B;", ~(a & c | b & ~c), a, b, c)
    sheet.add(
        "not.b32 d, a; and.b32 d, d, b; or.b32 d, d, 0b101; xor.b32 d, d, c;",
        (~a & b | 5) ^ c,
        a,
        b,
        c,
    )
    sheet.add("add.s32 d, a, -010; /* octal; */ add.u32 d, d, 3U; // d, 1;", a - 5, a)
    both, count = b.astype("u8") << 32 | a, c % 70
    for mode, amount in {"wrap": count % 32, "clamp": np.minimum(count, 32)}.items():
        sheet.one(f"shf.l.{mode}.b32", (both << amount >> 32).astype("u4"), a, b, count)
        sheet.one(f"shf.r.{mode}.b32", (both >> amount).astype("u4"), a, b, count)
    sheet.add("mov.b64 d, {a, b};", both, a, b)
    sheet.add("mov.b64 {_, d}, a;", b, both)
    sheet.add(
        ".reg .b8 x<4>; mov.b32 {x0,x1,x2,x3}, a; mov.b32 d, {x3, x2, x1, x0};", a.byteswap(), a
    )
    sheet.add(
        "mov.b32 d, a; { .reg .b32 a; mov.b32 a, 9; add.u32 d, d, a; } add.u32 d, d, a;",
        2 * a + 9,
        a,
    )
    text = "setp.lo.u32 p, a, b; @p mov.b32 d, a; @!p mov.b32 d, c;"
    sheet.add(text, np.where(a < b, a, c), a, b, c)
    text = (
        "setp.hs.u32 p, a, b; setp.hi.and.u32 p|q, a, c, !p; selp.u32 d, 1, 0, p; @q mov.u32 d, 2;"
    )
    sheet.add(text, np.where(a < b, np.where(a > c, 1, 2), 0).astype("u4"), a, b, c)
    text = "setp.ls.u32 p|q, a, b; not.pred q, q; xor.pred p, p, q; selp.b32 d, a, b, p;"
    sheet.add(text, b, a, b)
    sheet.check(attempt)


@pytest.mark.slow
@pytest.mark.parametrize("dtype", ["i2", "u2", "u4", "i8", "u8"])
def test_integers_of_the_other_widths(attempt, sheet, random, dtype):
    add_integer_arithmetic(sheet, random, dtype)
    sheet.check(attempt)


def add_real_arithmetic(sheet, random, kind, dtype, lanes):
    a, b, c = reals(random, dtype, lanes)
    zeros = (a == 0) & (b == 0)
    least = np.where(zeros, np.where(np.signbit(a), a, b), np.fmin(a, b))
    most = np.where(zeros, np.where(np.signbit(a), b, a), np.fmax(a, b))
    for name, expected in {
        "add": a + b,
        "sub.rn": a - b,
        "mul": a * b,
        "min": least,
        "max": most,
    }.items():
        sheet.one(f"{name}.{kind}", expected, a, b)
    sheet.one(f"neg.{kind}", -a, a)
    sheet.one(f"abs.{kind}", abs(a), a)
    x, y, z = random.normal(0, 3, (3, WIDTH, lanes)).astype(dtype)
    if dtype is BF16:  # The product is a rounding tie, so only an exact sum rounds correctly.
        x[0], y[0], z[0] = 1.0625, 1.0625, 2.0**-100
    fused = rounded(lambda p, q, r: p * q + r, dtype, "rn", x, y, z)
    sheet.one(f"fma.rn.{kind}", fused, x, y, z)
    if kind != "f64":
        unordered = np.isnan(a) | np.isnan(b)
        sheet.one(f"max.NaN.{kind}", np.where(unordered, a + b, most), a, b)
        smaller = np.minimum(abs(a), abs(b))
        expected = np.where(np.signbit(a) ^ np.signbit(b), -smaller, smaller)
        sheet.one(f"min.NaN.xorsign.abs.{kind}", expected, a, b)
    if a.itemsize == 2:
        sheet.one(f"fma.rn.relu.{kind}", np.maximum(fused, np.zeros_like(x)), x, y, z, tolerance=0)
        sheet.one(f"tanh.approx.{kind}", np.tanh(x), x, tolerance=0.02)
        if lanes == 2:
            text = f"setp.lt.{kind} p|q, a, b; selp.u32 d, 1, 0, p; @q add.u32 d, d, 2;"
            sheet.add(text, ((a < b) @ [1, 2]).astype("u4"), a, b)
        return
    sheet.one(f"copysign.{kind}", np.copysign(c, a), np.where(np.isnan(a), 1, a), c)
    sheet.one(f"sqrt.rn.{kind}", np.sqrt(a), a)
    sheet.one(f"div.rn.{kind}", a / b, a, b)
    for opcode, function, *sources in [
        *(("add.rm", operator.add, x, y), ("mul.rz", operator.mul, x, y)),
        *(("div.rp", operator.truediv, x, y), ("rcp.rm", lambda p: 1 / p, x)),
        ("fma.rp", lambda p, q, r: p * q + r, x, y, z),
    ]:
        sheet.one(f"{opcode}.{kind}", rounded(function, dtype, opcode[-2:], *sources), *sources)
    nan = np.isnan(a) | np.isnan(b)
    tests = {"eq": a == b, "ne": (a != b) & ~nan, "ge": a >= b, "ltu": ~(a >= b), "neu": a != b}
    for name, expected in (tests | {"num": ~nan, "nan": nan}).items():
        sheet.add(f"setp.{name}.{kind} p, a, b; selp.u32 d, 1, 0, p;", expected.astype("u4"), a, b)


def test_floating_point(attempt, sheet, random):
    add_real_arithmetic(sheet, random, "f32", "f4", 1)
    add_real_arithmetic(sheet, random, "bf16x2", BF16, 2)
    a, b, _ = reals(random, "f4")
    sheet.one("mul.ftz.f32", flushed(flushed(a) * flushed(b)), a, b)
    sheet.add("mul.rn.ftz.f32 d, a, 0f01000000;", flushed(flushed(a) * np.float32(2**-125)), a)
    sheet.one("add.sat.f32", np.nan_to_num(a + b).clip(0, 1), a, b, tolerance=0)
    sheet.add("sub.f32 d, a, -8.; mul.rn.f32 d, d, 0d3FE0000000000000;", (a + 8) / 2, a)
    sheet.add("mov.b32 d, 0fBF800000;", np.full(WIDTH, -1, "f4"))
    sheet.one("sub.f32", np.full(WIDTH, 0x7FFFFFFF, "u4"), *np.full((2, WIDTH), np.inf, "f4"))
    x, y = random.uniform(-3, 3, WIDTH).astype("f4"), random.uniform(0.1, 9, WIDTH).astype("f4")
    for name, expected, *sources in [
        *(("ex2", np.exp2(x), x), ("lg2", np.log2(y), y), ("sin", np.sin(x), x)),
        *(("cos", np.cos(x), x), ("rsqrt", y**-0.5, y), ("sqrt", y**0.5, y), ("rcp", 1 / y, y)),
        ("div", x / y, x, y),
    ]:
        sheet.one(f"{name}.approx.ftz.f32", expected, *sources, tolerance=1e-5)
    sheet.one("ex2.approx.ftz.f32", 0 * y, x - 135)
    sheet.one("tanh.approx.f32", np.tanh(x), x, tolerance=1e-3)
    sheet.one("div.full.f32", x / y, x, y, tolerance=1e-5)
    huge = np.full(WIDTH, 2.0**127, "f4")
    sheet.one("div.approx.ftz.f32", 0 * y, huge, huge, tolerance=0)
    sheet.check(attempt)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "dtype", "lanes"),
    [("f64", "f8", 1), ("f16", "f2", 1), ("f16x2", "f2", 2), ("bf16", BF16, 1)],
)
def test_floating_point_in_the_other_formats(attempt, sheet, random, kind, dtype, lanes):
    add_real_arithmetic(sheet, random, kind, dtype, lanes)
    sheet.check(attempt)


def saturated(x, dtype):
    most = float(ml_dtypes.finfo(dtype).max)
    return x.astype("f4").clip(-most, most).astype(dtype)


def test_conversions(attempt, sheet, random):
    a, b, _ = reals(random, "f4")
    pair = np.hstack([b, a])
    x = (random.normal(size=WIDTH) * 2.0 ** random.integers(-20, 12, WIDTH)).astype("f4")
    for kind, dtype in {"f16": "f2", "bf16": BF16}.items():
        sheet.one(f"cvt.rn.{kind}x2.f32", pair.astype(dtype), a, b)
        sheet.one(f"cvt.rn.satfinite.{kind}.f32", saturated(a, dtype), a)
        sheet.one(f"cvt.rn.relu.{kind}.f32", np.maximum(a, 0).astype(dtype), a, tolerance=0)
        sheet.one(f"cvt.f32.{kind}", a.astype(dtype).astype("f4"), a.astype(dtype))
        sheet.one(f"cvt.rz.{kind}.f32", rounded(operator.pos, dtype, "rz", x), x, tolerance=0)
    codes = random.permutation(2 * WIDTH).astype("u1").reshape(WIDTH, 2)
    for kind, dtype in {"e4m3": E4M3, "e5m2": E5M2}.items():
        sheet.one(f"cvt.rn.satfinite.{kind}x2.f32", saturated(pair, dtype), a, b)
        halves = pair.astype("f2")
        sheet.one(f"cvt.rn.satfinite.{kind}x2.f16x2", saturated(halves, dtype), halves)
        sheet.one(f"cvt.rn.f16x2.{kind}x2", codes.view(dtype).astype("f2"), codes)
    whole, double = integers(random, "i8")[0], random.normal(size=WIDTH)
    for mode, function in {"rn": np.rint, "rz": np.trunc, "rm": np.floor, "rp": np.ceil}.items():
        sheet.one(f"cvt.{mode}i.f32.f32", function(a), a)
        expected = np.nan_to_num(function(a.astype("f8"))).clip(-(2**31), 2**31 - 1).astype("i4")
        sheet.one(f"cvt.{mode}i.s32.f32", expected, a)
        sheet.one(
            f"cvt.{mode}.f32.s64", rounded(operator.pos, "f4", mode, whole), whole, tolerance=0
        )
        sheet.one(f"cvt.{mode}.f32.f64", rounded(operator.pos, "f4", mode, double), double)
        sheet.one(f"cvt.{mode}.f16.f32", rounded(operator.pos, "f2", mode, x), x, tolerance=0)
    sheet.one("cvt.rzi.u8.f32", np.nan_to_num(a).clip(0, 255).astype("u1").astype("u4"), a)
    limits = [
        2**63 if math.isnan(v) else int(min(max(v, 0), 2**64 - 1)) for v in a.ravel().tolist()
    ]
    sheet.one("cvt.rzi.u64.f32", np.array(limits, "u8"), a)
    sheet.one("cvt.sat.f32.f32", np.nan_to_num(a).clip(0, 1), a, tolerance=0)
    sheet.one("cvt.ftz.f32.f32", flushed(a), a)
    mantissa, exponent = np.frexp(x.astype("f8"))
    away = np.ldexp(np.trunc(mantissa * 2**11 + np.copysign(0.5, x)), exponent - 11)
    sheet.one("cvt.rna.tf32.f32", away.astype("f4"), x)
    small = (whole >> random.integers(32, 64, WIDTH)).astype("i4")
    sheet.one("cvt.s64.s32", small.astype("i8"), small)
    sheet.one("cvt.s32.s8", small.astype("i1").astype("i4"), small)
    sheet.one("cvt.s8.s32", small.astype("i1").astype("i4"), small)
    sheet.one("cvt.u32.u16", small.astype("u2").astype("u4"), small)
    sheet.one("cvt.sat.s8.s32", small.clip(-128, 127), small)
    sheet.one("cvt.sat.u16.s32", small.clip(0, 65535), small)
    sheet.check(attempt)


def test_blackwells_conversions(attempt, sheet, random, device):
    if device != "cpu":
        pytest.skip("these instructions need sm_100")
    pair = (random.integers(-72, 72, (WIDTH, 2)) / 8).astype("f4")
    pair[: len(EDGES), 0] = EDGES
    low, high = pair.T
    formats = {
        "e2m1": (ml_dtypes.float4_e2m1fn, 4, "u1"),
        "e2m3": (ml_dtypes.float6_e2m3fn, 8, "u2"),
        "e3m2": (ml_dtypes.float6_e3m2fn, 8, "u2"),
    }
    for kind, (dtype, shift, word) in formats.items():
        narrow = saturated(np.where(np.isnan(pair), np.inf, pair), dtype)
        codes = (narrow.view("u1") @ [1, 1 << shift]).astype(word)
        sheet.one(f"cvt.rn.satfinite.{kind}x2.f32", codes, high, low)
        sheet.one(f"cvt.rn.f16x2.{kind}x2", narrow.astype("f2"), codes)
    pair = (random.uniform(0.1, 9, (WIDTH, 2)) * random.choice([-1, 1], (WIDTH, 2))).astype("f4")
    pair[:4, 0] = [0, np.inf, -np.inf, 1]
    for kind, dtype, cut in (("f16", "f2", 13), ("bf16", BF16, 16)):
        noise = random.integers(0, 2**cut, (WIDTH, 2), "u2")
        expected = ((pair.view("u4") + noise) >> cut << cut).view("f4").astype(dtype)
        sheet.one(f"cvt.rs.{kind}x2.f32", expected, pair[:, 1], pair[:, 0], noise)
    sheet.check(attempt)


def test_packs_several_outputs_and_tied_operands(compute, random):
    small, large = random.integers(0, 256, 1024, "u1"), random.integers(-(2**30), 2**30, 1024, "i4")
    out = compute("packs", small, large, rows=96, dtype="i4", n=77).reshape(6, 1024)
    expected = [small, small + large, small.astype("f2") ** 2, large + 77, large >> 4 & 255]
    assert_array_equal(out[:5], expected)
    assert out[5, :2].tolist() == [~small[0], 0]


@pytest.mark.triton(3, 4)
def test_a_dependent_launch_has_nothing_to_wait_for(compute):
    x = np.arange(64, dtype="i4")
    assert_array_equal(compute("dependent", x)[0], x + 1)


REFUSED = [
    ("ld.global.b64 $0, [$1];", "instruction ld.global.b64"),
    ("add.u64 $0, $1, t;", "t, which is not declared"),
    ("mov.b64 $0, $1; bar.sync 0;", "instruction bar.sync"),
    ("shfl.sync.bfly.b32 $4, $4, 1, 31, -1;", "the instruction shfl.sync.bfly.b32 in"),
    ("again: bra again;", "instruction bra "),
    ("mov.u64 $0, %globaltimer;", "operand %globaltimer"),
    ("v_mov_b32 $0, $1\ns_nop 1", "does not support the instruction v_mov_b32 in"),
    (".shared .b8 all[64];", "does not support the instruction .shared in"),
    ("add.cc.u64 $0, $1, $2;", "instruction add.cc.u64"),
    ("prmt.b32.f4e $4, $4, $4, 1;", "instruction prmt.b32.f4e"),
    ("fma.rz.f16x2 $4, $4, $4, $4;", "instruction fma.rz.f16x2"),
    ("cvt.s64.f64 $0, $1;", "instruction cvt.s64.f64"),
    ("add.u64 $0, $1, 1 << 3;", "operand 1 << 3"),
    ("add.u64 $0, $1;", "add.u64 with 2 operands"),
    ("{ .reg .b64 t; } mov.b64 $0, t;", "uses t, which is not declared"),
    ("mov.b64 $0, $5;", "uses $5, which is not declared"),
    ("add.u32 $0, $4, 1;", "needs 32 bits in $0, which has 64"),
    (".reg .b64 t mov.b64 $0, t;", "end the declaration with a semicolon"),
]


# Each case takes almost a second, so the quick tests have only one case for each kind of error.
@pytest.mark.usefixtures("cpu_only")
@pytest.mark.parametrize(
    ("text", "said"),
    [*REFUSED[:2], *(pytest.param(*c, marks=pytest.mark.slow) for c in REFUSED[2:])],
)
def test_other_assembly_is_refused_with_its_line(attempt, place_of, text, said):
    x = np.zeros(3 * WIDTH, "u8")
    message = attempt("instructions", x, x, x, text=text)
    assert f"{place_of('=l,l,l,l,r')}: " in message
    assert said in message


@pytest.mark.slow
@pytest.mark.usefixtures("cpu_only")
@pytest.mark.parametrize(
    ("constraints", "said"),
    [
        ("=r,r,r", "Give 1 for outputs"),
        ("=v,v", "constraint =v"),
        ("=r,h", "constraint h for 32 bits"),
    ],
)
def test_constraints_that_do_not_fit_are_refused(attempt, constraints, said):
    x = np.zeros(64, "i4")
    assert said in attempt("constrained", x, x, x, text=constraints)
