"""Times the same launches as main.cc, but from Triton's Python JIT."""

import os
import sys
import time
from pathlib import Path

import torch
from kernels import narrow, wide


def main() -> None:
    start = time.perf_counter_ns()
    data = torch.empty(64, device="cuda")
    Path("context").write_text(str(time.perf_counter_ns() - start))
    if sys.argv[1] == "first":
        narrow[(1,)](data, data, data, 7)
        os._exit(0)  # Python's shutdown is not part of a first launch.
    for kernel, arguments in [(narrow, [data] * 3 + [7]), (wide, [data] * 8 + [7] * 22)]:
        for _ in range(101):
            start = time.perf_counter_ns()
            for _ in range(200):
                kernel[(1,)](*arguments)
            print(f"python{len(arguments)}", (time.perf_counter_ns() - start) / 200)
            torch.cuda.synchronize()


if __name__ == "__main__":
    main()
