"""Counts how many functions of real packages become operators. It needs no card.

See docs/performance.md.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent))

from cases import CASES  # noqa: E402
from census import OTHER_VENDORS, PACKAGES, SEED, Results, cause, package_directory  # noqa: E402
from census_kernels import launching_functions  # noqa: E402

from infini_build import files  # noqa: E402

SAMPLE = 6  # From each package.
CARD = "CARD processors=132"
CALL = """\
from importlib import import_module

import {module} as m

def call({names}):
    return m.{function}({values})
"""


def sample(python):
    for package in PACKAGES:
        functions = launching_functions(package_directory(python, package))
        random.Random(SEED).shuffle(functions)
        yield from [each for each in functions if not OTHER_VENDORS.search(each)][:SAMPLE]


def cmake_call(name, target, directory):
    case, (module, function) = CASES[name], name.split(":")
    origin = f"MODULE {module} FUNCTION {function}"
    if case.objects:
        values = {each: each for each in case.declared} | case.objects
        passed = ", ".join(f"{key}={text}" for key, text in values.items())
        text = CALL.format(
            module=module, function=function, names=", ".join(case.declared), values=passed
        )
        files.write(directory / target / "call.py", text)
        origin = f"SOURCE {target}/call.py FUNCTION call"
    lists = {
        "ARGUMENTS": [f"{key}: {text}" for key, text in case.declared.items()],
        "CONSTANTS": case.constants.split(),
        "RESULTS": [f"result_{number}" for number in range(case.results)],
    }
    words = (" ".join([key, *map(files.cmake_string, each)]) for key, each in lists.items() if each)
    listed = " ".join(words)
    return f"infini_add_operator({target} NAME f SHARED C_API {origin} {listed} {CARD} {case.more})"


def run(*command, **env):
    environment = os.environ | env
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    return (done.stdout + done.stderr or f"status {done.returncode}") if done.returncode else ""


def measure(options, results, names, directory):
    os.environ["HOME"] = str(directory)  # Some packages write to HOME when they are imported.
    targets = {name: f"f{number}" for number, name in enumerate(names)}
    lines = ["cmake_minimum_required(VERSION 3.22)", "project(census C CXX)"]
    lines += ["find_package(InfiniBuild CONFIG REQUIRED)"]
    lines += [cmake_call(name, target, directory) for name, target in targets.items()]
    files.write(directory / "CMakeLists.txt", "\n".join(lines))
    for build, flags in {"gpu": ["--arch", "sm_90"], "cpu": ["--device", "cpu"]}.items():
        command = [sys.executable, "-m", "infini_build", "configure", directory, *flags]
        command += ["-B", directory / build, f"-DINFINI_JIT_PYTHON={options.python}"]
        if failure := run(*command, "-DCMAKE_BUILD_TYPE=None"):
            sys.exit(failure)

    def generate(build, name):
        step = directory / build / "infini-build/launchers" / targets[name]
        return run(sys.executable, files.CMAKE / "detail/run.py", "launchers", step, "f")

    def check(name):
        library = directory / "cpu" / f"lib{targets[name]}.so"
        path = os.pathsep.join(map(str, [HERE.parents[1], HERE.parents[1] / "tests"]))
        command = [options.python, HERE / "check.py", name, directory / targets[name], library]
        return run(*command, TRITON_INTERPRET="1", PYTHONPATH=path, PYTHONDONTWRITEBYTECODE="1")

    with ThreadPoolExecutor(options.jobs) as pool:
        gpu = list(pool.map(lambda name: generate("gpu", name), names))
        cpu = list(pool.map(lambda name, failed: failed or generate("cpu", name), names, gpu))
        built = [targets[name] for name, failed in zip(names, cpu, strict=True) if not failed]
        if failure := built and run("cmake", "--build", directory / "cpu", "--target", *built):
            sys.exit(failure)
        wrong = pool.map(lambda name, failed: "" if failed else check(name), names, cpu)
        for name, *failures in zip(names, gpu, cpu, wrong, strict=True):
            results.keep((name,), failures)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "--python",
        default=os.environ.get("INFINI_JIT_PYTHON", sys.executable),
        help="the Python that has Triton, PyTorch and the packages",
    )
    add("--jobs", type=int, default=1, help="how many functions to test in parallel")
    add(
        "--results",
        type=Path,
        default=Path("operator_census.jsonl"),
        help="the results file; functions that have passed in it are not tested again",
    )
    options = parser.parse_args()
    results, names = Results(options.results.absolute()), list(sample(options.python))
    if unknown := [name for name in names if name not in CASES]:
        sys.exit(f"cases.py has no arguments for {unknown[0]}. Install the releases in the docs.")
    if left := [name for name in names if any(results.get((name,), [True]))]:
        with tempfile.TemporaryDirectory() as directory:
            measure(options, results, left, Path(directory))
    print("| Package | Tried | Build for sm_90 | Build for the CPU | Right there |\n" + "|---" * 5)
    for package in PACKAGES:
        found = [results[name,] for name in names if name.startswith(f"{package}.")]
        counts = (sum(not any(each[:stage]) for each in found) for stage in range(4))
        print("|", " | ".join(map(str, [package, *counts])), "|")
    for name in names:
        gpu, cpu, wrong = results[name,]
        if cpu or wrong:
            stage = "sm_90" if gpu else "CPU" if cpu else "check"
            print(f"\n{name} ({stage}):\n    {cause(cpu) if cpu else wrong.splitlines()[-1]}")


if __name__ == "__main__":
    main()
