"""If C++ cannot do something as Python does, the build fails instead of doing it differently."""

import pytest

pytestmark = pytest.mark.slow

HEAD = """
import fractions
import triton
import triton.language as tl

SEEN = []


class Mode:
    pass
"""
KERNEL = """
@{decorator}
@triton.jit
def {name}(out, m, n, C: tl.constexpr, MODE: tl.constexpr):
    tl.store(out, m)
"""
HEURISTICS = {
    "len({a['m'], a['n']})": "puts a launch-time value in a set",
    "sum({a['m'], 4})": "puts a launch-time value in a set",
    "len({a['m']: 1, a['n']: 2})": "a dict's keys",
    "len(set([a['m'], a['n']]))": "calls set",
    "[a['m'], 1] == (4, 1)": "computes with a list",
    "a['m'] == fractions.Fraction(4)": "computes with a Fraction",
    "len(a['out'])": "only an address",
    "a['out'].device.index + a['m']": "computes with a tensor's device",
    "(Mode if a['m'] else 0) + 1": "computes with a Python object",
    "[1, 2].pop() + a['m']": "changes an object",
}
HOOKS = {
    "a['out'].fill_(1)": "a value other than 0",
    "a['out'].mul_(2)": "uses out.mul_",
    "a['out'][:4].zero_()": "reads a part of it",
    "a['out'].zero_() if a['m'] > 4 else None": "writes out for some arguments",
    "a['out'].zero_() if a['m'] is None else None": "writes out for some arguments",
    "a['out'].copy_(a['m'].clone())": "overwrites out with data other than",
    "SEEN.clear()": "changes none of the kernel's arguments",
    "a['missing'].zero_()": "raises KeyError",
}


def refusals(generate, decorators):
    names = [f"k{number}" for number in range(len(decorators))]
    text = "".join(
        KERNEL.format(decorator=d, name=n) for d, n in zip(decorators, names, strict=True)
    )
    step = generate({name: f"SOURCE k.py KERNEL {name}" for name in names}, {"k.py": HEAD + text})
    return [step(name, status=1) for name in names]


def test_heuristics(generate):
    decorators = [f'triton.heuristics({{"C": lambda a: {text}}})' for text in HEURISTICS]
    for error, cause in zip(refusals(generate, decorators), HEURISTICS.values(), strict=True):
        assert cause in error
        assert "add FROM_CALLER C" in error


def test_hooks(generate):
    config = 'triton.Config({{"C": 1}}, pre_hook=lambda a: {})'
    decorators = [f"triton.autotune([{config.format(text)}], key=[])" for text in HOOKS]
    for error, cause in zip(refusals(generate, decorators), HOOKS.values(), strict=True):
        assert cause in error
        assert "Add NO_AUTOTUNE" in error


@pytest.mark.triton(3, 4)
def test_gluon_on_the_cpu(generate):
    text = "from triton.experimental import gluon\n@gluon.jit\ndef put(out):\n    pass\n"
    error = generate({"k": "SOURCE k.py KERNEL put"}, {"k.py": text})("k", status=1)
    assert "is written in Gluon" in error


@pytest.mark.triton(3, 3)
def test_a_hint_that_cpp_does_not_test(generate):
    more_hints = """
for backend in triton.backends.backends.values():
    backend.compiler.parse_attr = staticmethod(lambda text: [["tt.divisibility", 64]])
"""
    text = HEAD + more_hints + KERNEL.format(decorator="triton.heuristics({})", name="put")
    error = generate({"k": "SOURCE k.py KERNEL put"}, {"k.py": text})("k", status=1)
    assert "the hint tt.divisibility = 64" in error
