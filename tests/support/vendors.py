"""Builds stand-ins for the other vendors' toolkits. See ../stand_in/README.md."""

import shutil
from typing import NamedTuple

from support.running import write_files
from support.stand_in import SOURCES, cuda_header_directories, library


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
_UNMAPPED = "MallocHost MallocAsync MemGetInfo DeviceGetAttribute EventCreate "
VENDORS = {
    "iluvatar": Vendor(
        "COREX_ROOT",
        "lib64",
        {
            "libcudart.so.10": ["api.cc", "STAND_IN_CUDART", "CAPABILITY=701"],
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
        "NEUWARE_HOME", "lib64", {"libcnrt.so": ["vendors/cambricon.cc"]}, {}, _UNMAPPED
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
        "HPCC_PATH", "lib", {"libhcruntime.so": ["api.cc", "STAND_IN_HPCC"]}, _MACA_HALVES
    ),
}


def build_vendor(name, root, dtk, *more_macros):
    """Build the stand-in for one vendor's toolkit in `root`.

    The toolkit's libraries need the libraries of the stand-in DTK's simulated device. They have no
    run path, so they cannot find those libraries by themselves.
    """
    vendor = VENDORS[name]
    own = SOURCES / "vendors" / name
    for headers in [own] if own.is_dir() else cuda_header_directories():
        shutil.copytree(headers, root / "include", dirs_exist_ok=True)
    for shared in SOURCES.glob("vendors/*.h"):
        shutil.copy(shared, root / "include")
    for header, types in vendor.halves.items():
        text = "".join(f"struct {t} {{ short bits[{1 + t.endswith('162')}]; }};\n" for t in types)
        write_files(root / "include", {header: f"#pragma once\n{text}"})

    directory = root / vendor.directory
    directory.mkdir()
    device = [dtk / "lib/libgalaxyhip.so.5", dtk / ".hyhal/hsa/lib/libhsa-runtime64.so.1"]
    needed = [shutil.copy(path, directory) for path in device]
    for file, (source, *macros) in vendor.libraries.items():
        flags = [f"-D{macro}" for macro in (*macros, *more_macros)]
        library(directory / file, [source], *flags, "-isystem", root / "include", *needed)
    return root
