"""Finds Hygon's DTK, and reads its layout. Every part comes from one root."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from infini_build.files import read_text
from infini_build.platforms.hygon import PLATFORM as HYGON
from infini_build.toolkits.host import Host
from infini_build.toolkits.search import (
    USUAL_PLACE,
    Candidate,
    Search,
    candidates_in_order,
    find_library,
    first_usable,
    given_path,
    numbers,
)

HINTS = ("DTKROOT", "DTK_PATH", "DTK_HOME", "ROCM_PATH", "HIP_PATH")
# These variables have many uses, so an entry counts only if it is a path inside a DTK.
_LOOSE_HINTS = ("CUDA_PATH", "CUDA_HOME", "PATH", "CMAKE_PREFIX_PATH", "LD_LIBRARY_PATH")
_VERSIONED = (
    "opt/dtk-*",
    "opt/dtk/dtk-*",
    "usr/local/dtk",
    "usr/local/dtk-*",
    "public/software/compiler/dtk-*",
    "public/software/compiler/dtk/*",
    "public/software/compiler/rocm/dtk-*",
    "public/software/dtk/*",
)
# `modulefile` is not listed, because it has an outdated version in some releases.
_VERSION_FILES = ("rocm_version", "version-dev", "version-libs", "version-utils", "version")
_VERSION = r"(?<![\d.])\d\d\.\d\d(?:\.\d+)*"
_HIP_DIRECTORIES = ("lib", "lib64", "hip/lib")
_MORE_DIRECTORIES = (
    "dcc/gcvm/lib", "llvm/lib", "dcc/lib", "dcc/comgr/lib64", "dcc/comgr/lib", "hsa/lib",
    "dushmem/lib", "opencl/lib",
)  # fmt: skip
_DRIVER_DIRECTORIES = ("lib", "lib64", "hsa/lib", "rocm_smi/lib", "hydm/lib")


@dataclass(frozen=True)
class CudaLayer:
    """DTK's CUDA compatibility layer, GPUFusion. Its libraries have NVIDIA's names and call HIP."""

    root: Path
    include_directory: Path
    driver: Path
    runtime: Path


@dataclass(frozen=True)
class Dtk:
    root: Path
    version: str  # Empty if the version is unknown. The zero in 26.04 is kept.
    hip: Path
    hip_include_directory: Path | None
    cuda: CudaLayer | None
    # hyhal, which is the user-space part of the driver. It comes from the host, not from DTK.
    driver_roots: list[Path]
    library_path: list[Path]  # Excludes the directories of the CUDA compatibility layer.


def _hip_library(root: Path) -> Path | None:
    directories = [root / name for name in _HIP_DIRECTORIES]
    # AMD's ROCm also has libamdhip64, so that library alone does not identify a DTK.
    marked = (root / ".dtk_version").is_file() or "dtk" in root.resolve().name.lower()
    return find_library("galaxyhip", directories) or (
        find_library("amdhip64", directories) if marked else None
    )


def enclosing_dtk(path: Path) -> Path | None:
    """Return the root of the DTK that contains the path. The path may be the root itself."""
    try:
        roots = [place for place in (path, *path.parents) if _hip_library(place)]
    except OSError:
        return None
    # DTK's hip/ directory also has the library, so the nearest match may not be the root.
    return next((root for root in roots if root.name != "hip" or root.parent not in roots), None)


def read_version(root: Path) -> str:
    stated = [
        re.search(
            rf"^\s*DTK-({_VERSION})", read_text(root / ".dtk_version"), re.MULTILINE | re.IGNORECASE
        ),
        *(re.search(f"({_VERSION})", read_text(root / ".info" / name)) for name in _VERSION_FILES),
    ]
    version = next((match[1] for match in stated if match), "")
    # The files say 25.04 where the directory says 25.04.2.
    named = re.search(_VERSION, root.resolve().name) or re.search(_VERSION, root.name)
    return named[0] if named and named[0].startswith(version) else version


def _cuda_layer(root: Path) -> CudaLayer | None:
    numbered = sorted(root.glob("cuda/cuda-*"), key=lambda path: numbers(path.name), reverse=True)
    for layer in (root / "cuda/cuda", *numbered, root / "cuda"):
        bases = [layer, *sorted(layer.glob("targets/*-linux"))]
        include = next(
            (base / "include" for base in bases if (base / "include/cuda.h").is_file()), None
        )
        directories = [base / name for base in bases for name in ("lib64", "lib")]
        driver, runtime = find_library("cuda", directories), find_library("cudart", directories)
        if include and driver and runtime:
            return CudaLayer(layer, include, driver, runtime)
    return None


def _inspect(root: Path, host: Host) -> Dtk | str:
    hip = _hip_library(root)
    enclosing = enclosing_dtk(root)
    if enclosing not in {None, root}:
        return f"it lies inside the DTK in {enclosing}, and is not its root"
    if hip is None:
        return "it has no lib/libgalaxyhip.so, which is DTK's HIP runtime"
    given = host.environment.get("HYHAL_PATH")
    # Keep these paths even if they do not exist. Compute nodes may have them when the login node
    # does not.
    mounted = [
        *([given_path(given)] if given else []),
        host.path("/opt/hyhal"),
        host.path("/usr/local/hyhal"),
    ]
    driver_roots = list(dict.fromkeys([*mounted, root / ".hyhal"]))
    own = [root / name for name in (*_HIP_DIRECTORIES, *_MORE_DIRECTORIES)]
    drivers = [base / name for base in driver_roots for name in _DRIVER_DIRECTORIES]
    expected = {base / "lib" for base in mounted}
    includes = (root / "include", root / "hip/include")
    return Dtk(
        root=root,
        version=read_version(root),
        hip=hip,
        hip_include_directory=next(
            (path for path in includes if (path / "hip/hip_runtime_api.h").is_file()), None
        ),
        cuda=_cuda_layer(root),
        driver_roots=driver_roots,
        library_path=[path for path in (*own, *drivers) if path in expected or path.is_dir()],
    )


def _guesses(host: Host) -> Iterator[Candidate]:
    for name in HINTS:
        if hint := host.setting(name):
            path = given_path(hint)
            root = enclosing_dtk(path)
            # HIP_PATH normally points inside the DTK, so do not report that path as rejected.
            if name != "HIP_PATH" or root is None:
                yield Candidate(path, name)
            if root:
                yield Candidate(root, name)
    for name in _LOOSE_HINTS:
        roots = (enclosing_dtk(path) for path in host.directories(name) if path.is_absolute())
        yield from (Candidate(root, name) for root in roots if root)
    yield Candidate(host.path("/opt/dtk"), USUAL_PLACE)
    versioned = [
        path for pattern in _VERSIONED for path in sorted(host.root.glob(pattern)) if path.is_dir()
    ]
    for path in sorted(versioned, key=lambda path: numbers(read_version(path)), reverse=True):
        yield Candidate(path, USUAL_PLACE)


def find_dtk(
    host: Host, earlier: Path | None = None, objection: Callable[[Dtk], str] = lambda _: ""
) -> Search[Dtk]:
    """Return the first DTK that `objection` accepts, and why earlier candidates were rejected."""

    def inspect(root: Path) -> Dtk | str:
        found = _inspect(root, host)
        return found if isinstance(found, str) else objection(found) or found

    return first_usable(
        candidates_in_order(host, [HYGON.root_variable], earlier, _guesses(host)), inspect
    )
