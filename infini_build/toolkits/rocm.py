"""Finds AMD's ROCm and AMD's cards."""

import re
from collections.abc import Iterator
from pathlib import Path

from infini_build.files import read_text
from infini_build.model.card import Facts
from infini_build.platforms.amd import PLATFORM
from infini_build.toolkits import hip_compilers, hsa
from infini_build.toolkits.dtk import enclosing_dtk
from infini_build.toolkits.host import Host
from infini_build.toolkits.search import (
    USUAL_PLACE,
    Candidate,
    Search,
    Toolkit,
    candidates_in_order,
    find_library,
    first_usable,
    given_path,
    numbers,
)

COMPILERS = {"HIP": hip_compilers.hip_compiler}
_AMD_VENDOR = 0x1002
_HEADER = "include/hip/hip_runtime_api.h"


def _guesses(host: Host) -> Iterator[Candidate]:
    for name in ("ROCM_HOME", "HIP_PATH"):
        if hint := host.setting(name):
            yield Candidate(given_path(hint), name)
    if program := host.which("hipconfig"):
        yield Candidate(program.resolve().parents[1], "hipconfig on PATH")
    yield Candidate(host.path("/opt/rocm"), USUAL_PLACE)
    versioned = sorted(host.root.glob("opt/rocm-*"), key=lambda p: numbers(p.name), reverse=True)
    yield from (Candidate(path, USUAL_PLACE) for path in versioned)
    if (host.path("/usr") / _HEADER).is_file():  # From the packages of Debian or Fedora.
        yield Candidate(host.path("/usr"), USUAL_PLACE)


def _inspect(root: Path, host: Host) -> Toolkit | str:
    # DTK sets ROCM_PATH too, and has a library of the same name.
    if enclosing_dtk(root):
        return "it is Hygon's DTK, whose device is hygon"
    if not (root / _HEADER).is_file():
        return f"it has no {_HEADER}"
    library = find_library("amdhip64", [root / "lib", root / "lib64", *root.glob("lib/*-linux-*")])
    if library is None:
        return "it has no libamdhip64.so"
    hip = hsa.hip_version(read_text(root / "include/hip/hip_version.h"))
    stated = re.match(r"\d+(\.\d+)+", read_text(root / ".info/version"))
    # A run path must not put the system's directory before the user's directories.
    own = [] if root == host.path("/usr") else [library.parent]
    linker = root / "llvm/bin/ld.lld"  # Triton 3.1 to 3.4 need it.
    return Toolkit(
        root=root,
        version=stated[0] if stated else hip,
        api="hip",
        include_directories=[root / "include"],
        libraries=[library],
        run_path=own,
        strong_run_path=True,
        environment={"ROCM_PATH": root},
        program_path=[root / "bin"],
        package_path=[root],
        triton_environment={"TRITON_HIP_LLD_PATH": linker} if linker.exists() else {},
        target_library=library.name,
        api_version=hip,
    )


def find_toolkit(host: Host, earlier: Path | None = None) -> Search[Toolkit]:
    candidates = candidates_in_order(host, [PLATFORM.root_variable], earlier, _guesses(host))
    return first_usable(candidates, lambda root: _inspect(root, host))


def find_cards(host: Host, toolkit: Toolkit | None) -> list[str]:
    return hsa.cards(PLATFORM, _AMD_VENDOR, host, toolkit)


def find_card_facts(host: Host, toolkit: Toolkit) -> list[tuple[str, Facts]]:
    return hsa.card_facts(PLATFORM, host, toolkit)


def describe(host: Host, _: Toolkit | None) -> dict[str, str]:
    return hsa.driver_access(host)
