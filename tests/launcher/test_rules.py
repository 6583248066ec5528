"""C++ picks the same variant as Triton's own JIT, for arguments drawn from edge cases."""

import random
import re

from support.running import JIT_PYTHON, PACKAGES, build, run

EDGES = [
    0,
    1,
    2,
    15,
    16,
    17,
    48,
    2**31 - 16,
    2**31 - 1,
    2**31,
    2**31 + 1,
    2**32,
    2**32 + 1,
    2**63 - 1,
]
SIGNED = [f"i{sign * n}" for n in EDGES for sign in (1, -1)] + [f"i{-(2**63)}", "u1", "u32"]
HUGE = [f"u{n}" for n in (2**63, 2**63 + 1, 2**64 - 16, 2**64 - 1)]
POINTERS = [f"p{n}" for n in (2, 8, 16, 4096, 4098, 2**47 - 16)]
ANY = SIGNED + HUGE + POINTERS * 2 + ["b0", "b1", "f1.0", "f16.0", "n"] * 2


def test_the_variant_is_tritons_own_choice(tmp_path):
    draw = random.Random(11)
    kinds = [ANY, ANY, ANY, POINTERS, SIGNED, SIGNED]
    words = [draw.choice(kind) for _ in range(1500) for kind in kinds]
    build(PACKAGES / "rules", tmp_path, "--device", "cpu")
    refusals = run(tmp_path / "signatures", *words, env={"INFINI_JIT_COMPILE": "0"}).out
    ours = re.findall(r'SIGNATURES "(.*)"', refusals)
    assert len(set(ours)) > 500
    assert ours == run(JIT_PYTHON, "-B", PACKAGES / "rules/reference.py", *words).out.splitlines()
