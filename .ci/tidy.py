"""Runs clang-tidy on the product's C++, for each device, and on the examples."""

import subprocess
import sys
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from infini_build.headers import tree
from infini_build.platforms import PLATFORMS

ROOT = Path(__file__).resolve().parents[1]
NATIVE = ROOT / "infini_build/native"
CUDA = sorted(Path(sysconfig.get_path("purelib")).glob("nvidia/cuda_*/include"))


def product_jobs(scratch: Path) -> list[list[str]]:
    jobs = []
    for device in ("nvidia", "iluvatar", "hygon"):
        headers = tree.runtime_headers(["cpu", device]) | tree.launcher_headers(device)
        tree.write_tree(
            headers
            | tree.private_headers()
            | tree.backend_headers(PLATFORMS[device], "cuda", "hip"),
            scratch / device,
        )
        flags = [
            f"-I{NATIVE}/include",
            f"-I{NATIVE}/src",
            f"-I{scratch / device}",
            *(f"-isystem{path}" for path in CUDA),
        ]
        jobs.append([f"{NATIVE}/src/launch/on_accelerator.cc", *flags])
    # One job for each folder, so that the standard headers are checked less often. The analyzer
    # follows an included source only if the main file has this name.
    for folder in sorted(NATIVE.glob("src/*")):
        paths = [path for path in sorted(folder.glob("*.cc")) if str(path) != jobs[0][0]]
        unit = scratch / f"UnifiedSource-{folder.name}.cc"
        unit.write_text("".join(f'#include "{path}"  // NOLINT\n' for path in paths))
        jobs.append([str(unit), *flags])
    # ptx.h includes prelude.h, so this job checks both headers.
    prelude = ROOT / "infini_build/worker/cpu/ptx.h"
    return [*jobs, [str(prelude), "-xc++", f"-I{NATIVE}/include/infini/rt/support"]]


def example_jobs(scratch: Path) -> list[list[str]]:
    jobs = []
    for name in ("vector_add", "softmax_matmul"):
        source, build = ROOT / "examples" / name, scratch / name
        subprocess.run(
            ["infini-build", "build", source, "-B", build, "--device", "cpu"],
            check=True,
            capture_output=True,
        )
        jobs.append(
            [
                f"{source}/main.cc",
                *(f"-isystem{path}" for path in build.glob("infini-build/**/include")),
            ]
        )
    return jobs


def tidy(job: list[str]) -> bool:
    command = ["clang-tidy", "--quiet", f"--config-file={ROOT}/.clang-tidy", job[0]]
    command += ["--", "-std=c++17", *job[1:]]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        sys.stdout.write(result.stdout + result.stderr)
    return result.returncode == 0


with tempfile.TemporaryDirectory() as directory, ThreadPoolExecutor(2) as pool:
    passed = list(pool.map(tidy, product_jobs(Path(directory)) + example_jobs(Path(directory))))
sys.stdout.write(f"clang-tidy: {sum(passed)} of {len(passed)} files are clean\n")
sys.exit(not all(passed))
