"""What a launch asks of NVIDIA's driver, counted by a stand-in for it."""

import pytest
from support.running import TESTS, build, run, write_project

KERNEL = """
import triton
import triton.language as tl

@triton.jit
def put(x, VALUE: tl.constexpr):
    tl.store(x, VALUE)
"""
CMAKE = """
infini_add_jit_launcher(k SOURCE put.py KERNEL put
  SIGNATURES "*i32:16, 0" "*i32:16, 1" "*i32:16, 2")
add_executable(main main.cc)
target_link_libraries(main PRIVATE k ${CMAKE_DL_LIBS})
"""
MAIN = r"""
#include <dlfcn.h>
#include <k/put.h>
#include <cstdio>

int main() {
  auto* calls = static_cast<long*>(dlsym(RTLD_DEFAULT, "idle_calls"));
  alignas(16) int x[4] = {};
  for (const int launches : {0, 2, 1000}) {
    for (int i = 0; i < launches; ++i) {
      if (!k::put({1}, nullptr, &x[0], i % 2).ok()) return 1;
    }
    std::printf("%ld %ld %ld %ld\n", calls[0], calls[1], calls[2], calls[3]);
    for (int i = 0; i < 4; ++i) calls[i] = 0;
  }
}
"""


@pytest.mark.usefixtures("cuda_toolkit")
def test_a_module_loads_on_first_use_and_a_warm_launch_makes_two_calls(tmp_path):
    write_project(tmp_path, CMAKE, {"put.py": KERNEL, "main.cc": MAIN})
    build(tmp_path, tmp_path / "build", "--arch", "sm_90")
    driver = tmp_path / "libcuda.so.1"
    flags = ["-shared", "-fPIC", "-DCOUNTING", "-Wl,-soname,libcuda.so.1"]
    run("c++", *flags, TESTS / "stand_in/idle_driver.cc", "-o", driver)
    env = {"LD_PRELOAD": driver, "ASAN_OPTIONS": "verify_asan_link_order=0"}
    start, first, warm = run(tmp_path / "build/main", env=env).out.splitlines()
    # Asks for the context, launches, module loads, and all else.
    assert start == "0 0 0 0"
    assert first.split()[1:3] == ["2", "2"]
    assert warm == "1000 1000 0 0"
