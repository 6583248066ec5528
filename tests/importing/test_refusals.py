"""If C++ cannot do something as Python does, the build fails instead of doing it differently."""

import pytest
from support.running import says

from infini_build.errors import BuildError

HEAD = """
import collections, enum, fractions, functools, os, random, time

SEEN, MODES = [], {2, 3}


class Mode:
    pass


Speed, Tile = enum.IntEnum('Speed', 'slow fast'), collections.namedtuple('Tile', 'm n')


class Holder(triton.KernelInterface):
    def __init__(self, fn):
        self.fn = fn


@functools.cache
def cached():
    return os.getenv("CLAMP")


def count():
    SEEN.append(1)
    return len(SEEN) > 5


def clear(a):
    a["out"].zero_()


def checked_clear(a):
    assert a["m"] > 0
    clear(a)
"""
KERNEL = """
@triton.jit
def put(out, m, n, C: tl.constexpr = 1, MODE: tl.constexpr = 0):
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
    "os.environ.get('CLAMP') == '1'": "variable CLAMP",
    "'CLAMP' in os.environ": "variable CLAMP",
    "cached() is None": "variable CLAMP",
    "os.path.exists('flag')": "stat()",
    "time.time() > 0": "time()",
    "random.random() < 2": "random()",
    "count()": "changes something",
    "len(a)": "counts its arguments",
    "dict(a).get('MODE')": "calls dict",
    "a['C']": "KeyError",
    "a['MODE'] == Tile(4, 3)": "compares a Tile",
    "a['MODE'] is Speed.fast": "compares a Speed",
    "Speed.fast if a['m'] else 2": "members of an enum",
    "Speed.fast if a['m'] else a['n']": "members of an enum",
    "isinstance(Speed.fast if a['m'] else Speed.slow, Speed)": "computes with a Python object",
}
HOOKS = {
    "a['out'].fill_(1)": "a value other than 0",
    "a['out'].mul_(2)": "uses out.mul_",
    "a['out'][:4].zero_()": "reads a part of it",
    "a['out'].zero_() if a['m'] > 4 else None": "writes out for some arguments",
    "a['out'].zero_() if a['m'] is None else None": "writes out for some arguments",
    "a['out'].copy_(a['m'].clone())": "overwrites out with data other than",
    "a['missing'].zero_()": "raises KeyError",
    "(clear(a), count())": "changes an object",
    "a['m'] in MODES or clear(a)": "looks up m",
    "{2: 1}.get(a['MODE']) or clear(a)": "looks up MODE",
    "a['m'] is None and a['n'] is None or clear(a)": "writes out for some arguments",
    "a['MODE'] is None or clear(a)": "writes out for some arguments",
    "'MODE' in a or clear(a)": "writes out for some arguments",
    "a['MODE'] is True or clear(a)": "is True",
    "a['m'] is a['n'] or clear(a)": " is a[",
    "type(a['m']) == int or clear(a)": "type(",
    "isinstance(a['m'], int) or clear(a)": "isinstance(",
    "os.environ.get('KEEP') or clear(a)": "uses os.",
    "time.time() < 0 or clear(a)": "uses time.",
    "checked_clear(a)": "raises AssertionError",
    "a['m'] is None and abs(a['n']) & 1 and clear(a)": "writes out for some arguments",
    "a['m'] is None and [clear(a) for _ in range(a['n'])]": "raises TypeError",
}
WRAPPER = """
class Wrapper({base}):
    {method}

put = Wrapper({arguments})
"""
LOOSE = {"base": "type('Base', (), {'__init__': Holder.__init__})", "arguments": "put"}
PLAIN = {"base": "Holder", "arguments": "put"}
TUNER = {
    "base": "triton.runtime.Autotuner",
    "arguments": "put, put.arg_names, [triton.Config({'C': 2})], [], None, None",
}


@pytest.fixture
def refusal(read_kernel):
    def refuse(before="", after="", **job):
        with pytest.raises(BuildError, match=r"k\.py:\d+: ") as caught:
            read_kernel(HEAD + before + KERNEL + after, **job)
        return str(caught.value)

    return refuse


def tuned_with(hook):
    return f'@triton.autotune([triton.Config({{"C": 1}}, pre_hook={hook})], key=[])'


@pytest.mark.parametrize("text", HEURISTICS)
def test_heuristics(refusal, text):
    error = refusal(f'@triton.heuristics({{"C": lambda a: {text}}})')
    assert says(error, HEURISTICS[text], "add FROM_CALLER C")


@pytest.mark.triton(3, 4)
def test_a_heuristic_that_reads_one_of_tritons_knobs(refusal):
    decorator = '@triton.heuristics({"C": lambda a: triton.knobs.language.fp32_default})'
    assert "TRITON_F32_DEFAULT" in refusal(decorator)


def test_a_heuristic_may_read_a_variable_that_has_a_fixed_value(read_kernel):
    decorator = """@triton.heuristics({"C": lambda a: int(os.environ["CLAMP"])})"""
    plan = read_kernel(HEAD + decorator + KERNEL, environment={"CLAMP": "5"}).describe().plan
    assert plan.nodes[plan.computed[0].node] == ("constant", "5")


@pytest.mark.parametrize("text", HOOKS)
def test_hooks(refusal, text):
    assert says(refusal(tuned_with(f"lambda a: {text}")), HOOKS[text], "KERNEL put.fn,")


@pytest.mark.parametrize("text", ["a['out'][:] = 0", "a['out'].data.zero_()"])
def test_other_ways_to_zero(read_kernel, text):
    hook = f"def hook(a):\n    {text}\n{tuned_with('hook')}"
    assert read_kernel(hook + KERNEL).describe().plan.zeroed == [["out"]]


@pytest.mark.parametrize(("when", "reset"), [("reset_only", ["out"]), ("not reset_only", [])])
def test_only_the_last_reset_leaves_zeros(read_kernel, when, reset):
    hook = f"lambda a, reset_only=False: {when} and clear(a)"
    tuner = f"@triton.autotune([triton.Config({{'C': n}}) for n in (1, 2)], [], pre_hook={hook})"
    plan = read_kernel(HEAD + tuner + KERNEL).describe().plan
    assert (plan.reset, plan.reset + plan.restore) == (reset, ["out"])


@pytest.mark.parametrize(
    ("configs", "cause"), [("{'C': 2}, {'C': Speed.fast}", "enum"), ("{'n': 2}, {}", "not set n")]
)
def test_configs(refusal, configs, cause):
    assert cause in refusal(f"@triton.autotune(list(map(triton.Config, [{configs}])), [])")


def test_no_autotune_drops_no_hook(refusal, read_kernel):
    assert says(refusal(tuned_with("clear"), no_autotune=True), "pre_hook", "KERNEL put.fn,")
    pruner = "lambda configs, a, **_: [triton.Config({'C': 1}, pre_hook=clear)]"
    tuner = f"""
PRUNER = {{"early_config_prune": {pruner}}}
@triton.autotune([triton.Config({{"C": n}}) for n in (1, 2)], [], prune_configs_by=PRUNER)"""
    assert "pre_hook" in refusal(tuner, no_autotune=True)
    bare = read_kernel(HEAD + tuned_with("clear") + KERNEL, kernel="put.fn")
    assert bare.describe().plan.configs == []


@pytest.mark.parametrize(
    ("kind", "method"),
    [
        (PLAIN, "def run(self, *a, **k): return self.fn.run(*a, C=2, **k)"),
        (PLAIN, "def __getitem__(self, grid): return self.fn[(grid[0] + 1,)]"),
        (PLAIN, "def __call__(self, out): self.fn[(1,)](out, 1, 2)"),
        (LOOSE, "def launch(self, grid, *a): self.fn[grid](*a, C=2)"),
        (LOOSE, "def __getattr__(self, name): return getattr(self.other, name)"),
        (TUNER, "def run(self, out, m, *a, **k): return super().run(out, m + 1, *a, **k)"),
        (TUNER, "def prune_configs(self, named): return self.configs[1:]"),
        (TUNER, "def _bench(self, *a, config, **k): return [0] * 3"),
    ],
)
def test_wrappers(refusal, kind, method):
    error = refusal(after=WRAPPER.format(method=method, **kind))
    assert says(error, f"Wrapper.{method[4:].partition('(')[0]} (", "KERNEL put.fn,")


@pytest.mark.parametrize("owner", ["put", "type(put)"])
def test_a_replaced_method(refusal, owner):
    assert "JITFunction.run" in refusal(after=f"{owner}.run = lambda *a, **k: None")


@pytest.mark.parametrize(
    ("kind", "method"),
    [
        (PLAIN, "def run(self, *a, **k): return self.fn.run(*a, **k)"),
        (PLAIN, "def __getitem__(self, grid): return self.fn[grid]"),
        (PLAIN, "def run(self, *a: int, grid, **k): return self.fn.run(*a, grid=grid, **k)"),
        (PLAIN, "def __call__(self, *a): return self.fn(*a)"),
        (PLAIN, "def __getattr__(self, name): return getattr(self.fn, name)"),
        (TUNER, "def describe(self): return 'mine'"),
    ],
)
def test_a_wrapper_that_changes_no_launch_is_accepted(read_kernel, kind, method):
    described = read_kernel(HEAD + KERNEL + WRAPPER.format(method=method, **kind)).describe()
    assert len(described.plan.configs) == (kind is TUNER)


@pytest.mark.triton(3, 4)
def test_gluon_on_the_cpu(read_kernel):
    with pytest.raises(BuildError, match="is written in Gluon"):
        read_kernel("from triton.experimental import gluon\n@gluon.jit\ndef put(out):\n    pass\n")


@pytest.mark.triton(3, 3)
def test_a_hint_that_cpp_does_not_test(read_kernel):
    more_hints = """
for backend in triton.backends.backends.values():
    backend.compiler.parse_attr = staticmethod(lambda text: [["tt.divisibility", 64]])
"""
    with pytest.raises(BuildError, match=r"the hint tt\.divisibility = 64"):
        read_kernel(more_hints + KERNEL)
