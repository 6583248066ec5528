"""A lean import produces the same kernel as a full import, or it is refused."""

import pytest
from support.running import build, run, write_files, write_project
from support.seeing import CALL, HEAD, KERNEL, seen, showing

pytestmark = pytest.mark.slow

# Each case has the text of a module that sets VALUE, the other files that the module needs, and the
# VALUE that Python computes.
STORIES = {
    "rebinding": ("A = 1\nB = A + 1\nA = 5\nA += 1\nVALUE = A, B", {}, (6, 2)),
    "read_in_a_function": (
        "A = 1\ndef get(): return A\nB = get()\nA = 7\nVALUE = get(), B",
        {},
        (7, 1),
    ),
    "lists": (
        """
        L = [3]
        N = len(L)
        for i in (1, 2):
            L.append(i)
        alias = L
        alias.sort()
        del L[0]
        VALUE = L, N
        """,
        {},
        ([2, 3], 1),
    ),
    "items": (
        "L = [{'a': 1}]\nfor each in L:\n    each['a'] = 2\nVALUE = L",
        {},
        [{"a": 2}],
    ),
    "functions_that_change_things": (
        """
        import heapq
        L, N = [5], 0
        def count():
            global N
            N += 1
        def grow(items):
            items.append(9)
            return items
        count()
        unused = grow(L)
        heapq.heappush(L, 1)
        VALUE = L, N
        """,
        {},
        ([1, 9, 5], 1),
    ),
    "registries": (
        """
        class Base:
            known = []
            def __init_subclass__(cls): cls.known.append(cls.__name__)
            @classmethod
            def register(cls, function): cls.known.append(function.__name__)
        class One(Base): pass
        @Base.register
        def two(): pass
        def named(name):
            def decorate(function): Base.known.append(name)
            return decorate
        @named("three")
        def three(): pass
        VALUE = Base.known
        """,
        {},
        ["One", "two", "three"],
    ),
    "branches": (
        """
        import sys
        if sys.maxsize < 0:
            A = 1
        elif (n := 2):
            A = n
        max = 3
        del max
        globals()["B"] = max(4, 5)
        VALUE = A, B
        """,
        {},
        (2, 5),
    ),
    "optional_import": (
        "try:\n    from .fast import VALUE\nexcept ImportError:\n    VALUE = 'slow'",
        {"fast.py": "import not_installed\nVALUE = 'fast'"},
        "slow",
    ),
    "optional_submodule": (
        "try:\n    from . import fast\n    VALUE = 'fast'\nexcept ImportError:\n    VALUE = 'slow'",
        {"fast.py": "from . import deep", "deep.py": "import not_installed"},
        "slow",
    ),
    "stars": (
        "A = B = _C = 0\nfrom .some import *\nfrom .every import *\nVALUE = A, B, _C, sum",
        {"some.py": "__all__ = ['A']\nA = B = 1", "every.py": "_C = sum = 2"},
        (1, 0, 0, 2),
    ),
    "another_module_changes_it": (
        """
        from .settings import A as BEFORE
        from . import patch, settings
        VALUE = BEFORE, settings.A, settings.TWICE, settings.L
        """,
        {
            "settings.py": "A = 1\nTWICE = 2 * A\nL = []\ndef add(x): L.append(x)",
            "patch.py": "from . import settings\nsettings.A = 8\nsettings.add(3)",
        },
        (1, 8, 2, [3]),
    ),
    "a_module_that_only_the_package_imports": (
        "from .settings import L\nVALUE = L",
        {
            "__init__.py": "from .more import unused",
            "more.py": "from .settings import L\nunused = L.append(2)",
            "settings.py": "L = [1]",
        },
        [1, 2],
    ),
    "imports_in_a_circle": (
        "from . import first, second\nVALUE = first.EARLY, *second.VALUE",
        {
            "first.py": "import typing\nif typing.TYPE_CHECKING: from . import third\n"
            "EARLY = 1\nfrom . import second\nEARLY = 2",
            "second.py": "from .first import EARLY\nfrom .third import N\nVALUE = EARLY, N",
            "third.py": "from . import first\nN = first.EARLY + 10",
        },
        (2, 1, 11),
    ),
    "an_optional_module_changes_it": (
        "try: from . import patch\nexcept ImportError: pass\n"
        "from . import settings\nVALUE = settings.get()",
        {
            "settings.py": "A = 1\nL = []\ndef get(): return A, L",
            "patch.py": "from . import settings\nsettings.A = 8\nsettings.L.append(3)",
        },
        (8, [3]),
    ),
    "environment": (
        "import os\nVALUE = os.environ['SET_BY_PACKAGE']",
        {"__init__.py": "import os\ndef set_up(): os.environ['SET_BY_PACKAGE'] = 'x'\nset_up()"},
        "x",
    ),
    "a_function_named_as_its_module": (
        "from . import size\nfrom .size import OTHER\nVALUE = OTHER, size()",
        {"__init__.py": "from .size import size", "size.py": "OTHER = 1\ndef size(): return 4"},
        (1, 4),
    ),
    "a_modules_own_getattr": (
        "from . import late\nVALUE = late.anything",
        {"late.py": "def __getattr__(name): return name"},
        "anything",
    ),
    "a_singleton": (
        "from .state import second\nVALUE = second.size",
        {
            "state.py": """
            class Only:
                it = None
                def __new__(cls, size):
                    if cls.it is None:
                        cls.it = super().__new__(cls)
                        cls.it.size = size
                    return cls.it
            first = Only(1)
            second = Only(2)
            """
        },
        1,
    ),
}  # fmt: skip


def story_files(name):
    text, others, _ = STORIES[name]
    files = {"__init__.py": "", "main.py": showing(text)} | others
    return {f"{name}/{path}": content for path, content in files.items()}


@pytest.mark.parametrize("place", ["installed", pytest.param("project", marks=pytest.mark.repeat)])
def test_what_changes_a_global_is_run_in_pythons_order(place, generate):
    files = {path: text for name in STORIES for path, text in story_files(name).items()}
    modes = ["lean"] if place == "installed" else ["lean", "full"]
    calls = {
        f"{name}_{mode}": f"MODULE {name}.main {CALL} IMPORT {mode}"
        for name in STORIES
        for mode in modes
    }
    step = generate(calls, files) if place == "project" else generate(calls, {}, installed=files)
    wanted = {f"{name}_{mode}": repr(STORIES[name][2]) for name in STORIES for mode in modes}
    assert {name: seen(step(name)) for name in calls} == wanted


HEAVY = {
    "heavy/__init__.py": "import not_installed\nfrom .ops import put\n",
    "heavy/sizes.py": "import not_installed\n\ndef size(x: not_installed.Type = 0): return 12\n",
    "heavy/ops.py": f"""{HEAD}
from not_installed import Tensor
from heavy.sizes import size
SEEN = tl.constexpr(size())
{KERNEL}
class Layer(Tensor): pass
""",
}


def test_lean_is_tried_when_a_dependency_is_missing(generate):
    calls = {mode: f"MODULE heavy {CALL} IMPORT {mode}" for mode in ("full", "lean")}
    calls |= {"either": f"MODULE heavy {CALL}", "wrapped": f"SOURCE mine.py {CALL}"}
    step = generate(calls, {"mine.py": "from heavy.ops import put"}, installed=HEAVY)
    failure = "heavy/__init__.py:1: ModuleNotFoundError: No module named 'not_installed'"
    assert failure in step("full", status=1)
    assert (seen(text := step("lean")), "failed" in text) == ("12", False)
    for name in ("either", "wrapped"):
        (note,) = (line for line in step(name).splitlines() if "imported lean" in line)
        assert note.endswith(failure.partition(" ")[2])


def test_a_failed_full_import_leaves_nothing_behind(generate):
    text = f"""{HEAD}import os
os.environ["TIMES"] = os.environ.get("TIMES", "") + "x"
SEEN = tl.constexpr(os.environ["TIMES"])
{KERNEL}
raise SystemExit("no")
"""
    assert seen(generate({"k": f"SOURCE k.py {CALL}"}, {"k.py": text})("k")) == "x"


def test_a_change_that_cannot_be_made_is_an_error(generate):
    start = f"{HEAD}import not_installed\nL = [1]\n"
    end = f"\nSEEN = tl.constexpr(len(L))\n{KERNEL}"
    files = {
        "grown.py": f"{start}L.append(not_installed.MORE){end}",
        "caught.py": f"{start}try: L = not_installed.ALL\nexcept Exception: pass{end}",
    }
    step = generate({name[:-3]: f"SOURCE {name} {CALL} IMPORT lean" for name in files}, files)
    for name in files:
        assert f"{name}:3: ModuleNotFoundError" in step(name[:-3], status=1)


@pytest.mark.parametrize(("name", "status"), [("OTHER", 0), ("TRITON_DEBUG", 1)])
def test_a_variable_that_a_failed_statement_sets_matters_only_if_it_is_read(generate, name, status):
    text = (
        f"import os, plot\nos.environ['{name}'] = '0'\nos.environ['{name}'] = plot.DEBUG\nVALUE = 3"
    )
    output = generate({"k": f"SOURCE k.py {CALL}"}, {"k.py": showing(text)})("k", status=status)
    assert "k.py:3:" in output if status else seen(output) == "3"


MAIN = """
#include <k/put.h>
#include <cstdio>
int main() {
  int out = 0;
  const auto status = k::put({1}, nullptr, &out);
  std::printf("%d%s", out, status.message().c_str());
}
"""


@pytest.mark.triton(3, 5)
def test_a_program_imports_lean_what_could_not_be_frozen(tmp_path):
    files = {
        "main.cc": MAIN,
        "table.py": """
            import threading
            import not_installed
            LOCK = threading.Lock()
            def look_up():
                with LOCK:
                    return 41
            """,
        "put.py": f"""{HEAD}import table
@triton.constexpr_function
def answer(): return getattr(table, "look_up")()
@triton.jit
def put(out):
    tl.store(out, answer() + 1)
""",
    }
    cmake = """
        infini_add_jit_launcher(k SOURCE put.py KERNEL put)
        add_executable(demo main.cc)
        target_link_libraries(demo PRIVATE k)
        """
    project = write_project(tmp_path / "project", cmake, files)
    assert "imported lean" in build(project, tmp_path / "build", "--device", "cpu").text
    write_files(project, {"table.py": "", "put.py": ""})
    assert run(tmp_path / "build/demo").out == "42"


def test_a_heuristic_finds_what_only_its_methods_read(generate):
    text = f"""{HEAD}import not_installed

def max(a, b): return 7

class Sizes:
    def block(self): return self.larger()
    def larger(self): return max(1, 2)
    def unused(self): return not_installed.SIZE

sizes = Sizes()

@triton.heuristics({{"BLOCK": lambda args: sizes.block()}})
@triton.jit
def put(out, BLOCK: tl.constexpr):
    tl.static_print("seen", BLOCK)
"""
    output = generate({"k": f"SOURCE k.py {CALL} IMPORT lean"}, {"k.py": text})("k")
    assert (seen(output), "warning" in output) == ("7", False)
