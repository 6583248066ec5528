"""Tests how the build reads CONFIGS and TUNE_BY.

tests/launcher/test_autotune.py tests their effect at run time.
"""

import re

import pytest
from support.seeing import HEAD, seen

pytestmark = pytest.mark.slow

KERNELS = f"""{HEAD}
class Sizes:
    small = 16

@triton.jit
def put(out, n, BLOCK: tl.constexpr, TEXT: tl.constexpr = "none"):
    tl.static_print("seen", TEXT)
    tl.store(out + tl.arange(0, BLOCK), n)

FIRST = triton.Config({{"BLOCK": 16, "TEXT": 'a, b="c"'}})
tuned = triton.autotune([FIRST, triton.Config({{"BLOCK": 32}}, num_warps=2)], key=["n"])(put)
derived = triton.heuristics({{"BLOCK": lambda args: 16}})(put)
"""
FILES = {"kernels.py": KERNELS}
PUT = "SOURCE kernels.py KERNEL put"
SIGNATURES = 'SIGNATURES "*i32, i32"'


def variants(output):
    return re.findall(r"left: \[(.*)\] for ", output)


def test_configs_give_the_variants_that_the_decorator_gives(generate):
    configs = """CONFIGS [[BLOCK=Sizes.small, TEXT='a, b="c"']] "num_warps = 2, BLOCK=32," """
    tuned = f"SOURCE kernels.py KERNEL tuned {SIGNATURES}"
    calls = {
        "decorator": tuned,
        "given": f"{PUT} IMPORT lean {configs} TUNE_BY n {SIGNATURES}",
        "replaced": f"{tuned} NO_AUTOTUNE CONFIGS BLOCK=64 OPTIONS num_warps=8 CONSTANTS TEXT=1",
    }
    step = generate(calls, FILES)
    given = step("given")
    assert len(variants(given)) == 2
    assert variants(given) == variants(step("decorator"))
    assert set(seen(given).splitlines()) == {'a, b="c"', "none"}
    (replaced,) = variants(step("replaced"))
    assert replaced.startswith("*i32, i32, BLOCK=64, num_ctas=1")


MISTAKES = {
    f"{PUT} TUNE_BY n": "TUNE_BY is given",
    f"{PUT} CONFIGS BLOCK=16 TUNEBY n": "'TUNEBY', in CONFIGS, is not NAME=VALUE",
    f'{PUT} CONFIGS "BLOCK=16, BLOCK=32"': "CONFIGS gives BLOCK twice",
    f"{PUT} CONFIGS BLOK=16": "named BLOK (given in CONFIGS). Did you mean BLOCK?",
    f"{PUT} CONFIGS BLOCK=big": "big is not a Python literal",
    f"{PUT} CONFIGS num_warps=many": "takes a whole number",
    f"{PUT} CONFIGS BLOCK=16 num_warps=2": "no default for BLOCK",
    f"{PUT} CONFIGS BLOCK=16 CONSTANTS BLOCK=16": "is given BLOCK by CONFIGS and by CONSTANTS",
    f"{PUT} CONFIGS BLOCK=16 TUNE_BY BLOCK": "no argument named BLOCK",
    f"{PUT} CONFIGS BLOCK=16 RESET_TO_ZERO outs": "The allowed arguments are: out, n.",
    "SOURCE kernels.py KERNEL derived CONFIGS BLOCK=16": "by CONFIGS and by a heuristic",
    "SOURCE kernels.py KERNEL tuned CONFIGS BLOCK=16": "has @triton.autotune, and is given CONFIGS",
}


def test_each_mistake_is_named(generate):
    step = generate({f"k{number}": call for number, call in enumerate(MISTAKES)}, FILES)
    for number, wanted in enumerate(MISTAKES.values()):
        assert wanted in " ".join(step(f"k{number}", status=1).split())
