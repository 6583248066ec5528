"""How CMake must call the compilers of DTK and of ROCm, for .cu and .hip sources."""

import shlex
from pathlib import Path

from infini_build.toolkits.search import Compiler, Toolkit

# By default, DTK compiles for 256 threads per block, and a larger launch may crash.
_LARGE_BLOCKS = "--gpu-max-threads-per-block=1024"
_HIP_PACKAGE = "lib/cmake/hip-lang/hip-lang-config.cmake"
# DTK's hip-lang package needs these two packages, which are outside CMake's search path.
_PACKAGES = ("AMDDeviceLibs", "amd_comgr")
_PACKAGE_PREFIXES = ("", "dcc", "dcc/comgr")


def cuda_compiler(toolkit: Toolkit, architectures: list[str]) -> Compiler | str:
    if toolkit.api == "hip":
        return (
            ".cu sources need DTK's CUDA compatibility layer, and this build uses HIP.\n"
            "  Use a DTK that has that layer, and do not set INFINI_HYGON_API to hip. For .hip "
            "sources, call infini_enable_device_language(HIP)."
        )
    if toolkit.device_compiler is None:
        return toolkit.no_nvcc()
    # DTK's nvcc accepts only one architecture, and treats sm_75 as all architectures.
    target = architectures[0] if len(architectures) == 1 else "sm_75"
    flags = [f"-arch={target}", "-fPIC", "-Wno-return-type"]
    return Compiler(toolkit.device_compiler, ["OFF"], flags, _LARGE_BLOCKS)


def _package_hints(toolkit: Toolkit) -> dict[str, list[Path]]:
    """Return environment variables, because CMake's compiler checks do not see CMake variables."""
    root = toolkit.root
    hints = {
        f"{name}_DIR": [
            root / prefix / lib / "cmake" / name
            for prefix in _PACKAGE_PREFIXES
            for lib in ("lib64", "lib")
        ]
        for name in _PACKAGES
    }
    # The hip-lang package also looks for hsa/hsa.h, which comes with the driver.
    drivers = [toolkit.environment.get("HYHAL_PATH", root), root / ".hyhal", root / ".hyhal/hsa"]
    hints["CMAKE_INCLUDE_PATH"] = [path / "include" for path in dict.fromkeys(drivers)]
    return {name: [path for path in paths if path.is_dir()] for name, paths in hints.items()}


def hip_compiler(toolkit: Toolkit, architectures: list[str]) -> Compiler | str:
    root = toolkit.root
    # CMake rejects hipcc, which is a script that wraps this compiler.
    clangs = (root / name / "bin/clang++" for name in ("llvm", "dcc"))
    clang = next((path for path in clangs if path.is_file()), None)
    if clang is None or not (root / _HIP_PACKAGE).is_file():
        return (
            f"The toolkit in {root} has no {_HIP_PACKAGE if clang else 'llvm/bin/clang++'}, which "
            "HIP sources need.\n  Install the complete toolkit, or choose another toolkit."
        )
    # Without --rocm-path, linking would need DTK's environment variables to find its libraries.
    flags = [f"--rocm-path={root}", "-fPIC"]
    # CMake's compiler check links DTK's runtime, and a login node may not have the driver.
    flags += ["-Wl,--allow-shlib-undefined"]
    # CMake uses the same flags to compile and to link, so -Werror would reject unused flags.
    flags += ["-Wno-unused-command-line-argument"]
    # Our headers use this macro to explain their conflict with HIP's headers.
    flags += ["-DINFINI_HIP_SOURCE"] if toolkit.api == "cuda" else []
    flags = list(map(shlex.quote, flags))
    return Compiler(clang, architectures, flags, _LARGE_BLOCKS, _package_hints(toolkit))
