"""Finds NVIDIA's CUDA toolkit and cards."""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from infini_build.files import read_text
from infini_build.model.card import Facts
from infini_build.platforms.nvidia import PLATFORM as NVIDIA
from infini_build.toolkits.dtk import enclosing_dtk
from infini_build.toolkits.host import Host
from infini_build.toolkits.search import (
    USUAL_PLACE,
    Candidate,
    Compiler,
    Search,
    Toolkit,
    candidates_in_order,
    find_library,
    first_usable,
    given_path,
    numbers,
)

_OLDEST = 11080  # The first release that has cuLaunchKernelEx.


def _guesses(host: Host) -> Iterator[Candidate]:
    """Yield candidates in the same order as CMake's FindCUDAToolkit."""
    for name in ("CMAKE_CUDA_COMPILER", "CUDACXX"):
        if "/" in (given := host.setting(name)):
            yield Candidate(given_path(given).resolve().parent.parent, name)
    for name in ("CUDA_PATH", "CUDA_HOME"):
        if hint := host.environment.get(name):
            yield Candidate(given_path(hint), name)
    if nvcc := host.which("nvcc"):
        yield Candidate(nvcc.resolve().parent.parent, USUAL_PLACE)
    versioned = sorted(
        host.path("/usr/local").glob("cuda-*"), key=lambda p: numbers(p.name), reverse=True
    )
    for path in (host.path("/usr/local/cuda"), *versioned, host.path("/opt/cuda")):
        yield Candidate(path, USUAL_PLACE)


def _inspect(root: Path) -> Toolkit | str:
    if dtk := enclosing_dtk(root):
        return f"it is part of Hygon's DTK, in {dtk}"
    bases = [root, *sorted(root.glob("targets/*-linux"))]
    include = next(
        (base / "include" for base in bases if (base / "include/cuda_runtime.h").is_file()), None
    )
    if include is None:
        return "it has no include/cuda_runtime.h"
    directories = [base / name for base in bases for name in ("lib64", "lib")]
    directories += sorted(root.glob("lib/*-linux-gnu"))
    runtime = find_library("cudart", directories)
    if runtime is None:
        return "it has no libcudart.so"
    stated = re.search(r"#define\s+CUDA_VERSION\s+(\d+)", read_text(include / "cuda.h"))
    if stated is None:
        return "it has no include/cuda.h that states a version"
    number = int(stated[1])
    version = f"{number // 1000}.{number % 1000 // 10}"
    if number < _OLDEST:
        return f"it is CUDA {version}, and 11.8 or later is needed"
    driver = find_library(
        "cuda", [*(directory / "stubs" for directory in directories), *directories]
    )
    return Toolkit(
        root=root,
        version=version,
        api="cuda",
        include_directories=[path for path in (include, include / "cccl") if path.is_dir()],
        libraries=[runtime],
        optional_libraries=[driver] if driver else [],
        run_path=[] if root == Path("/usr") else [runtime.parent],
        environment={"CUDA_PATH": root, "CUDA_HOME": root},
        program_path=[root / "bin"],
        device_compiler=root / "bin/nvcc" if (root / "bin/nvcc").is_file() else None,
    )


def find_toolkit(host: Host, earlier: Path | None = None) -> Search[Toolkit]:
    def inspect(root: Path) -> Toolkit | str:
        chosen = host.setting(NVIDIA.root_variable) or root == earlier
        if not chosen and "PPU_SDK" in root.resolve().parts:
            return "it is part of T-Head's PPU SDK"
        return _inspect(root)

    return first_usable(
        candidates_in_order(host, [NVIDIA.root_variable], earlier, _guesses(host)), inspect
    )


def find_cards(host: Host, _: Toolkit | None) -> list[str]:
    smi = host.which(
        "nvidia-smi", [host.path("/usr/local/nvidia/bin"), host.path("/usr/lib/wsl/lib")]
    )
    listing = host.run([smi, "--query-gpu=compute_cap", "--format=csv,noheader"]) if smi else ""
    return [
        f"sm_{major}{minor}"
        for major, minor in re.findall(r"^\s*(\d+)\.(\d)\s*$", listing, re.MULTILINE)
    ]


def find_card_facts(host: Host, _: Toolkit) -> list[tuple[str, Facts]]:
    listing = host.run([sys.executable, "-I", Path(__file__).with_name("cuda_driver.py")])
    return [(architecture, facts) for architecture, facts in json.loads(listing or "[]")]


def describe(host: Host, _: Toolkit | None) -> dict[str, str]:
    stated = re.search(r"\d+\.\d+(\.\d+)?", read_text(host.path("/proc/driver/nvidia/version")))
    return {"kernel driver": stated[0] if stated else "not loaded"}


def _compiler(toolkit: Toolkit, architectures: list[str]) -> Compiler | str:
    if toolkit.device_compiler is None:
        return toolkit.no_nvcc()
    return Compiler(toolkit.device_compiler, [name.removeprefix("sm_") for name in architectures])


COMPILERS = {"CUDA": _compiler}
