"""After an edit to anything that a kernel's import read, one build gives the new value."""

import random
import textwrap

import pytest
from support.running import build, run, write_files, write_project

pytestmark = pytest.mark.slow

# For each way to read a number: the code that sets `n`, the file to edit, and that file's text.
# The files whose names start with "new" do not exist at first.
WAYS = {
    "data": ("n = json.loads((HERE / 'gain.json').read_text())['n']", "gain.json", '{{"n": {}}}'),
    "bytes": ("n = int(os.read(os.open(HERE / 'raw', os.O_RDONLY), 9))", "raw", "{}"),
    "module": ("from sizes import n", "sizes.py", "n = {}"),
    "by path": ("n = runpy.run_path(str(HERE / 'run.cfg'))['n']", "run.cfg", "n = {}"),
    "by loader": (
        """
        spec = importlib.util.spec_from_file_location("loaded", HERE / "far/loaded.py")
        spec.loader.exec_module(loaded := importlib.util.module_from_spec(spec))
        n = loaded.n
        """,
        "far/loaded.py",
        "n = {}",
    ),
    "failed module": (
        "try: import broken\nexcept ImportError as error: n = int(error.name)",
        "broken.py",
        "raise ImportError(name='{}')",
    ),
    "absent module": ("try: from new import n\nexcept ImportError: n = 0", "new.py", "n = {}"),
    "absent file": (
        "n = int((HERE / 'new.txt').read_text()) if (HERE / 'new.txt').exists() else 0",
        "new.txt",
        "{}",
    ),
    "listing": (
        "n = max(int(path.stem) for path in (HERE / 'tiles').glob('*.tile'))",
        "tiles/{}.tile",
        "",
    ),
}
HEAD = """\
import argparse, importlib.util, json, os, pathlib, runpy
import triton
import triton.language as tl
HERE = pathlib.Path(__file__).parent
total = 0
"""
KERNELS = """
TOTAL = tl.constexpr(total)
@triton.jit
def closed(out):
    tl.store(out, TOTAL)

class Holder:
    def __getattr__(self, name):
        return globals()[name] if name == "total" else object.__getattribute__(self, name)
HOLDER = tl.constexpr(Holder())
@triton.jit
def opened(out):
    tl.store(out, HOLDER.value.total)
"""
MAIN = """
    #include <k/closed.h>
    #include <k/opened.h>
    #include <iostream>

    template <typename T>
    void Print() {
      alignas(16) T out[2][4] = {};
      std::cout << k::closed({1}, nullptr, out[0]).message()
                << k::opened({1}, nullptr, out[1]).message();
      std::cout << out[0][0] << ' ' << out[1][0] << ' ';
    }

    int main() {
      Print<int>();   // The build compiles these variants,
      Print<long>();  // and the program compiles these.
    }
"""
CMAKE = """
    infini_add_jit_launcher(k SOURCE put.py KERNEL closed SIGNATURES *i32:16)
    infini_add_jit_launcher(k SOURCE put.py KERNEL opened SIGNATURES *i32:16)
    add_executable(demo main.cc)
    target_link_libraries(demo PRIVATE k)
"""


def test_each_edit_is_found_with_warm_caches(tmp_path):
    rng = random.Random(0)
    code = "".join(f"{textwrap.dedent(way[0])}\ntotal += n\n" for way in WAYS.values())
    files = {"put.py": HEAD + code + KERNELS, "main.cc": MAIN}
    project = write_project(tmp_path / "project", CMAKE, files)
    numbers = dict.fromkeys(WAYS, 0)

    def edit(name):
        _, path, text = WAYS[name]
        write_files(project, {path.format(numbers[name]): text.format(numbers[name])})

    def check(directory):
        said = build(project, tmp_path / directory, "--device", "cpu").text
        printed = run(tmp_path / directory / "demo").out.split()
        assert printed == [str(sum(numbers.values()))] * 4, numbers
        return said

    for name in (name for name, way in WAYS.items() if not way[1].startswith("new")):
        edit(name)
    said = check("build")
    assert "k::opened: the kernel cannot be separated" in said
    assert "k::closed: the kernel cannot be separated" not in said
    for name in rng.sample(list(WAYS), len(WAYS)):
        numbers[name] = rng.randrange(1, 10)  # The file keeps its size.
        edit(name)
        check("build")
    assert "k::" not in check("build")
    numbers["data"] += 1
    edit("data")
    check("another build")
