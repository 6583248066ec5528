"""Times NumPy's matrix product, with the same size and cores as cpu_bench's large matmul."""

import json
import sys
import time

import numpy as np

SIDE, SAMPLES = 768, 101


def main() -> None:
    a, b, out = np.random.default_rng(0).uniform(-1, 1, (3, SIDE, SIDE)).astype(np.float32)
    samples = []
    for _ in range(SAMPLES):
        start = time.perf_counter_ns()
        np.matmul(a, b, out=out)
        samples.append(time.perf_counter_ns() - start)
    sys.stdout.write(json.dumps({"name": "large matmul", "who": "numpy", "ns": samples}) + "\n")


if __name__ == "__main__":
    main()
