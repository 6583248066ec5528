"""A package still works after a package manager has moved it, or has changed its paths."""

import re

import pytest
from support.running import build, run, write_files, write_project

pytestmark = pytest.mark.slow

PUT = "import triton, triton.language as tl\n@triton.jit\ndef put(out, v): tl.store(out, v * 2)\n"
MAIN = """
    #include <k/embedded.h>
    #include <k/put.h>
    #include <iostream>
    int main() {
      alignas(16) int x[8] = {};
      std::cout << k::put({1}, nullptr, &x[0], 3).message();
      std::cout << k::embedded({1}, nullptr, &x[4], 4).message();
      std::cout << x[0] << x[4];
    }
"""
CMAKE = """
    infini_add_jit_launcher(k MODULE put KERNEL put)
    infini_add_jit_launcher(k MODULE put KERNEL put NAME embedded SIGNATURES "*i32:16, i32" NO_JIT)
    infini_install_package(Demo TARGETS k)
"""
WRAPPER = '#!/bin/sh\n[ -n "$IN_BUILD" ] || exit 1\nexec c++ "$@"\n'


def user(directory, package, source, target, prefix, *options):
    lists = f"""
        cmake_minimum_required(VERSION 3.22)
        project(user {"C" if source.endswith(".c") else "CXX"})
        find_package({package} CONFIG REQUIRED)
        add_executable(demo ../{source})
        target_link_libraries(demo PRIVATE {package}::{target})
    """
    write_files(directory, {"CMakeLists.txt": lists})
    run("cmake", directory, "-B", directory, f"-DCMAKE_PREFIX_PATH={prefix}", *options)
    run("cmake", "--build", directory)
    return directory / "demo"


def test_a_moved_config_a_rewritten_prefix_and_a_compiler_that_is_gone(tmp_path):
    host, prefix = tmp_path / ("host" + "_padding" * 9), tmp_path / "prefix"
    write_files(host, {"site-packages/put.py": PUT, "wrapper": WRAPPER})
    (host / "wrapper").chmod(0o755)
    write_project(tmp_path, CMAKE, {"main.cc": MAIN})
    options = ["--device", "cpu", "--prefix", prefix, "-DCMAKE_INSTALL_LIBDIR=lib"]
    env = {"PYTHONPATH": host / "site-packages", "CXX": host / "wrapper", "IN_BUILD": 1}
    build(tmp_path, tmp_path / "build", *options, step="install", env=env)

    # vcpkg moves the CMake files one level up, and corrects the forms that CMake generates.
    (prefix / "share").mkdir()
    for path in (prefix / "lib/cmake/Demo").rename(prefix / "share/Demo").iterdir():
        up = 'get_filename_component(_IMPORT_PREFIX "${_IMPORT_PREFIX}" PATH)\n'
        text = path.read_text().replace(up * 3, up * 2)
        path.write_text(re.sub(r'(PACKAGE_PREFIX_DIR "\S+?/)\.\./', r"\1", text))
    demo = user(tmp_path / "user", "Demo", "main.cc", "k", prefix)

    # conda shortens its prefix in each C string, and fills the string's end with null bytes.
    old, new = bytes(host), bytes(host.rename(tmp_path / "env"))
    assert old in demo.read_bytes()
    strings = demo.read_bytes().split(b"\0")
    demo.write_bytes(b"\0".join(s.replace(old, new).ljust(len(s), b"\0") for s in strings))
    assert run(demo, env={"INFINI_JIT_CACHE_DIR": tmp_path / "empty"}).out == "68"


@pytest.mark.usefixtures("cuda_toolkit")
def test_a_c_interface_needs_no_toolkit_and_errors_have_text(tmp_path):
    cmake = """
        add_library(texts SHARED texts.cc)
        target_link_libraries(texts PRIVATE InfiniBuild::rt)
        infini_install_package(Texts TARGETS texts)
    """
    library = """
        #include <infini/rt.h>
        using namespace infini::rt;
        using Cpu = runtime::Runtime<Device::Type::kCpu>;
        extern "C" const char* on_cpu() { return Cpu::GetErrorString(Cpu::SetDevice(3)); }
        extern "C" const char* on_gpu() { return runtime::GetErrorString(runtime::Error(2)); }
    """
    main = """
        #include <stdio.h>
        const char *on_cpu(void), *on_gpu(void);
        int main(void) { printf("%s, %s", on_cpu(), on_gpu()); }
    """
    write_project(tmp_path, cmake, {"texts.cc": library, "main.c": main})
    prefix = tmp_path / "prefix"
    build(tmp_path, tmp_path / "build", "--arch", "sm_90", "--prefix", prefix, step="install")
    no_toolkit = f"-DCUDAToolkit_ROOT={tmp_path}/nothing"
    demo = user(tmp_path / "user", "Texts", "main.c", "texts", prefix, no_toolkit)
    assert run(demo).out == "there is no device with this number, out of memory"
