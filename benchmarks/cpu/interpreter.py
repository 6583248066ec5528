"""Times cpu_bench's kernels in Triton's interpreter, with the same sizes and without PyTorch."""

import importlib
import json
import os
import sys
import time
from collections.abc import Callable
from typing import Any
from unittest import mock

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

# These values must match main.cc and CMakeLists.txt.
LENGTH, ROWS, COLUMNS, SIDE = 2_000_000, 1000, 1000, 500
BLOCK, TILE, DEPTH = 1024, 64, 32

SAMPLES = 3


class Tensor:
    """The part of a tensor's interface that the interpreter needs for host memory."""

    dtype = np.dtype(np.float32)

    def __init__(self, array: Floats) -> None:
        self._array = array

    def data_ptr(self) -> int:
        return self._array.ctypes.data


def measure(name: str, expected: Floats, launch: Callable[[Tensor], Any]) -> None:
    out = np.full_like(expected, np.nan)
    samples = []
    for _ in range(SAMPLES):
        start = time.perf_counter_ns()
        launch(Tensor(out))
        samples.append(time.perf_counter_ns() - start)
    np.testing.assert_allclose(out, expected, rtol=0, atol=1e-5 * expected.max())
    sys.stdout.write(json.dumps({"name": name, "who": "interpreter", "ns": samples}) + "\n")


def measure_all() -> None:
    kernels = importlib.import_module("kernels")
    random = np.random.default_rng(0)

    x, y = random.uniform(-1, 1, (2, LENGTH)).astype(np.float32)
    add = kernels.add[(-(-LENGTH // BLOCK),)]
    measure("add", x + y, lambda out: add(Tensor(x), Tensor(y), out, LENGTH, BLOCK))

    rows = random.uniform(-1, 1, (ROWS, COLUMNS)).astype(np.float32)
    softmax = kernels.softmax[(ROWS,)]
    expected = np.exp(rows) / np.exp(rows).sum(1, keepdims=True)
    measure("softmax", expected, lambda out: softmax(Tensor(rows), out, COLUMNS, BLOCK))

    a, b = random.uniform(-1, 1, (2, SIDE, SIDE)).astype(np.float32)
    matmul = kernels.matmul[(-(-SIDE // TILE),) * 2]
    sizes = (SIDE, SIDE, SIDE, TILE, TILE, DEPTH)
    measure("matmul", a @ b, lambda out: matmul(Tensor(a), Tensor(b), out, *sizes))


def main() -> None:
    # Triton reads this variable when Triton is imported.
    os.environ["TRITON_INTERPRET"] = "1"
    executor = importlib.import_module("triton.runtime.interpreter").GridExecutor
    # Without these patches, the interpreter uses PyTorch to copy each tensor to the host and back.
    with mock.patch.multiple(
        executor,
        _init_args_hst=lambda _, arguments, keywords: (arguments, keywords),
        _restore_args_dev=lambda *_: None,
    ):
        measure_all()


if __name__ == "__main__":
    main()
