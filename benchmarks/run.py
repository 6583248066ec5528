"""Times infini-build, and other ways to do the same work, in one run.

Each benchmark is a row of a table in docs/performance.md, which explains the results.
"""

import argparse
import os
import shutil
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import builds
import launches
from measure import CORES, has_gpu, run

NEED_GPU = [
    launches.warm,
    launches.kernels,
    launches.trace,
    launches.graph,
    launches.batch,
    launches.steps,
    launches.overlap,
    launches.operators,
    launches.tuning,
    launches.first,
]
NEED_CUDA = [
    launches.own,
    launches.misses,
    builds.cold,
    builds.rebuild,
    builds.imports,
    builds.scale,
    builds.header,
]
ANYWHERE = [builds.configure, launches.cpu, launches.matmul, launches.large, launches.shipped]
ROWS = {row.__name__: row for row in [*NEED_GPU, *NEED_CUDA, *ANYWHERE]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "rows", nargs="*", metavar="ROW", help=f"a benchmark to run (default: {' '.join(ROWS)})"
    )
    names = parser.parse_args().rows or list(ROWS)
    if unknown := set(names) - ROWS.keys():
        parser.error(f"there is no row named {min(unknown)}.\n  The rows are: {' '.join(ROWS)}")
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        os.environ |= {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
            "INFINI_JIT_CACHE_DIR": f"{directory}/cache",
            "INFINI_JIT_AUTOTUNE": "0",
            "TRITON_CACHE_DIR": f"{directory}/triton",
        }
        card = (
            run("nvidia-smi", "--query-gpu=name", "--format=csv,noheader")
            if has_gpu()
            else "no GPU"
        )
        print(f"{CORES} cores, {card.strip()}, Triton {version('triton')}")
        for name in names:
            if ROWS[name] in NEED_GPU and not has_gpu():
                print(f"{name}: skipped, since it needs an NVIDIA GPU")
            elif ROWS[name] in NEED_CUDA and not shutil.which("nvcc"):
                print(f"{name}: skipped, since it needs a CUDA toolkit's nvcc on PATH")
            else:
                ROWS[name]()


if __name__ == "__main__":
    main()
