"""A program compiles the kernel that was built, even if its package has changed since then."""

import re
import shutil

import pytest
from support.running import JIT_PYTHON, PACKAGES, build, run, write_files, write_project

pytestmark = pytest.mark.slow

SOURCE = PACKAGES / "closures"
# Each kernel is listed with the oldest tested Triton release that compiles it.
FROZEN = {
    "attribute": (3, 1),
    "chain": (3, 1),
    "callee": (3, 1),
    "added": (3, 1),
    "pruned": (3, 1),
    "objects": (3, 9),
    "pure_python": (3, 6),
    "configured": (3, 6),
}
NOT_FROZEN = {"instances": (3, 9), "impure_pruner": (3, 1), "impure_python": (3, 6)}


def install(directory, number=100):
    package = shutil.copytree(
        SOURCE / "oplib", directory / "site-packages/oplib", dirs_exist_ok=True
    )
    limits = package / "limits.py"
    limits.write_text(limits.read_text().replace("NUMBER = 100", f"NUMBER = {number}"))
    return {"PYTHONPATH": package.parent}


def build_against(directory, release, **env):
    names = [name for name, first in (FROZEN | NOT_FROZEN).items() if first <= release]
    options = ["--device", "cpu", f"-DKERNELS={';'.join(names)}"]
    return build(SOURCE, directory / "build", *options, env=env)


@pytest.fixture(scope="module")
def built(once, release):
    def make(directory):
        output = build_against(directory, release, **install(directory)).text
        (directory / "output").write_text(output)
        shutil.rmtree(directory / "site-packages")

    return once("closures", make)


@pytest.fixture
def launch(built, cold, release):
    def launched(name, directory=built, **env):
        if (FROZEN | NOT_FROZEN)[name] > release:
            pytest.skip("this Triton cannot compile that kernel")
        return run(
            directory / "build/scenarios", name, env={"INFINI_JIT_CACHE_DIR": cold} | env
        ).out

    return launched


@pytest.mark.parametrize("name", FROZEN)
def test_a_frozen_kernel_needs_no_package(launch, name):
    assert launch(name) == "109\n"


def test_a_frozen_kernel_cannot_see_a_changed_package(launch, tmp_path):
    assert launch("attribute", **install(tmp_path, 200)) == "109\n"


def test_only_what_a_kernel_uses_travels(built):
    data = (built / "build/infini-build/launchers/kernels/attribute.bin").read_text()
    assert "v + limits.SHIFT" in data
    assert re.findall("def (\\w+)", data) == ["attribute"]
    assert "no kernel reads this" not in data


def test_the_build_names_each_part_that_cannot_be_frozen(built, release):
    lines = re.findall(
        r"kernels::(\w+): the (\w+) cannot be separated from its modules, since (.*?)\. ",
        (built / "output").read_text(),
    )
    wanted = [
        ("impure_pruner", "pruner", "keep_small_from_outside uses os._Environ"),
        ("impure_python", "kernel", "from_outside uses os._Environ"),
        ("instances", "kernel", "instances uses oplib.limits.Tile"),
    ]
    assert sorted(lines) == [line for line in wanted if NOT_FROZEN[line[0]] <= release]


@pytest.mark.parametrize("name", NOT_FROZEN)
def test_a_change_in_what_such_a_part_reads_is_refused(launch, name, tmp_path):
    refusal = "is not the kernel that was built"
    assert refusal in launch(name, **install(tmp_path, 200))
    assert (refusal in launch(name, **install(tmp_path), OPLIB_MORE=1)) == ("impure" in name)
    assert launch(name, **install(tmp_path), UNRELATED=1) == "109\n"


def test_the_identity_changes_with_the_package_and_with_nothing_else(launch, release, tmp_path):
    def digests(number, **env):
        build_against(tmp_path, release, **install(tmp_path, number), **env)
        sources = sorted(tmp_path.glob("build/infini-build/launchers/kernels/*.cc"))
        found = {
            path.stem: re.search(r'digest=\*/"(\w+)"', path.read_text())[1] for path in sources
        }
        return {name: found[name] for name in found if "prune" not in name}

    first = digests(100, PYTHONHASHSEED=1)
    assert launch("attribute", tmp_path) == "109\n"
    assert digests(100, PYTHONHASHSEED=2) == first
    changed = digests(200)
    assert [name for name in first if first[name] == changed[name]] == []
    assert launch("attribute", tmp_path) == "209\n"


MAIN = """
    #include <k/put.h>
    #include <iostream>

    int main() {
      int out = 0;
      std::cout << k::put({1}, nullptr, &out).message() << out;
    }
"""
CMAKE = """
    infini_add_jit_launcher(k SOURCE put.py KERNEL put)
    add_executable(demo main.cc)
    target_link_libraries(demo PRIVATE k)
"""


@pytest.mark.parametrize(
    ("before", "body", "note", "out"),
    [
        (
            "tl.tensor.__neg__ = tl.tensor.__invert__",
            "tl.store(out, -tl.load(out))",
            "the import changes tensor.__neg__",
            "-1",
        ),
        (
            "import os; os.environ['TRITON_DEBUG'] = '1'",
            "tl.device_assert(tl.load(out) == 1, 'checked')",
            None,
            "k::put: an assertion in the kernel failed; its text is on stderr.0",
        ),
    ],
    ids=["patches-triton", "sets-a-variable"],
)
def test_what_the_import_does_to_triton_holds_at_run_time(
    tmp_path, release, before, body, note, out
):
    if note is None and release >= (3, 4):
        before = "triton.knobs.runtime.debug = True"
    kernel = f"""
        import triton
        import triton.language as tl
        {before}
        @triton.jit
        def put(out):
            {body}
    """
    write_files(write_project(tmp_path, CMAKE), {"put.py": kernel, "main.cc": MAIN})
    said = build(tmp_path, tmp_path / "build", "--device", "cpu").text
    assert re.findall(r"from its modules, since (.*?)\. ", said) == [note] * bool(note)
    assert run(tmp_path / "build/demo").out == out


def test_a_file_that_asked_about_the_card_is_imported_again_for_another(dtk, gfx906, tmp_path):
    kernel = """
        import triton
        import triton.language as tl
        SEEN = tl.constexpr(triton.runtime.driver.active.get_current_target().arch)
        @triton.jit
        def put(out):
            tl.static_assert(SEEN == "gfx90a")
    """
    main = MAIN.replace("k::put({1}, nullptr, &out)", "k::put_prepare({&out})")
    write_files(write_project(tmp_path, CMAKE), {"put.py": kernel, "main.cc": main})
    build(tmp_path, tmp_path / "build", "--arch", gfx906, f"-DDTK_ROOT={dtk}")
    assert "cannot compile" in run(tmp_path / "build/demo", cwd=tmp_path).out
    (tmp_path / "stand-in.cards").write_text("gfx90a")
    assert run(tmp_path / "build/demo", cwd=tmp_path).out == "0"


@pytest.mark.triton(3, 5)
def test_values_that_a_copy_would_get_wrong_are_pythons_at_run_time(tmp_path):
    kernel = """
        import math, triton, triton.language as tl
        class Widths:
            def for_int32(self): return 64
        WIDTHS, SIZES = Widths(), {40, 8}
        SIZES.discard(40)
        SIZES.update([0, 16, 40])
        math.tau = 3

        @triton.constexpr_function
        def method(dtype): return getattr(WIDTHS, f"for_{dtype.name}", int)()
        @triton.constexpr_function
        def order(dtype): return int("".join(str(size // 8) for size in SIZES))
        @triton.constexpr_function
        def patch(dtype): return int(math.tau)

        @triton.jit
        def put(out, RULE: tl.constexpr):
            tl.static_assert(out.dtype.element_ty.is_int())
            tl.store(out, RULE(tl.int32))
    """
    rules = ("method", "order", "patch")
    launcher = "infini_add_jit_launcher(k SOURCE put.py KERNEL put NAME {0} CONSTANTS RULE={0})\n"
    cmake = "".join(map(launcher.format, rules)) + CMAKE.split("\n", 2)[2]
    main = "".join(f"#include <k/{rule}.h>\n" for rule in rules) + "#include <cstdio>\nint main() {"
    main += "".join(f'if (int n; k::{r}({{1}}, nullptr, &n).ok()) printf("%d ", n);' for r in rules)
    write_project(tmp_path, cmake, {"put.py": kernel, "main.cc": main + "}"})
    build(tmp_path, tmp_path / "build", "--device", "cpu")
    python = f"from put import *; print(*(f(tl.int32) for f in ({', '.join(rules)})))"
    wanted = run(JIT_PYTHON, "-B", "-c", python, cwd=tmp_path).out.split()
    assert run(tmp_path / "build/demo").out.split() == wanted
