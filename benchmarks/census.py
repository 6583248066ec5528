"""Counts how many kernels of real packages get a launcher. It needs no card.

See docs/performance.md.
"""

import argparse
import collections
import contextlib
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from census_kernels import launched_kernels

from infini_build import files
from infini_build.launcher.spec import read_spec

PACKAGES = ["vllm", "sglang", "fla", "flag_gems", "liger_kernel", "conch"]
TARGETS = ["sm_90", "gfx906"]
SEED = 0
# Packages keep copies of their kernels for these vendors' forks of Triton. The names of those
# modules contain the vendor's name.
OTHER_VENDORS = re.compile(
    r"[._](aipu|arm|ascend|cambricon|enflame|iluvatar|kunlunxin|metax|mthreads|sunrise|tsingmicro)[.:]"
)


def read_options():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "--python",
        default=os.environ.get("INFINI_JIT_PYTHON", sys.executable),
        help="the Python that has Triton and the packages",
    )
    add("--package", action="append", help=f"a package to test (default: {' '.join(PACKAGES)})")
    add("--target", action="append", help=f"an architecture (default: {' '.join(TARGETS)})")
    add("--sample", type=int, default=100, help="how many kernels to test from each package")
    add("--all-vendors", action="store_true", help="sample the kernels for other vendors too")
    add("--jobs", type=int, default=1, help="how many kernels to test in parallel")
    add(
        "--results",
        type=Path,
        default=Path("census.jsonl"),
        help="the results file; kernels that already have a result in it are not tested again",
    )
    add("--retry", action="store_true", help="test the failed kernels in the results file again")
    add("--report", action="store_true", help="test nothing, and summarise the results file")
    add("--card", default="", help="the value of CARD for every launcher, such as processors=132")
    options = parser.parse_args()
    options.package = options.package or PACKAGES
    options.target = options.target or TARGETS
    return options


def package_directory(python, package):
    script = "import importlib.util as u, sys; print(u.find_spec(sys.argv[1]).origin)"
    found = subprocess.run([python, "-c", script, package], capture_output=True, check=False)
    if found.returncode:
        sys.exit(
            f"The package {package} is not installed in {python}.\n"
            "  Install the package, or choose another Python with --python."
        )
    return Path(os.fsdecode(found.stdout.strip())).parent


def shuffled_kernels(options, package, results):
    """Return the package's kernels in a fixed random order.

    A sample is the start of this list, so a smaller sample is part of a larger sample.
    """
    if (package, "kernels") not in results:
        kernels = launched_kernels(package_directory(options.python, package))
        random.Random(SEED).shuffle(kernels)
        results.keep((package, "kernels"), {"kernels": kernels})
    kernels = results[package, "kernels"]["kernels"]
    return [kernel for kernel in kernels if options.all_vendors or not OTHER_VENDORS.search(kernel)]


class Results(dict):
    def __init__(self, path):
        lines = path.read_text().splitlines() if path.exists() else []
        super().__init__((tuple(key), value) for key, value in map(json.loads, lines))
        self.path = path

    def keep(self, key, value):
        self[key] = value
        with self.path.open("a") as file:
            file.write(json.dumps([key, value]) + "\n")


def configure(directory, python, target, kernels, card):
    """Configure a project, and return the file that describes the build step of each kernel."""
    lines = ["cmake_minimum_required(VERSION 3.22)", "project(census CXX)"]
    lines += ["find_package(InfiniBuild CONFIG REQUIRED)"]
    for number, kernel in enumerate(kernels):
        module, name = kernel.split(":")
        call = f"MODULE {module} KERNEL {name} NAME k{number} {'CARD' if card else ''} {card}"
        lines += [f"infini_add_jit_launcher(census {call})"]
    files.write(directory / "project/CMakeLists.txt", "\n".join(lines))
    flags = [f"-DINFINI_ARCHITECTURES={target}", f"-DINFINI_JIT_PYTHON={python}"]
    if target.startswith("gfx") and "DTK_ROOT" not in os.environ:
        # No C++ is compiled, so empty files are enough for the toolkit.
        for name in ("lib/libgalaxyhip.so", "include/hip/hip_runtime_api.h"):
            files.write(directory / "dtk" / name, "")
        files.write(directory / "dtk/.dtk_version", "DTK-26.04\n")
        flags += [f"-DDTK_ROOT={directory / 'dtk'}"]
    command = [sys.executable, "-m", "infini_build", "configure", directory / "project"]
    done = subprocess.run(
        [*command, "-B", directory / "build", *flags], capture_output=True, text=True, check=False
    )
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    steps = directory / "build/infini-build/launchers/census"
    return [steps / f"k{number}.json" for number in range(len(kernels))]


@contextlib.contextmanager
def build_steps(options, target, kernels):
    with tempfile.TemporaryDirectory() as name:
        os.environ["HOME"] = name  # Some packages write to HOME when they are imported.
        yield configure(Path(name), options.python, target, kernels, options.card)


def make_launcher(step):
    """Run the command that CMake has written for the build tool."""
    command = [sys.executable, "-X", "utf8", files.CMAKE / "detail/run.py", "launchers"]
    command += [step.parent, step.stem]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    output, spec = done.stdout + done.stderr, read_spec(step)
    made = done.returncode == 0 and spec.header.is_file() and spec.source.is_file()
    verdict = ("lean" if "imported lean" in output else "full") if made else "failed"
    has_closure = made and "the kernel cannot be separated" not in output
    return {"verdict": verdict, "output": output, "closure": has_closure}


def run(options, results, target, kernels):
    def one(kernel, step):
        start = time.monotonic()
        result = make_launcher(step)
        result |= {"seconds": round(time.monotonic() - start, 1), "card": options.card}
        results.keep((target, kernel), result)
        print(target, kernel, result["verdict"], f"{result['seconds']} s", file=sys.stderr)

    with build_steps(options, target, kernels) as steps, ThreadPoolExecutor(options.jobs) as pool:
        list(pool.map(one, kernels, steps))


def cause(output):
    """Return the error without its file and line, so that equal failures are counted together."""
    lean = output.partition("IMPORT lean fails too: ")[2]
    lines = (lean or output).strip().splitlines() or [""]
    line = next((line for line in lines if re.search(r"\.py(:\d+)?: ", line)), lines[0])
    return re.sub(r".*?\.py(:\d+)?: ", "", line, count=1)[:200]


def report(options, results, samples):
    causes = collections.defaultdict(list)
    print("| Package | Kernels | Target | Tried | Results | Closures |\n|---|---|---|---|---|---|")
    for package, kernels in samples.items():
        for target in options.target:
            tried = {
                k: results[target, k] for k in kernels[: options.sample] if (target, k) in results
            }
            counts = collections.Counter(
                result["verdict"] + " with CARD" * bool(result["card"]) for result in tried.values()
            )
            summary = ", ".join(f"{count} {verdict}" for verdict, count in sorted(counts.items()))
            closures = sum(result.get("closure", False) for result in tried.values())
            cells = package, len(kernels), target, len(tried), summary, closures
            print("|", " | ".join(map(str, cells)), "|")
            for kernel, result in tried.items():
                if result["verdict"] == "failed":
                    causes[cause(result["output"])].append(f"{target} {kernel}")
    for text, kernels in sorted(causes.items(), key=lambda item: -len(item[1])):
        print(f"\n{len(kernels)}: {text}", *kernels, sep="\n    ")


def main():
    options = read_options()
    results = Results(options.results.absolute())
    samples = {package: shuffled_kernels(options, package, results) for package in options.package}
    for target in [] if options.report else options.target:
        redone = {None, "failed"} if options.retry else {None}
        # The packages alternate, so that an unfinished run has results for every package.
        turns = sorted(
            pair for kernels in samples.values() for pair in enumerate(kernels[: options.sample])
        )
        left = [k for _, k in turns if results.get((target, k), {}).get("verdict") in redone]
        if left:
            run(options, results, target, left)
    report(options, results, samples)


if __name__ == "__main__":
    main()
