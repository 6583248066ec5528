"""SOURCE is imported as in Python. KERNEL and CONSTANTS can use any name that the module can."""

import pytest
from support.seeing import CALL, HEAD, seen, showing

pytestmark = pytest.mark.slow

INSTALLED = {"numbers_lib.py": "WHO = 'installed'", "ops/__init__.py": "WHO = 'installed'"}
SOURCES = {
    "package/k.py": ("from numbers_lib import WHO as VALUE", "installed"),
    "plain/k.py": ("from numbers_lib import WHO as VALUE", "installed"),
    "named/numbers_lib.py": ("from numbers_lib import WHO as VALUE", "installed"),
    "plain/neighbour.py": ("from helpers import WHO as VALUE", "sibling"),
    "deep/math/k.py": ("from ..common.helpers import WHO as VALUE", "cousin"),
    "deep/math/far.py": ("from .near import WHO as VALUE", "cousin"),
    "ops/k.py": ("import ops\nfrom . import own\nVALUE = ops.WHO + own.WHO", "installed, own"),
    "src/library/bare/k.py": ("from library import WHO as VALUE", "library"),
}
OTHERS = {
    "package/__init__.py": "",
    "package/numbers_lib.py": "WHO = 'sibling'",
    "plain/numbers_lib.py": "WHO = 'sibling'",
    "plain/helpers.py": "WHO = 'sibling'",
    "helpers.py": "WHO = 'top'",
    "deep/common/helpers.py": "WHO = 'cousin'",
    "deep/math/near.py": "from ..common.helpers import WHO",
    "ops/own.py": "WHO = ', own'",
    "src/library/__init__.py": "WHO = 'library'",
}
MODES = ["full", "lean"]


@pytest.mark.parametrize("mode", MODES)
def test_a_source_finds_what_python_would(mode, generate):
    calls = {f"k{i}": f"SOURCE {path} {CALL} IMPORT {mode}" for i, path in enumerate(SOURCES)}
    files = {path: showing(text) for path, (text, _) in SOURCES.items()} | OTHERS
    step = generate(calls, files, installed=INSTALLED)
    assert [seen(step(name)) for name in calls] == [repr(who) for _, who in SOURCES.values()]


HOLDER = f"""{HEAD}import enum

class Round(enum.Enum):
    down = 0
    up = 1

SIZE = 4

class Holder:
    @staticmethod
    @triton.jit
    def put(out, MODE: tl.constexpr):
        tl.static_print("seen", MODE)
        tl.store(out, 1)
"""


@pytest.mark.parametrize("mode", MODES)
def test_dotted_names(mode, generate, tmp_path):
    call = f'SOURCE k.py IMPORT {mode} SIGNATURES "*i32" KERNEL'
    calls = {
        "member": f"{call} Holder.put CONSTANTS MODE=Round.up",
        "number": f"{call} Holder.put CONSTANTS MODE=SIZE",
        "misspelt": f"{call} Holder.put CONSTANTS MODE=Round.upp",
        "computed": f"{call} Holder.put CONSTANTS MODE=SIZE+1",
        "bare": f"{call} put",
    }
    step = generate(calls, {"k.py": HOLDER})
    assert (seen(step("member")), seen(step("number"))) == ("Round.up", "4")
    (header,) = tmp_path.rglob("member/put.h")
    assert "namespace member" in header.read_text()
    assert "Round has no attribute upp (given in CONSTANTS)" in step("misspelt", status=1)
    assert "cannot take MODE from CONSTANTS" in step("computed", status=1)
    assert "Its kernels are: Holder.put." in step("bare", status=1)


@pytest.mark.triton(3, 3)
def test_a_tuple_may_hold_names(generate):
    kernel = HOLDER.replace('"seen", MODE', '"seen", MODE[0], MODE[1][0], MODE[2]')
    call = 'SOURCE k.py KERNEL Holder.put CONSTANTS "MODE=(Round.up, (SIZE,), tl.float16)"'
    step = generate({"k": f'{call} SIGNATURES "*i32"'}, {"k.py": kernel})
    assert seen(step("k")) == "Round.up 4 fp16"
