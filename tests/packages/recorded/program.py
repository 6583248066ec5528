"""Launches kernels in many ways. The argument is a PyTorch device, or "stand-in"."""

import argparse
import multiprocessing
import os
import subprocess
import sys
import threading

import numpy as np
import ops
import triton
import triton.language as tl

if sys.argv[1] == "stand-in":
    from host_tensors import from_numpy as tensor
else:
    import torch

    def tensor(array):
        return torch.from_numpy(array).to(sys.argv[1])


SETTINGS = tl.constexpr(argparse.Namespace(gain=len(sys.argv)))


@triton.jit
def own(out):
    tl.store(out, 4)


def counted(value, **options):
    total = tensor(np.ones(1, "i4"))
    ops.count[(3,)](total, value, **options)


def views():
    x, out = tensor(np.arange(500, dtype="f4").reshape(5, 100)), tensor(np.zeros((3, 70), "f4"))
    grid = lambda meta: (triton.cdiv(70, meta["BLOCK"]),)  # noqa: E731
    ops.scale[grid](x[1:4, 3:73], out, 100, 0.5, 70)
    print("scale", out.tolist()[2][69])

    line = tensor(np.arange(12, dtype="i8"))
    text = 'a;"b" ${c} [\\'
    ops.shift[(1,)](line[1:9], line[0:8], None, ops.twice, ops.Mode.minus, LABEL=text)
    print("shift", line.tolist())
    if hasattr(tl, "tuple"):
        ops.pairs[(1,)](out, ((x[2:], 0.25), 7), (2, 3))


def awkward():
    @triton.jit
    def local(out):
        tl.store(out, 1)

    @triton.jit
    def uncopyable(out):
        tl.store(out, SETTINGS.value.gain)

    target = tensor(np.zeros(1, "i4"))
    local[(1,)](target)
    uncopyable[(1,)](target)
    ops.follow[(1,)](tensor(np.array([target.data_ptr()], "i8")))
    ops.count[(1,)](tensor(np.zeros(1 << 19, "i4")), 5)


if __name__ == "__main__" and sys.argv[2:] == ["child"]:
    counted(16)
elif __name__ == "__main__":
    views()
    own.run(tensor(np.zeros(1, "f2")), grid=(1,), warmup=False)
    for value in (3, 3, 5, 7, 9, 11, 13):
        counted(value)
    thread = threading.Thread(target=counted, args=(3,), kwargs={"num_warps": 1})
    thread.start()
    thread.join()
    process = multiprocessing.get_context("spawn").Process(target=counted, args=(1,))
    process.start()
    process.join()
    subprocess.run([sys.executable, __file__, sys.argv[1], "child"], check=True)
    awkward()
    counted(3, num_warps=2)
    sys.stdout.flush()
    os.abort()
