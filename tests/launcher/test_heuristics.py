"""Heuristics compute the same values in C++ as in Python."""

import ast
import math
import os
import random
import re

import pytest
from support.running import JIT_PYTHON, PACKAGES, build, run

pytestmark = pytest.mark.slow

SOURCE = PACKAGES / "heuristics"
EDGES = [0, 1, 2, 3, 15, 16, 17, 96, 1000, 4097, 2**31 - 1, 2**31, 2**32 + 1, 2**53 + 1, 2**63 - 1]
INTEGERS = [*EDGES, *(-n for n in EDGES), -(2**63), 2**63, 2**64 - 1]
FLOATS = [0.0, 0.5, 1.5, 2.5, -2.5, -0.1, 1e-3, 1e9 + 0.5]
# Each form has a function that returns the most bits that its result can need, given the bits of X
# and Y.
FORMS = {
    "(X + Y)": lambda x, y: max(x, y) + 1,
    "(X - Y)": lambda x, y: max(x, y) + 1,
    "(X * Y)": lambda x, y: x + y,
    "(X // (Y or 3))": lambda x, _: x + 1,
    "(X % (Y or -5))": lambda _, y: max(y, 3),
    "(X & Y)": lambda x, y: max(x, y) + 1,
    "(X | ~Y)": lambda x, y: max(x, y) + 1,
    "(X ^ -Y)": lambda x, y: max(x, y) + 1,
    "(X >> Y % 70)": lambda x, _: x,
    "(X << Y % 9)": lambda x, _: x + 8,
    "(X and Y)": max,
    "(X if X < Y else Y + 1)": lambda x, y: max(x, y) + 1,
    "(X == Y)": lambda *_: 1,
    "(X >= Y)": lambda *_: 1,
    "(not X)": lambda *_: 1,
    "(X > args['f'])": lambda *_: 1,
    "(Y if args['p'] is None else X)": max,
    "min(X, Y)": max,
    "max(X, Y, 16)": lambda x, y: max(x, y, 5),
    "abs(X)": lambda x, _: x,
    "triton.cdiv(X, Y or 4)": lambda x, y: max(x, y, 3) + 2,
    "triton.next_power_of_2(X % 2**40)": lambda *_: 41,
}
WIDEST = 120


def expression(draw, depth):
    if depth == 0:
        number = draw.choice([1, 2, 7, 16, -3, 128, 2**31])
        return draw.choice([("args['a']", 64), ("args['b']", 64), (f"({number})", 32)])
    (x, x_bits), (y, y_bits) = (expression(draw, draw.randrange(depth)) for _ in range(2))
    form = draw.choice([form for form, bits in FORMS.items() if bits(x_bits, y_bits) <= WIDEST])
    return form.replace("X", x).replace("Y", y), FORMS[form](x_bits, y_bits)


def drawn_kernel():
    draw = random.Random(4)
    results = {}
    for number in range(80):
        text, bits = expression(draw, 4)
        # A constant has only 64 bits. The remainder after division by a prime fits in a constant,
        # and still shows an error in any bit of the result.
        results[f"H{number}"] = text if bits < 63 else f"{text} % {2**61 - 1}"
    return (
        "import triton\nimport triton.language as tl\n@triton.heuristics({\n"
        + "".join(f"'{name}': lambda args: {text},\n" for name, text in results.items())
        + "})\n@triton.jit\ndef drawn(a, b, f, p, "
        + ", ".join(f"{name}: tl.constexpr" for name in results)
        + "):\n    pass\n"
    )


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    directory = tmp_path_factory.mktemp("heuristics")
    (directory / "drawn.py").write_text(drawn_kernel())
    build(SOURCE, directory, "--device", "cpu", f"-DDRAWN={directory}/drawn.py")
    return directory


def outcomes(built, *words):
    return run(built / "outcomes", *words, env={"INFINI_JIT_COMPILE": "0"}).out


@pytest.mark.parametrize("kernel", ["drawn", "written"])
def test_they_give_pythons_values_and_types(kernel, built):
    draw = random.Random(7)
    kinds = [INTEGERS, INTEGERS, FLOATS, ["float16", "float32", "int64", "None"]]
    words = [draw.choice(kind) for _ in range(600) for kind in kinds]
    ours = [
        repr({name: ast.literal_eval(text) for name, text in re.findall(r"(\w+)=([^,]+)", items)})
        for items in re.findall(r'SIGNATURES "(.*)"', outcomes(built, kernel, *words))
    ]
    file = (built if kernel == "drawn" else SOURCE) / f"{kernel}.py"
    theirs = run(JIT_PYTHON, "-B", SOURCE / "reference.py", file, kernel, *words).out.splitlines()
    assert len(set(theirs)) > 400
    assert ours == theirs


@pytest.mark.parametrize(
    ("words", "name", "cause"),
    [
        ("1 0 0 float32", "SHARE", "by zero"),
        ("1 1 0 None", "SIZE", "None"),
        (f"{2**62} 1 0 float32", "CUBE", "128 bits"),
    ],
)
def test_one_that_fails_is_a_status_that_names_it(words, name, cause, built):
    error = outcomes(built, "failing", *words.split())
    assert f"heuristic for '{name}'" in error
    assert cause in error


def test_one_may_ask_for_an_arguments_type(takes):
    # As in Python, a bool is an int too.
    assert takes("typed").out.split() == ["1", "3", "2", "4", "0"]


def test_the_real_card_answers_at_launch(takes, device):
    if device == "cpu":
        alone = run(
            "taskset", "-c", min(os.sched_getaffinity(0)), takes.directory / "scenarios", "spread"
        )
        assert alone.out.split() == ["100000"] * 2
        processors = len(os.sched_getaffinity(0))
    else:
        ask = "import torch; print(torch.cuda.get_device_properties(0).multi_processor_count)"
        processors = int(run(JIT_PYTHON, "-c", ask).out)
    assert takes("spread").out.split() == [str(math.ceil(100000 / processors))] * 2
