"""Implements find_package(DTK)."""

from infini_build.platforms.hygon import PLATFORM as HYGON
from infini_build.project.for_cmake.cmake_script import Results
from infini_build.toolkits import hygon
from infini_build.toolkits.dtk import Dtk, find_dtk
from infini_build.toolkits.host import Host
from infini_build.toolkits.request import read_architectures, read_cmake_architectures, read_switch
from infini_build.toolkits.search import given_path, numbers
from infini_build.toolkits.selection import not_found


def _wrong_version(dtk: Dtk, host: Host) -> str:
    """CMake makes the final version check. This check only lets the search try another DTK."""

    def wanted(suffix: str) -> tuple[int, ...]:
        return numbers(host.variables.get(f"DTK_FIND_VERSION{suffix}", ""))

    def padded(version: tuple[int, ...]) -> tuple[int, ...]:
        return (*version, 0, 0, 0, 0)[:4]

    have, least, most = numbers(dtk.version), wanted(""), wanted("_MAX")
    fits = padded(have) >= padded(least)
    if host.variables.get("DTK_FIND_VERSION_EXACT") in {"1", "TRUE"}:
        fits = padded(have)[: len(least)] == least
    elif host.variables.get("DTK_FIND_VERSION_RANGE_MAX") == "EXCLUDE":
        fits = fits and padded(have) < padded(most)
    elif most:
        fits = fits and padded(have) <= padded(most)
    return "" if fits else "it does not have the requested version"


def find(host: Host) -> Results:
    # If this CMake run already uses a DTK, every part must come from that DTK.
    if in_use := host.variables.get("_INFINI_BUILD_DTK_IN_USE"):
        host = Host(host.environment, {**host.variables, "DTK_ROOT": in_use})
    remembered = host.variables.get("_INFINI_BUILD_EARLIER_DTK")
    earlier = given_path(remembered) if remembered else None
    search = find_dtk(host, earlier, lambda dtk: _wrong_version(dtk, host))
    if search.found is None:
        search = find_dtk(host, earlier)
    dtk = search.found
    if dtk is None:
        return {"ROOT_DIR": "", "VERSION": "", "REASON": not_found(HYGON, search)}

    toolkit = hygon.toolkit_of(dtk)
    named = read_architectures(host, "INFINI_ARCHITECTURES", [HYGON.name]) | read_architectures(
        host, HYGON.architectures_alias, [HYGON.name]
    )
    architectures = [name for name, device in named.items() if device == HYGON.name]
    cards = [*read_cmake_architectures(host, HYGON), *hygon.find_cards(host, toolkit)]
    layer = dtk.cuda
    return {
        "ROOT_DIR": str(dtk.root),
        "VERSION": dtk.version,
        "REASON": "",
        "ARCHITECTURES": architectures or list(dict.fromkeys(cards)),
        "CUDA_ROOT": [layer.root] if layer else [],
        "CUDA_LIBRARY_DIR": [layer.runtime.parent] if layer else [],
        "LIBRARY_PATH": toolkit.run_path,
        "RUN_PATH": "STRONG" if read_switch(host, "INFINI_RPATH", default=True) else "NONE",
        "hip_LIBRARIES": [dtk.hip],
        "hip_INCLUDES": [dtk.hip_include_directory] if dtk.hip_include_directory else [],
        "cuda_driver_LIBRARIES": [layer.driver] if layer else [],
        "cuda_driver_INCLUDES": [layer.include_directory] if layer else [],
        "cudart_LIBRARIES": [layer.runtime] if layer else [],
        "cudart_INCLUDES": [layer.include_directory] if layer else [],
    }
