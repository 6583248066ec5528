"""Times each kernel with its first config, alternating launches from C++ and from Python."""

import ctypes
import importlib
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
sys.path += [str(EXAMPLES / "model_kernels"), str(EXAMPLES / "softmax_matmul")]
BRIDGE = ctypes.CDLL(sys.argv[1])


def half(*shape: int) -> torch.Tensor:
    return torch.randn(shape, device="cuda", dtype=torch.float16) / 8


def gpu_time(launch: Callable[[], object]) -> float:
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    launch()  # The timed launches queue behind this launch, so host time is not counted.
    start.record()
    for _ in range(10):
        launch()
    end.record()
    end.synchronize()
    return start.elapsed_time(end) * 1e5


def compare(module: str, name: str, grid: tuple[int, int, int], *arguments: Any) -> None:
    layer = kernel = getattr(importlib.import_module(module), name)
    while hasattr(layer, "fn"):
        if hasattr(layer, "configs"):
            layer.configs = layer.configs[:1]
        layer = layer.fn
    words = [value.data_ptr() if torch.is_tensor(value) else int(value) for value in arguments]
    arrays = [(ctypes.c_int64 * len(numbers))(*numbers) for numbers in (grid, words)]
    bridge = getattr(BRIDGE, f"bridge_{name}")
    image = ctypes.c_void_p()
    size = bridge(*arrays, ctypes.byref(image))
    if not size or not bridge(*arrays, None):
        sys.exit(1)
    same = ctypes.string_at(image, size) == kernel[grid](*arguments).asm["cubin"]
    launches = {"ours": lambda: bridge(*arrays, None), "python": lambda: kernel[grid](*arguments)}
    rounds = [{who: gpu_time(launch) for who, launch in launches.items()} for _ in range(21)]
    times = {who: [each[who] for each in rounds] for who in launches}
    print(json.dumps({"name": name, "same": same} | times))


def main() -> None:
    n = 4096
    compare(
        "matmul", "matmul", (n // 64, n // 64, 1), *(half(n, n) for _ in range(3)), n, n, n, 64, 32
    )

    heads = [half(4, 2048, 16, 64) for _ in range(4)]
    compare(
        "attention", "attention", (2048 // 64, 16, 4), *heads, 0.125, 2048, 2048, 16, 16, 64, True
    )

    images = [half(16, 64, 66, 66), half(128, 64, 3, 3), half(128), half(16, 128, 64, 64)]
    compare("conv2d", "conv2d", (16 * 64, 4, 1), *images, 16, 64, 66, 66, 128, 64, 64, 1, 3, 3)

    q, k, v, out = (half(4, 512, 16, 128) for _ in range(4))
    gates = [-half(4, 512, 16).float().abs(), half(4, 512, 16).float().abs()]
    state = half(4, 16, 128, 128).float()
    compare(
        "gdn_recurrent",
        "recurrent",
        (8, 16, 4),
        q,
        k,
        v,
        *gates,
        state,
        out,
        0.125,
        512,
        16,
        128,
        128,
    )

    order = torch.arange(8192, device="cuda", dtype=torch.int32)
    tensors = [
        half(8192, 1024),
        half(8, 1024, 2048),
        half(8192, 2048),
        order,
        order[:128] // 16,
        order[128:129],
    ]
    compare("moe_experts", "grouped_matmul", (128, 64, 1), *tensors, 8192, 2048, 1024, 64)


if __name__ == "__main__":
    main()
