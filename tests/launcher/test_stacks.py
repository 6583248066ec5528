"""Random stacks of decorators give the interpreter's results, or are refused.

Set STACK_SEEDS to a number to try more stacks.
"""

import os
import random
import subprocess
import sys

import pytest
from support.running import PACKAGES, build, run

from infini_build.errors import BuildError

pytestmark = [pytest.mark.slow, pytest.mark.triton(3, 6)]

SOURCE = PACKAGES / "stacks"
UNCHANGED = "0 40 5 6 7 8 1 2 3 4"
HEAD = """
import os
import triton
import triton.language as tl
from triton import Config

def clear(a): a["total"].zero_()
def clear_some(a): a["n"] in {2, 3} or clear(a)
def clear_split(a): a["PARTS"] == 1 or clear(a)

class Passing(triton.KernelInterface):
    def __init__(self, fn): self.fn, self.arg_names = fn, fn.arg_names
    def run(self, *given, **named): return self.fn.run(*given, **named)

class Doubling(Passing):
    def run(self, *given, **named): return self.fn.run(*given, **named | {"gain": 2})
"""
KERNEL = """
@triton.jit(do_not_specialize=["x", "y", "total", "parts", "n", "gain", "extra"])
def {name}(x, y, total, parts, n, gain=3, extra=0, PARTS: tl.constexpr = 1):
    tl.atomic_add(total, n * gain + 100 * extra)
    if tl.program_id(0) == 0:
        i = tl.arange(0, 4)
        tl.store(y + i, tl.load(x + i) + 1)
        tl.store(parts, PARTS)
"""
HOOKS = ["None", "None", "clear", "clear", "clear_split", "clear_some"]
PRUNERS = [
    "cs",
    "[c for c in cs if a['n'] % c.kwargs['PARTS'] == 0]",
    "[c for c in cs if a['n'] % c.kwargs['PARTS'] != 0] or cs[:1]",
    "cs[1:] if 'gain' in k else cs[:1]",
    "cs[1:] if k.get('extra', 0) > 2 else cs[:1]",
    "[Config(c.kwargs) for c in cs]",
    "[Config(c.kwargs, pre_hook=clear if a['n'] > 2 else None) for c in cs]",
    "[Config({'PARTS': min(c.kwargs['PARTS'] + 1, a['n'])}, pre_hook=c.pre_hook) for c in cs]",
]
HEURISTICS = [
    "a['n'] + 1",
    "a.get('gain', 7)",
    "a['gain']",
    "a.get('PARTS', 5) + a.get('extra', 0)",
    "6 // (a['n'] - 3)",
    "int(a['x'].dtype == tl.int32) + 2 * ('gain' in a)",
    "len(os.environ.get('HOME', ''))",
]


def draw_stack(shape, body):
    """`shape` draws what an edit keeps, so that the caches may find their old entries."""
    hook, pruner = body.choice(HOOKS), body.choice(PRUNERS)
    configs = f"[Config({{'PARTS': 1}}), Config({{'PARTS': 2}}, pre_hook={hook})]"
    pruning = f"{{'early_config_prune': lambda cs, a, **k: {pruner}}}"
    pruning = shape.choice([pruning, pruning, None])
    layers = [f"triton.autotune({configs}, {shape.choice([['n'], []])}, {pruning})"]
    for _ in range(shape.randrange(3)):
        layers.append(f"triton.heuristics({{'extra': lambda a: {body.choice(HEURISTICS)}}})")
    layers += shape.choice([[], [], ["Passing"], ["Passing"], ["Doubling"]])
    shape.shuffle(layers)
    return "".join(f"\n@{layer}" for layer in layers)


def draw_kernels(seed, edit):
    stacks = {
        f"k{n}": draw_stack(random.Random(f"{seed} {n}"), random.Random(f"{seed} {n} {edit}"))
        for n in range(6)
    }
    return {name: stack + KERNEL.format(name=name) for name, stack in stacks.items()}


def is_accepted(read_kernel, text, name):
    try:
        read_kernel(text, kernel=name)
    except BuildError as error:
        assert "k.py:" in str(error)  # noqa: PT017
        return False
    return True


def draw_calls(draw, names):
    """As in Triton, a process keeps a winner. So its calls of one kernel look alike to a pruner."""
    calls = []
    for name in names:
        numbers = [draw.choice([2, 3, 4]), draw.choice(["-", 3, 5])]
        for _ in range(2):
            calls += [[name, *numbers, draw.choice([0, 1, 4]), draw.choice([0, 1, 1, 1])]] * 2
    return calls


@pytest.mark.parametrize("seed", range(int(os.environ.get("STACK_SEEDS", "1"))))
def test_each_launch_is_equal_or_refused(read_kernel, seed, tmp_path, cold):
    path, draw, equal = tmp_path / "source/drawn.py", random.Random(seed), 0
    path.parent.mkdir()
    for edit in range(2):
        kernels = draw_kernels(seed, edit)
        text = HEAD + "".join(kernels.values())
        path.write_text(text)
        names = [name for name in kernels if is_accepted(read_kernel, text, name)][:4]
        options = f"-DDRAWN={path}", f"-DKERNELS={';'.join(names)}"
        build(SOURCE, tmp_path / "build", "--device", "cpu", *options)
        for autotune in (1, 1, 0):
            calls = draw_calls(draw, names)
            env = {"INFINI_JIT_AUTOTUNE": autotune, "INFINI_JIT_CACHE_DIR": cold}
            words = (word for call in calls for word in call)
            out = run(tmp_path / "build/scenarios", *words, env=env).out
            ours = [line.rpartition("|")[::2] for line in out.splitlines()]
            asked = (
                " ".join(map(str, [*call, buffers.split()[0]]))
                for call, (_, buffers) in zip(calls, ours, strict=True)
            )
            theirs = subprocess.check_output(
                [sys.executable, "-B", SOURCE / "reference.py", path],
                input="\n".join(asked),
                text=True,
            )
            for call, (error, buffers), right in zip(calls, ours, theirs.splitlines(), strict=True):
                assert buffers == (UNCHANGED if error else right), (call, error, kernels[call[0]])
                # Only a hook that lacks a size may be refused where Python has a result.
                assert not error or right.startswith("raises") or "must zero" in error, error
                equal += not error
    assert equal >= 24
