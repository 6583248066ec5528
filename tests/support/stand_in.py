"""Builds the stand-in DTK, and reads what it recorded. See ../stand_in/README.md."""

import json
import shutil
import sysconfig
from pathlib import Path

from support.running import TESTS, run, write_files

_SOURCES = TESTS / "stand_in"
_SITE = Path(sysconfig.get_path("purelib"))

ROCMINFO = """\
#!/bin/sh
echo 'hygon module is loaded'
printf '*******\\nAgent 1\\n*******\\n  Name: Hygon C86 7285\\n  Device Type: CPU\\n'
number=1
for card in $(cat "${0%/*}/cards" 2>/dev/null); do
  number=$((number + 1))
  printf '*******\\nAgent %s\\n*******\\n  Name: %s\\n  Device Type: HCU\\n' $number $card
  printf '      Name: amdgcn-amd-amdhsa--%s:sramecc+:xnack-\\n' $card
done
"""


def cuda_header_directories():
    """The real headers: from NVIDIA's wheels, or else from an installed toolkit."""
    wheels = [
        _SITE / "nvidia" / name / "include" for name in ("cuda_runtime", "cuda_nvcc", "cuda_cccl")
    ]
    return wheels if all(path.is_dir() for path in wheels) else [Path("/usr/local/cuda/include")]


def build_stand_in(prefix):
    """Lay out DTK 26.04 under `prefix`/opt. Give its root, which is a link."""
    root = prefix / "opt/dtk-26.04"
    layer = root / "cuda/cuda-12"
    driver = root / ".hyhal/hsa/lib"
    write_files(root, {".dtk_version": "DTK-26.04-rc4\n", "bin/rocminfo": ROCMINFO})
    (root / "bin/rocminfo").chmod(0o755)
    for headers in cuda_header_directories():
        shutil.copytree(headers, layer / "include", dirs_exist_ok=True)
    shutil.copytree(_SITE / "triton/backends/amd/include/hip", root / "include/hip")

    def library(path, sources, *flags):
        path.parent.mkdir(parents=True, exist_ok=True)
        common = ["-std=c++17", "-shared", "-fPIC", "-Wall", "-Wextra", "-Werror"]
        # No run path, as in DTK: finding what it needs is the program's job.
        run(
            "c++",
            *common,
            f"-Wl,-soname,{path.name}",
            *(_SOURCES / s for s in sources),
            *flags,
            "-o",
            path,
        )
        return path

    hsa = library(driver / "libhsa-runtime64.so.1", ["hsa.cc"])
    hip = library(
        root / "lib/libgalaxyhip.so.5",
        ["device.cc", "code_object.cc", "api.cc"],
        *("-DSTAND_IN_HIP", "-D__HIP_PLATFORM_AMD__", "-isystem", root / "include", hsa),
    )
    for name, macro in (("libcuda.so.1", "CUDA"), ("libcudart.so.12", "CUDART")):
        library(
            layer / "lib64" / name,
            ["api.cc"],
            f"-DSTAND_IN_{macro}",
            "-isystem",
            layer / "include",
            hip,
            hsa,
        )
    (root / "lib/libamdhip64.so.5").symlink_to(hip.name)
    (root / "cuda/cuda").symlink_to(layer.name)
    (prefix / "opt/dtk").symlink_to(root.name)
    return prefix / "opt/dtk"


def recorded(directory, event):
    log = directory / "stand-in.log"
    lines = log.read_text().splitlines() if log.exists() else []
    return [entry for entry in map(json.loads, lines) if entry["event"] == event]
