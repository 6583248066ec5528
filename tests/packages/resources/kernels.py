"""The first config of each kernel compiles, but needs more resources than an NVIDIA card has."""

import triton
import triton.language as tl


# In a block of 512 threads, each thread can have at most 128 registers.
@triton.autotune(
    [triton.Config({"B": 256}, num_warps=16, maxnreg=255), triton.Config({"B": 16}, num_warps=4)],
    key=["n"],
)
@triton.jit
def powers(a, n, B: tl.constexpr):
    i = tl.arange(0, B)[:, None] * n + tl.arange(0, B)[None, :]
    x = tl.load(a + i)
    for k in range(n // 128):
        x = x * x + tl.load(a + i + k)
    tl.store(a + i, x)


# On sm_100, every 128 rows of the result need N columns of tensor memory.
@triton.autotune(
    [triton.Config({"M": 512, "N": 256}, num_warps=8), triton.Config({"M": 128, "N": 16})],
    key=["n"],
)
@triton.jit
def products(a, n, M: tl.constexpr, N: tl.constexpr):
    rows, depth, columns = tl.arange(0, M), tl.arange(0, 16), tl.arange(0, N)
    left = tl.load(a + rows[:, None] * n + depth[None, :]).to(tl.float16)
    right = tl.load(a + depth[:, None] * n + columns[None, :]).to(tl.float16)
    tl.store(a + rows, tl.sum(tl.dot(left, right), 1))
