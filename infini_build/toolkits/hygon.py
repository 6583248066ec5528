"""What a DTK means for a build, and which DCUs are present."""

import re
from pathlib import Path

from infini_build.errors import BuildError
from infini_build.files import read_text
from infini_build.toolkits.dtk import Dtk, find_dtk
from infini_build.toolkits.host import Host
from infini_build.toolkits.model import Search, Toolkit, numbers

_HYGON_VENDOR = 0x1D94
# The kernel driver calls the Z100 gfx916, but its code is gfx906.
_ALIASES = {"gfx916": "gfx906"}
_TARGET = "gfx[0-9a-f]{3,4}"


def _triton_environment(dtk: Dtk) -> dict[str, Path]:
    environment = {"ROCM_PATH": dtk.root}
    if (linker := dtk.root / "llvm/bin/ld.lld").is_file():
        environment["TRITON_HIP_LLD_PATH"] = linker
    return environment


def _toolkit(dtk: Dtk) -> Toolkit:
    if dtk.cuda is None:
        raise BuildError(
            f"The DTK in {dtk.root} has no CUDA compatibility layer (cuda/cuda, with cuda.h, "
            "libcuda and libcudart).\n  Install that layer, or set DTK_ROOT to a DTK that has it."
        )
    layer = [dtk.cuda.driver.parent, dtk.cuda.runtime.parent]
    return Toolkit(
        root=dtk.root,
        version=dtk.version,
        api="cuda",
        include_directories=[dtk.cuda.include_directory],
        libraries=[dtk.cuda.runtime, dtk.cuda.driver, dtk.hip],
        run_path=list(dict.fromkeys([*layer, *dtk.library_path])),
        strong_run_path=True,
        triton_environment=_triton_environment(dtk),
        triton_library_path=dtk.library_path,
        target_library=dtk.hip.name,
    )


def find_toolkit(host: Host, earlier: Path | None = None) -> Search[Toolkit]:
    search = find_dtk(host, earlier)
    return Search(_toolkit(search.found) if search.found else None, search.origin, search.rejected)


def read_rocminfo(text: str) -> list[str]:
    """One target for each agent that has one. A DCU's device type is HCU, not GPU."""
    targets = []
    for agent in re.split(r"^\s*Agent \d+\s*$", text, flags=re.MULTILINE):
        isa = re.search(rf"amdgcn-amd-amdhsa--({_TARGET})\b", agent)
        if match := isa or re.search(rf"^\s*Name:\s*({_TARGET})\b", agent, re.MULTILINE):
            targets.append(_ALIASES.get(match[1], match[1]))
    return targets


def _read_kernel_driver(host: Host) -> list[str]:
    targets = []
    nodes = host.path("/sys/class/kfd/kfd/topology/nodes").glob("*/properties")
    for path in sorted(nodes, key=lambda path: numbers(path.parent.name)):
        facts = {
            name: int(value)
            for name, value in re.findall(r"^(\w+) (\d+)\s*$", read_text(path), re.MULTILINE)
        }
        version = facts.get("gfx_target_version", 0)
        if facts.get("vendor_id") == _HYGON_VENDOR and facts.get("simd_count") and version:
            target = f"gfx{version // 10000}{version // 100 % 100:x}{version % 100:x}"
            targets.append(_ALIASES.get(target, target))
    return targets


def find_cards(host: Host, toolkit: Toolkit | None) -> list[str]:
    """Never rocm_agent_enumerator or AMDGPU_TARGETS: both list every target that DTK knows."""
    listing = (
        host.run([toolkit.root / "bin/rocminfo"], toolkit.triton_library_path) if toolkit else ""
    )
    return read_rocminfo(listing) or _read_kernel_driver(host)


def read_architecture(text: str) -> str | None:
    """Accept GFX936 and gfx936:sramecc+:xnack-."""
    match = re.fullmatch(rf"({_TARGET})(?::\w+[+-])*", text.lower())
    return _ALIASES.get(match[1], match[1]) if match else None
