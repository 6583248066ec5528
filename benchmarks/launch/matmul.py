"""A matrix product with 32 configs. When run as a script, it times the first call from Python."""

import itertools
import time

import triton
import triton.language as tl

SIDE = 1024
CONFIGS = [
    triton.Config({"M": m, "N": n, "K": k}, num_warps=warps, num_stages=stages)
    for m, n, k, warps, stages in itertools.product((64, 128), (64, 128), (32, 64), (4, 8), (3, 4))
]


@triton.autotune(CONFIGS, key=["side"])
@triton.jit
def matmul(a, b, c, side, M: tl.constexpr, N: tl.constexpr, K: tl.constexpr):
    rows = tl.program_id(0) * M + tl.arange(0, M)[:, None]
    columns = tl.program_id(1) * N + tl.arange(0, N)[None, :]
    total = tl.zeros((M, N), tl.float32)
    for start in range(0, side, K):
        inner = start + tl.arange(0, K)
        left = tl.load(a + rows * side + inner[None, :])
        total = tl.dot(left, tl.load(b + inner[:, None] * side + columns), total)
    tl.store(c + rows * side + columns, total.to(tl.float16))


if __name__ == "__main__":
    import torch

    a, c = torch.zeros((2, SIDE, SIDE), dtype=torch.float16, device="cuda")
    torch.cuda.synchronize()
    start = time.perf_counter_ns()
    matmul[lambda meta: (SIDE // meta["M"], SIDE // meta["N"])](a, a, c, SIDE)
    torch.cuda.synchronize()
    print("tuning", time.perf_counter_ns() - start)
