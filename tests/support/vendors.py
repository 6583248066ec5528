"""Builds stand-ins for the other vendors' toolkits. See ../stand_in/README.md."""

import shutil
import sys
import zipfile
from typing import NamedTuple

from support.running import run, write_files, write_script
from support.stand_in import HIP_HEADERS, SOURCES, cuda_header_directories, library


class Vendor(NamedTuple):
    variable: str
    directory: str  # The directory of the vendor's libraries.
    libraries: dict[str, list[str]]  # For each library, its source file and then its macros.
    halves: dict[str, list[str]]  # For each header, the 16-bit float types that it defines.
    last_line: str = "warp=64 "  # Of the Runtime test: the unsupported calls, and the warp size.


_MACA_HALVES = {
    "common/maca_fp16.h": ["__half"],
    "common/maca_bfloat16.h": ["__maca_bfloat16", "__maca_bfloat162"],
}
_UNMAPPED = "MallocAsync DeviceGetAttribute "
_DEVICE = ("lib/libgalaxyhip.so.5", ".hyhal/hsa/lib/libhsa-runtime64.so.1")
VENDORS = {
    "amd": Vendor("ROCM_PATH", "lib", {"libamdhip64.so": ["api.cc", "STAND_IN_HIP"]}, {}),
    "iluvatar": Vendor(
        "COREX_ROOT",
        "lib64",
        {
            "libcudart.so.10": ["api.cc", "STAND_IN_CUDART", "CAPABILITY=701", "MOST_THREADS=4096"],
            "libcuda.so.1": ["api.cc", "STAND_IN_CUDA"],
        },
        {},
    ),
    "metax": Vendor(
        "MACA_PATH",
        "lib",
        {"libmcruntime.so": ["api.cc", "STAND_IN_MACA", "CAPABILITY=1002"]},
        _MACA_HALVES,
    ),
    "moore": Vendor(
        "MUSA_ROOT",
        "lib",
        {
            "libmusart.so": ["api.cc", "STAND_IN_MUSART", "CAPABILITY=301", "WARP=32"],
            "libmusa.so.1": ["api.cc", "STAND_IN_MUSA"],
        },
        {"musa_fp16.h": ["half"], "musa_bf16.h": ["__mt_bfloat16", "__mt_bfloat162"]},
        "MallocAsync warp=32 ",
    ),
    "cambricon": Vendor(
        "NEUWARE_HOME",
        "lib64",
        {"libcnrt.so": ["vendors/cambricon.cc"], "libcndrv.so": ["vendors/cambricon_driver.cc"]},
        {},
        _UNMAPPED,
    ),
    "ascend": Vendor(
        "ASCEND_HOME", "lib64", {"libascendcl.so": ["vendors/ascend.cc"]}, {}, _UNMAPPED
    ),
    "thead": Vendor(
        "THEAD_CUDA_ROOT",
        "lib64",
        {"libcudart.so.12": ["api.cc", "STAND_IN_CUDART", "WARP=32", "EXCESS_FREE_BYTES=4096"]},
        {},
        "warp=32 ",
    ),
    "mars": Vendor(
        "HPCC_PATH",
        "lib",
        {"libhcruntime.so": ["api.cc", "STAND_IN_HPCC"]},
        {
            "common/hpcc_fp16.h": ["__half"],
            "common/hpcc_bfloat16.h": ["__hpcc_bfloat16", "__hpcc_bfloat162"],
        },
    ),
}


def _fetch_cann_headers(directory):
    """CANN's real headers are in this wheel. Their licence does not let us keep a copy."""
    pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
    run(*pip, "--python-version=3.11", "-d", directory, "torch-npu==2.14.0")
    (wheel,) = directory.glob("*.whl")
    inside = "torch_npu/include/third_party/acl/inc/"
    with zipfile.ZipFile(wheel) as archive:
        names = [name for name in archive.namelist() if name.startswith(inside)]
        files = {name.removeprefix(inside): archive.read(name) for name in names if name[-1] != "/"}
    wheel.unlink()
    write_files(directory, files)


def _build_rocm(root, dtk):
    """The simulated device stays in the stand-in DTK, so that this is not taken for a DTK."""
    shutil.copytree(HIP_HEADERS / "hip", root / "include/hip")
    shutil.copytree(dtk / "bin", root / "bin")
    flags = ["-DSTAND_IN_HIP", "-D__HIP_PLATFORM_AMD__", "-isystem", root / "include"]
    device = root / "device"
    device.mkdir()
    flags += [shutil.copy(dtk / path, device) for path in _DEVICE]
    flags.append(f"-Wl,-Bsymbolic,--disable-new-dtags,-rpath,{device}")
    library(root / "lib/libamdhip64.so", ["api.cc", "vendors/amd.cc"], *flags)
    return root


def build_vendor(name, root, dtk, *more_macros):
    """Build the stand-in for one vendor's toolkit in `root`.

    The toolkit's libraries need the libraries of the stand-in DTK's simulated device. They have no
    run path, so they cannot find those libraries by themselves.
    """
    vendor = VENDORS[name]
    own = SOURCES / "vendors" / name
    if name == "amd":
        return _build_rocm(root, dtk)
    if name == "ascend":
        _fetch_cann_headers(root / "include")
        write_script(root / "bin/hivmc", f'exec {sys.executable} -S {SOURCES}/hivmc.py "$@"')
    else:
        for headers in [own] if own.is_dir() else cuda_header_directories():
            shutil.copytree(headers, root / "include", dirs_exist_ok=True)
    for shared in SOURCES.glob("vendors/*.h"):
        shutil.copy(shared, root / "include")
    for header, types in vendor.halves.items():
        text = "".join(f"struct {t} {{ short bits[{1 + t.endswith('162')}]; }};\n" for t in types)
        write_files(root / "include", {header: f"#pragma once\n{text}"})

    directory = root / vendor.directory
    directory.mkdir()
    needed = [shutil.copy(dtk / path, directory) for path in _DEVICE]
    for file, (source, *macros) in vendor.libraries.items():
        flags = [f"-D{macro}" for macro in (*macros, *more_macros)]
        library(directory / file, [source], *flags, "-isystem", root / "include", *needed)
    return root
