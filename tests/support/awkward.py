"""Generates modules that compute a value through effects and awkward objects."""

import random
import textwrap

# The package `plot`, which one machine has and another lacks. It changes what it is given.
PLOT = """
    import contextlib
    SIZE = 2
    def size(): return 3
    def call(function): function()
    def fill(items): items.append(77)
    figure = contextlib.nullcontext
"""
_SETTINGS = """
    LEVEL = 1
    PLUGINS = []
    def set_level(level):
        global LEVEL
        LEVEL = level
    def get_level(): return LEVEL
"""
# The other modules of the generated module's package.
SIBLINGS = {
    "__init__.py": "",
    "state.py": _SETTINGS,
    "late.py": _SETTINGS,
    "plugin.py": "from .state import PLUGINS\nPLUGINS.append(5)",
}
# For each object: its definition, the statements that change it, and an expression that reads it.
OBJECTS = [
    ("codes = itertools.count()", ["next(codes)", "[*zip(range({}), codes)]"], "next(codes)"),
    ("items = [1]\nalias = items", ["alias.append({})", "plot.fill(alias)"], "sum(items)"),
    ("inner = []\nouter = {'a': (inner,)}", ["outer['a'][0].append({})"], "sum(inner)"),
    ("part = []\nwhole = [part]", ["part.append({})"], "sum(whole[0])"),
    ("total = 0\ndef add(n):\n    global total\n    total += n", ["add({})"], "total"),
    ("rate = 1", ["globals()['rate'] = {}", "exec('global rate; rate = %d' % {})"], "rate"),
    ("", ["settings.set_level({})", "settings.LEVEL = {}"], "settings.get_level()"),
    (
        "def late(n):\n    from .late import set_level\n    set_level(n)",
        ["late({})"],
        "importlib.import_module('.late', __package__).LEVEL",
    ),
    (
        "",
        ["from . import plugin", "importlib.import_module('.plugin', __package__)"],
        "sum(settings.PLUGINS)",
    ),
    ("random.seed(0)", ["random.seed({})", "random.random()"], "random.randrange(99)"),
    ("os.environ['GAIN'] = '1'", ["os.environ['GAIN'] = str({})"], "int(os.getenv('GAIN'))"),
    ("space = types.SimpleNamespace(n=1)", ["setattr(space, 'n', {})", "space.n += {}"], "space.n"),
    ("squares = (n * n for n in range(99))", ["next(squares)"], "next(squares)"),
    ("def keep(n=0, seen=[]):\n    seen.append(n)\n    return sum(seen)", ["keep({})"], "keep()"),
    (
        "def make():\n    n = 0\n    def step(by):\n        nonlocal n\n        n += by\n"
        "        return n\n    return step\nstep = make()",
        ["step({})"],
        "step(0)",
    ),
    (
        "class Box:\n    _n = 1\n    @property\n    def n(self): return self._n\n"
        "    @n.setter\n    def n(self, n): self._n = 2 * n\nbox = Box()",
        ["box.n = {}", "Box._n = {}"],
        "box.n",
    ),
    (
        "class Base:\n    known = []\n"
        "    def __init_subclass__(cls, n): Base.known.append(n)",
        ["class Child(Base, n={}): pass"],
        "sum(Base.known)",
    ),
    (
        "rules = {}\ndef rule(n):\n    return lambda function: rules.setdefault(n, function)",
        ["@rule({})\ndef added(): pass"],
        "sum(rules)",
    ),
    (
        "class Widths:\n    def for_1(self): return 64\n    which = 0\nwidths = Widths()",
        ["widths.which = {} % 2"],
        "getattr(widths, f'for_{widths.which}', int)()",
    ),
    ("sizes = {40, 8}", ["sizes.add(8 * {})", "sizes.discard(8)"], "next(iter(sizes))"),
    ("", ["math.tau = {}"], "int(math.tau)"),
]  # fmt: skip
SURROUNDINGS = [
    "if plot.size():\n{}",
    "for _ in range(plot.SIZE):\n{}",
    "with plot.figure():\n{}",
    "def work():\n    plot.size()\n{}\nwork()",
    "def work():\n{}\nplot.call(work)",
    "try:\n    plot.size()\n{}\nexcept Exception:\n    pass",
    "if plot.size is not None:\n{}",
]
HEAD = """\
import importlib, itertools, math, os, random, types
import plot
from . import state as settings
"""


def _statement(rng, changes):
    text = rng.choice(changes).format(rng.choice([*range(2, 9), "plot.size()"]))
    if rng.random() < 0.2:
        return rng.choice(SURROUNDINGS).format(textwrap.indent(text, "    "))
    return text


def awkward_module(seed):
    """Return the text of a module, and an expression that gives an integer in that module."""
    rng = random.Random(seed)
    objects = rng.sample(OBJECTS, 4)
    lines = [definition for definition, _, _ in objects]
    lines += [_statement(rng, rng.choice(objects)[1]) for _ in range(7)]
    reads = [read for _, _, read in rng.sample(objects, 2)]
    return HEAD + "\n".join(lines), "{} + 1000 * {}".format(*reads)
