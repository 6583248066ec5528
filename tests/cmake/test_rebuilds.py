"""Tests what is rebuilt after an edit, and what the binary contains."""

import os
import re
import shutil
import sys

import pytest
from support.running import (
    JIT_PYTHON,
    OTHER_COPY,
    build,
    infini_build,
    run,
    triton_directory,
    write_files,
    write_project,
)
from support.wheels import copy_source

pytestmark = pytest.mark.slow

FILES = {
    "ops/__init__.py": "",
    # This file looks as if it was saved on Windows. It has the name of a module that Triton
    # imports.
    "select.py": "\ufeffimport triton\r\nimport triton.language as tl\r\n\r\n@triton.jit\r\n"
    "def other(out):\r\n    tl.store(out, 5)  # 五\r\n".encode(),
    "ops/fill.py": """
        import os

        import triton
        import triton.language as tl

        from .parts.value import value

        print("a kernel's file may print")
        EXTRA = tl.constexpr(int(os.environ["EXTRA"].split(";")[0]))

        @triton.jit
        def fill(out):
            tl.store(out, value() + EXTRA)
    """,
    "ops/parts/value.py": """
        import triton

        from settings import NUMBER

        @triton.jit
        def value():
            return NUMBER
    """,
    "settings.py": "import triton.language as tl\nNUMBER = tl.constexpr(10)\n",
    "main.cc": """
        #include <k/fill.h>
        #include <k/other.h>
        #include <iostream>

        int main() {
          alignas(16) int embedded[4] = {};
          alignas(16) float compiled[4] = {};
          std::cout << k::fill({1}, nullptr, embedded).message()
                    << k::fill({1}, nullptr, compiled).message()
                    << k::other({1}, nullptr, compiled + 1).message()
                    << embedded[0] << ' ' << compiled[0] << ' ' << compiled[1];
        }
    """,
}
CMAKE = """
    infini_add_jit_launcher(k SOURCE ops/fill.py KERNEL fill SIGNATURES *i32:16
        ENVIRONMENT "EXTRA=100;[")
    infini_add_jit_launcher(k SOURCE select.py KERNEL other)
    add_executable(demo main.cc)
    target_link_libraries(demo PRIVATE k)
"""


def counting(path, python):
    """Write a wrapper for `python` that logs each of its starts."""
    path.write_text(f'#!/bin/sh\necho >> "$0.starts"\nexec "{python}" "$@"\n')
    path.chmod(0o755)
    return path


@pytest.mark.parametrize(
    "generator", ["Ninja", pytest.param("Unix Makefiles", marks=pytest.mark.repeat)]
)
@pytest.mark.needs("make")
def test_rebuilds_follow_imports_and_no_more(generator, tmp_path):
    project = write_project(tmp_path / "my 项目 it's", CMAKE, FILES)
    binary = tmp_path / "my 构建 it's"
    pythons = [counting(tmp_path / "own", sys.executable), counting(tmp_path / "jit", JIT_PYTHON)]
    choices = [f"-D_INFINI_BUILD_PYTHON={pythons[0]}", f"-DINFINI_JIT_PYTHON={pythons[1]}"]
    choices += [
        f"-DInfiniBuild_DIR={infini_build('--cmake-dir').out.strip()}",
        "-DINFINI_DEVICE=cpu",
    ]
    run("cmake", "-G", generator, "-S", project, "-B", binary, *choices)

    def rebuild():
        """Return the build's output, and how often each Python started."""
        notes = [python.with_suffix(".starts") for python in pythons]
        for note in notes:
            note.write_text("")
        out = run("cmake", "--build", binary, "-j", "2").out
        return out, [len(note.read_text()) for note in notes]

    def does_nothing():
        out, starts = rebuild()
        return starts == [1, 0] and "Building" not in out

    # The two kernels have different environments, so each needs its own import of Triton.
    assert rebuild()[1] == [1, 2]
    assert run(binary / "demo").out == "110 110 5"
    assert does_nothing()

    write_files(project, {"settings.py": FILES["settings.py"].replace("10", "20")})
    # The program contains the sources that it was built from, so the edit does not affect it.
    assert run(binary / "demo", env={"INFINI_JIT_CACHE_DIR": tmp_path / "cache"}).out == "110 110 5"
    out, starts = rebuild()
    assert starts == [1, 1]
    assert "main.cc" not in out
    assert run(binary / "demo").out == "120 120 5"
    assert does_nothing()

    run("cmake", binary)
    assert does_nothing()
    assert not list(project.rglob("__pycache__"))


def test_a_kernel_from_an_installed_package_needs_the_package_no_more(tmp_path):
    kernel = """
        import triton
        import triton.language as tl

        @triton.jit
        def one(out):
            tl.store(out, 1)
    """
    site = write_files(
        tmp_path / "site-packages", {"vendor/__init__.py": "", "vendor/ops.py": kernel}
    )
    main = """
        #include <k/one.h>
        #include <iostream>

        int main() {
          alignas(16) int out[2] = {};
          std::cout << k::one({1}, nullptr, out).message()
                    << k::one({1}, nullptr, out + 1).message()
                    << out[0] << out[1];
        }
    """
    cmake = """
        infini_add_jit_launcher(k MODULE vendor.ops KERNEL one SIGNATURES *i32)
        add_executable(demo main.cc)
        target_link_libraries(demo PRIVATE k)
    """
    env = {"PYTHONPATH": site, "INFINI_JIT_LOG": "1", "INFINI_JIT_CACHE_DIR": tmp_path / "cache"}
    build(
        write_project(tmp_path / "project", cmake, {"main.cc": main}),
        tmp_path / "build",
        "--device",
        "cpu",
        env=env,
    )
    result = run(tmp_path / "build/demo", env=env)
    assert (result.out, result.events[0]) == ("11", "compile [*i32:16]")

    write_files(site, {"vendor/ops.py": kernel.replace("out, 1", "out, 2")})
    for remove in ([], [site]):
        for directory in [tmp_path / "cache", *remove]:
            shutil.rmtree(directory)
        result = run(tmp_path / "build/demo", env=env)
        assert (result.out, result.events[0]) == ("11", "compile [*i32:16]")
        assert "warning" not in result.err


SHARED_FILE = """\
import sizes
import triton
import triton.language as tl

@triton.jit
def step(x):
    return x + 1

@triton.jit
def first(x):
    tl.store(x, step(tl.load(x)))

@triton.jit
def second(x):
    tl.store(x, tl.load(x) * 2)

@triton.jit
def third(x):
    tl.store(x, tl.load(x) * sizes.SCALE)

def launch_all(x):
    first[(1,)](x), second[(1,)](x), third[(1,)](x)
"""


def test_an_edit_compiles_only_the_kernels_that_it_can_change(tmp_path):
    cmake = """
    foreach(name first second third)
      infini_add_jit_launcher(k SOURCE all.py KERNEL ${name} SIGNATURES "*fp32" "*fp64" ${MORE})
    endforeach()
    """
    sizes = "import triton.language as tl\nSCALE = tl.constexpr(3)\n"
    write_project(tmp_path, cmake, {"all.py": SHARED_FILE, "sizes.py": sizes})

    starts, python = tmp_path / "starts", tmp_path / "python"
    python.write_text(f'#!/bin/sh\nprintf x >> {starts}\nexec {JIT_PYTHON} "$@"\n')
    python.chmod(0o755)

    def compiled(*options):
        options = ["--device", "cpu", f"-DINFINI_JIT_PYTHON={python}", *options]
        build(tmp_path, tmp_path / "build", *options, step="configure")
        steps = [f"infini-build/launchers/k/{name}.cc" for name in ("first", "second", "third")]
        text = run("ninja", "-C", tmp_path / "build", *steps).text
        return sorted(set(re.findall(r"k::(\w+): variant", text)))

    def edit(name, old, new):
        (tmp_path / name).write_text((tmp_path / name).read_text().replace(old, new))
        return compiled()

    assert compiled() == ["first", "second", "third"]
    assert starts.read_text() == "x"
    assert edit("all.py", "* 2", "* 4") == ["second"]
    assert edit("all.py", "x + 1", "x + 2") == ["first"]
    assert edit("all.py", "third[(1,)]", "third[(2,)]") == []
    assert edit("sizes.py", "3", "5") == ["third"]
    assert compiled("-DMORE=*fp16") == ["first", "second", "third"]


def test_a_change_in_any_folder_of_the_package_reaches_the_build(tmp_path):
    clone = copy_source(tmp_path / "clone")
    cmake = "infini_add_jit_launcher(k SOURCE select.py KERNEL other)"
    source = write_project(tmp_path / "source", cmake, {"select.py": FILES["select.py"]})
    words = ["configure", source, "-B", tmp_path / "build", "--device", "cpu"]
    run(sys.executable, "-B", "-m", "infini_build", *words, cwd=clone, env=OTHER_COPY)
    generated = tmp_path / "build/infini-build/launchers/k/other.cc"
    step = ["ninja", "-C", tmp_path / "build", generated.relative_to(tmp_path / "build")]
    run(*step, env=OTHER_COPY)
    flags = re.findall(r"INFINI_JIT_RUNTIME=\w+", (tmp_path / "build/build.ninja").read_text())
    writer = clone / "infini_build/launcher/codegen/source.py"
    writer.write_text(writer.read_text().replace("// Generated by", "// Written by"))
    run(*step, env=OTHER_COPY)
    assert generated.read_text().startswith("// Written by")
    # The runtime is not compiled again for a change in Python.
    assert flags[0] in (tmp_path / "build/build.ninja").read_text()


SCALED = """
    import triton
    import triton.language as tl

    print("importing", flush=True)

    @triton.jit
    def put(out):
        tl.store(out, 2)
"""


@pytest.fixture(params=["Ninja", pytest.param("Unix Makefiles", marks=pytest.mark.repeat)])
def one_kernel(request, tmp_path):
    """Return a function that builds one launcher.

    The function returns whether the launcher's step ran, and the embedded data, which contains the
    kernel's text.
    """
    if request.param != "Ninja" and not shutil.which("make"):
        pytest.skip("needs make")
    write_project(
        tmp_path, "infini_add_jit_launcher(k SOURCE put.py KERNEL put)", {"put.py": SCALED}
    )

    def rebuild(**env):
        env |= {"CMAKE_GENERATOR": request.param}
        result = build(tmp_path, tmp_path / "build", "--device", "cpu", env=env)
        ran = "Generating the launcher" in result.text
        return ran, (tmp_path / "build/infini-build/launchers/k/put.bin").read_text()

    return rebuild


def test_a_file_that_is_saved_during_the_build_or_given_an_older_date_is_built(
    one_kernel, tmp_path
):
    kernel = tmp_path / "put.py"
    first = kernel.read_text()
    # When it is imported, the file acts like an editor that saves it after the build has read it.
    saving = f"import time; time.sleep(0.1); open(__file__, 'w').write({first.replace('2', '3')!r})"
    kernel.write_text(first + saving)
    assert "out, 2" in one_kernel()[1]
    assert "out, 3" in one_kernel()[1]
    assert not one_kernel()[0]

    date = kernel.stat().st_mtime_ns
    for number, time in (("4", date), ("5", 10**18)):
        kernel.write_text(first.replace("2", number))
        os.utime(kernel, ns=(time, time))
        assert f"out, {number}" in one_kernel()[1]
    assert not one_kernel()[0]


def test_a_triton_that_is_replaced_by_older_files_is_noticed(one_kernel, tmp_path):
    site = tmp_path / "site-packages"
    site.mkdir()
    (site / "triton").symlink_to(triton_directory())
    (real,) = triton_directory().parent.glob("triton-*.dist-info")
    for version in ("3.1.1", "3.1.2"):
        info = shutil.copytree(real, site / f"triton-{version}.dist-info")
        write_files(info, {"RECORD": "triton/__init__.py,a\n"})
        os.utime(info / "RECORD", (1e9, 1e9))
        assert f'"triton {version}"' in one_kernel(PYTHONPATH=site)[1]
        assert not one_kernel(PYTHONPATH=site)[0]
        # This is another build of the same release, from an archive in which all files have one
        # date.
        (info / "RECORD").write_text("triton/__init__.py,b\n")
        os.utime(info / "RECORD", (1e9, 1e9))
        assert one_kernel(PYTHONPATH=site)[0]
        shutil.rmtree(info)
