"""`record` runs a program once, and builds the kernels that the program really launched."""

import sys

import pytest
from support.running import TESTS, build, infini_build, write_files

pytestmark = pytest.mark.slow

ENV = {
    "INFINI_JIT_PYTHON": sys.executable,
    "PYTHONPATH": TESTS / "stand_in",
    "CUDA_VISIBLE_DEVICES": "",
    "OPS_BIAS": 4,
}
FILES = {
    "ops.py": """
        import os
        import triton
        import triton.language as tl

        with open("runs.txt", "a") as file:
            file.write("ops ")
        SCALE = tl.constexpr(1)
        BIAS = tl.constexpr(int(os.environ.get("OPS_BIAS", 0)))

        @triton.jit
        def patched(out, v):
            tl.store(out, v * SCALE)

        @triton.jit
        def biased(out, v):
            tl.store(out, v + BIAS)

        @triton.jit
        def plain(out, v):
            tl.store(out, v + 1)
    """,
    "script.py": """
        import enum, sys
        import numpy, host_tensors, ops
        import triton
        import triton.language as tl

        class Mode(enum.Enum):
            add = 1
            multiply = 2

        GAIN = tl.constexpr(int(sys.argv[1]) if sys.argv[1:] else 1)
        MULTIPLY = tl.constexpr(Mode.multiply)

        @triton.heuristics({"MODE": lambda args: Mode.multiply if args["v"] > 5 else Mode.add})
        @triton.jit
        def own(out, v, MODE: tl.constexpr):
            tl.store(out, v * GAIN if MODE == MULTIPLY else 0)

        ops.SCALE = tl.constexpr(5)
        results = []
        for kernel in (own, ops.patched, ops.biased, ops.plain):
            out = host_tensors.from_numpy(numpy.zeros(1, "i4"))
            kernel[(1,)](out, 10)
            results += out.tolist()
        with open("runs.txt", "a") as file:
            file.write(str(results))
    """,
}


def test_the_project_computes_what_the_program_computed(tmp_path):
    source = write_files(tmp_path / "source", FILES)
    infini_build("record", "-o", "../out", "--check", "--", "script.py", 3, env=ENV, cwd=source)
    copies = sorted(path.name for path in (tmp_path / "out/python").iterdir())
    assert copies == ["biased.py", "own.py", "patched.py"]
    result = build(tmp_path / "out", tmp_path / "build", "--device", "cpu", step="test", cwd=source)
    assert "100% tests passed" in result.out
    assert "out of 4" in result.out
    assert (source / "runs.txt").read_text() == "ops [30, 50, 14, 11]"
