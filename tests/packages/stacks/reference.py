"""Runs calls in Triton's interpreter. Its input has a line for each: see scenarios.cc.

A line ends with the value of PARTS that the launcher chose. The tuner then prefers that config, if
the pruner keeps it. It times nothing, so the result is that of one launch.
"""

import os
import runpy
import sys

os.environ["TRITON_INTERPRET"] = "1"

import numpy as np
import triton


class Tensor:
    """A stand-in for a tensor of PyTorch's."""

    dtype = "torch.int32"

    def __init__(self, array):
        self.array = array

    def data_ptr(self):
        return self.array.ctypes.data

    def zero_(self):
        self.array[...] = 0


def bench(tuner, *_, config, **__):
    return [float(config.kwargs["PARTS"] != int(preferred))] * 3


triton.runtime.Autotuner._bench = bench
# The interpreter would copy each tensor to the host, and back.
executor = triton.runtime.interpreter.GridExecutor
executor._init_args_hst = lambda self, given, named: (given, named)
executor._restore_args_dev = lambda *_: None

for line in sys.stdin:
    name, n, gain, distance, _, preferred = line.split()
    data, total, parts = (np.array(v, "i4") for v in ([5, 6, 7, 8, 1, 2, 3, 4], [40], [0]))
    buffers = map(Tensor, (data, data[int(distance) :], total, parts))
    named = {} if gain == "-" else {"gain": int(gain)}
    try:
        # Each call gets a new tuner, which has no winners yet.
        kernel = runpy.run_path(sys.argv[1])[name]
        kernel[lambda meta: (meta["PARTS"],)](*buffers, int(n), **named)
        print(*parts, *total, *data)
    except (KeyError, ZeroDivisionError, triton.runtime.errors.AutotunerError) as error:
        print(f"raises {error!r}")
