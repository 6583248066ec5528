"""Different kernels never share a symbol, and copies of the runtime never conflict."""

import os
import shutil

import pytest
from support.running import CXX_FLAGS, build, run, write_files, write_project

pytestmark = pytest.mark.slow

KERNEL = """
    import triton
    import triton.language as tl

    @triton.jit
    def put(out, BY: tl.constexpr):
        tl.store(out, {} * BY)
"""
CALLER = """
    #include HEADER
    int NAME() {
      alignas(16) int out = 0;
      return kernels::put({1}, nullptr, &out).ok() ? out : -1;
    }
"""
PACKAGE = """
    infini_add_jit_launcher(kernels SOURCE put.py KERNEL put CONSTANTS BY=${BY} SIGNATURES *i32:16)
    add_library(${NAME} STATIC caller.cc)
    target_compile_definitions(${NAME} PRIVATE NAME=${NAME} HEADER=<kernels/put.h>)
    target_link_libraries(${NAME} PRIVATE kernels)
    infini_install_package(${NAME} TARGETS ${NAME})
"""
# Each package has a number in its kernel's text, and a value for the kernel's constant. The last
# two packages have equal kernels.
PACKAGES = {"a": (1, 2), "b": (1, 3), "c": (5, 3), "d": (5, 3)}
MAIN = """
    #include <cstdio>
    int a(), b(), c(), d();
    int main() { std::printf("%d %d %d %d", a(), b(), c(), d()); }
"""
WANTED = " ".join(str(number * by) for number, by in PACKAGES.values())


@pytest.fixture(scope="module")
def prefixes(once):
    """One source tree is installed four times, with link-time optimisation, and then deleted."""

    def make(directory):
        source = write_project(directory / "source", PACKAGE, {"caller.cc": CALLER})
        for name, (number, by) in PACKAGES.items():
            write_files(source, {"put.py": KERNEL.format(number)})
            options = ["--device", "cpu", "--prefix", directory / name, f"-DNAME={name}"]
            options += [f"-DBY={by}", f"-DCMAKE_INTERPROCEDURAL_OPTIMIZATION={name > 'b'}"]
            build(source, source / "build", *options, step="install")
        shutil.rmtree(source)

    directory = once("same-names", make)
    return [directory / name for name in PACKAGES]


def test_packages_with_the_same_names_keep_their_own_kernels(prefixes, tmp_path):
    lists = """
        cmake_minimum_required(VERSION 3.22)
        project(user CXX)
        add_executable(demo main.cc)
        foreach(name a b c d)
          find_package(${name} CONFIG REQUIRED)
          target_link_libraries(demo PRIVATE ${name}::${name})
        endforeach()
    """
    source = write_files(tmp_path, {"CMakeLists.txt": lists, "main.cc": MAIN})
    path = ";".join(map(str, prefixes))
    build(source, tmp_path / "build", f"-DCMAKE_PREFIX_PATH={path}")
    assert run(tmp_path / "build/demo").out == WANTED


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld"])
@pytest.mark.parametrize("how", ["--no-whole-archive", "--whole-archive"])
def test_their_archives_link_by_hand_and_whole(prefixes, linker, how, tmp_path):
    if not shutil.which(f"ld.{linker}"):
        pytest.skip(f"needs the linker {linker}")
    # lld cannot read the object files that GCC's link-time optimisation writes for the last two
    # callers.
    count = 2 if linker == "lld" else 4
    main = MAIN.replace("c(), d()); }", "15, 15); }") if linker == "lld" else MAIN
    write_files(tmp_path, {"main.cc": main})
    archives = [
        next(prefix.rglob(f"lib{name}.a"))
        for prefix in prefixes[:count]
        for name in (prefix.name, "kernels")
    ]
    command = [os.environ.get("CXX", "c++"), *CXX_FLAGS.split(), f"-fuse-ld={linker}", "main.cc"]
    command += [f"-Wl,{how}", *archives, "-Wl,--no-whole-archive", "-pthread", "-ldl"]
    run(*command, cwd=tmp_path)
    assert run(tmp_path / "a.out").out == WANTED


def test_targets_of_one_build_may_share_a_namespace_and_be_linked_whole(tmp_path):
    cmake = """
        add_executable(demo main.cc)
        foreach(name a b c d)
          infini_add_jit_launcher(
            for_${name} SOURCE ${name}/put.py KERNEL put NAMESPACE kernels
            CONSTANTS BY=${BY_${name}}
          )
          add_library(${name} OBJECT caller.cc)
          target_compile_definitions(${name} PRIVATE NAME=${name} HEADER=<for_${name}/put.h>)
          target_link_libraries(${name} PRIVATE for_${name})
          target_link_libraries(demo ${name} -Wl,--whole-archive for_${name} -Wl,--no-whole-archive)
        endforeach()
    """
    files = {f"{name}/put.py": KERNEL.format(number) for name, (number, _) in PACKAGES.items()}
    source = write_project(tmp_path, cmake, files | {"caller.cc": CALLER, "main.cc": MAIN})
    options = [f"-DBY_{name}={by}" for name, (_, by) in PACKAGES.items()]
    # Without optimisation, no inline function is inlined.
    build(source, tmp_path / "build", "--device", "cpu", "-DCMAKE_BUILD_TYPE=Debug", *options)
    assert run(tmp_path / "build/demo").out == WANTED
