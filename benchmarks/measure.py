"""Helpers that the benchmarks share, for building, timing and printing."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

HERE = Path(__file__).resolve().parent
TESTS = HERE.parent / "tests"
EXAMPLES = HERE.parent / "examples"
CORES = len(os.sched_getaffinity(0))
Samples = list[float]


def run(*command: object, **variables: object) -> str:
    env = os.environ | {name: str(value) for name, value in variables.items()}
    done = subprocess.run(
        list(map(str, command)), env=env, capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
    return done.stdout


def timed(*command: object, **variables: object) -> float:
    """Return the elapsed time of the command, in nanoseconds."""
    start = time.perf_counter_ns()
    run(*command, **variables)
    return time.perf_counter_ns() - start


def cpu_timed(*command: object, **variables: object) -> float:
    """Return the CPU time of the command and all processes that it starts, in nanoseconds."""
    before = os.times()
    run(*command, **variables)
    after = os.times()
    return 1e9 * (
        after.children_user + after.children_system - before.children_user - before.children_system
    )


def build(source: Path, directory: str, *options: str, step: str = "build") -> Path:
    run(sys.executable, "-m", "infini_build", step, source, "-B", directory, *options)
    return Path(directory).resolve()


def samples(*outputs: str) -> dict[str, Samples]:
    """Group the numbers in the outputs by name. Each line has a name and a number."""
    found = defaultdict(list)
    for line in "".join(outputs).splitlines():
        name, number = line.split()
        found[name].append(float(number))
    return found


def has_gpu() -> bool:
    return shutil.which("nvidia-smi") is not None


def idle_driver() -> Path:
    library = Path("libcuda.so.1").resolve()
    flags = ["-O2", "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1"]
    run("c++", *flags, TESTS / "stand_in/idle_driver.cc", "-o", library)
    return library


def _spell(values: Samples) -> str:
    middle = statistics.median(values)
    unit, scale = next(
        pair for pair in [("s", 1e9), ("ms", 1e6), ("us", 1e3), ("ns", 0)] if middle >= pair[1]
    )
    text = f"{middle / (scale or 1):.4g} {unit}"
    if len(values) < 2:
        return text
    low, _, high = statistics.quantiles(values, n=4, method="inclusive")
    return f"{text} ±{(high - low) / 2 / middle:.0%}"


def report(work: str, ours: Samples, peer: str, theirs: Samples, *, extra: bool = False) -> None:
    """Print both medians and their ratio, or their difference if `extra` is true.

    The percentage after a median is half the distance between the quartiles.
    """
    a, b = statistics.median(ours), statistics.median(theirs)
    verdict = (
        f"{a - b:+.4g} ns"
        if extra
        else f"{a / b:.3f} times"
        if a > b / 5
        else f"{a / b:.3g} times, or 1/{b / a:.1f}"
    )
    print(f"{work}: {_spell(ours)} | {peer}: {_spell(theirs)} | {verdict}", flush=True)
