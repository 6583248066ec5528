"""One binary chooses its vector instructions on the processor that runs it."""

import platform
import shutil

import numpy as np
import pytest
from support.running import build, run, write_project

pytestmark = pytest.mark.slow

KERNEL = """
    import triton
    import triton.language as tl

    @triton.jit
    def chain(data, steps):
        i = tl.arange(0, 64)[:, None] * 64 + tl.arange(0, 64)[None, :]
        x = tl.load(data + i)
        a, b, c = x, x + 1, x + 2
        for _ in range(steps):
            # Two accumulators trade places, and the third is read again.
            a, b = tl.dot(x, x, b, out_dtype=x.dtype), tl.dot(x, x + 1, a, out_dtype=x.dtype)
            c = tl.dot(x, x, c, out_dtype=x.dtype) + c
        tl.store(data + i, a + 3 * b + 5 * c)
"""
CMAKE = """
    infini_add_jit_launcher(k SOURCE chain.py KERNEL chain NO_JIT
      SIGNATURES "*fp32, i32" "*fp64, i32")
    add_executable(demo main.cc)
    target_link_libraries(demo PRIVATE k)
"""
MAIN = """
    #include <k/chain.h>
    #include <cstdio>

    template <typename T>
    void Show() {
      static T data[4096];
      for (int i = 0; i < 4096; ++i) data[i] = i * 7 % 11 - 5;
      if (k::chain({1}, nullptr, &data[0], 3).ok()) for (T x : data) std::printf("%.0f ", x);
    }

    int main() { Show<float>(), Show<double>(); }
"""


@pytest.mark.parametrize("processor", ["this one", "Nehalem", "Haswell"])
def test_a_product_is_right_with_each_width_of_vector(processor, once):
    emulator = [] if processor == "this one" else ["qemu-x86_64", "-cpu", processor]
    if emulator and (platform.machine() != "x86_64" or not shutil.which(emulator[0])):
        pytest.skip("needs x86-64, and qemu-user")

    def make(directory):
        write_project(directory, CMAKE, {"chain.py": KERNEL, "main.cc": MAIN})
        build(directory, directory / "build", "--device", "cpu")

    x = (np.arange(4096) * 7 % 11 - 5).reshape(64, 64)
    a, b, c = x, x + 1, x + 2
    for _ in range(3):
        a, b, c = x @ x + b, x @ (x + 1) + a, x @ x + 2 * c
    out = run(*emulator, once("processors", make) / "build/demo").out
    assert list(map(int, out.split())) == (a + 3 * b + 5 * c).ravel().tolist() * 2
