"""Turns a DTK into build settings, and detects the DCUs of this machine."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from infini_build.errors import BuildError
from infini_build.files import read_text
from infini_build.model.card import Facts
from infini_build.platforms.hygon import ARCHITECTURE, PLATFORM
from infini_build.toolkits import dtk_compilers
from infini_build.toolkits.dtk import Dtk, find_dtk
from infini_build.toolkits.host import Host
from infini_build.toolkits.search import Search, Toolkit, numbers

COMPILERS = {"CUDA": dtk_compilers.cuda_compiler, "HIP": dtk_compilers.hip_compiler}
_HYGON_VENDOR = 0x1D94
_ACCELERATOR_CLASSES = ("0x0b40", "0x03", "0x12")
# The label of each fact in rocminfo's output, and its unit. The first memory pool that rocminfo
# lists is the card's own memory.
_ROCMINFO_NUMBERS = {
    "processors": ("Compute Unit", 1),
    "memory": ("Size", 1024),
    "l2_cache": ("L2", 1024),
    "clock_rate": (r"Max Clock Freq\. \(MHz\)", 1000),
    "threads_per_processor": ("Max Work-item Per CU", 1),
}


def _existing(paths: dict[str, Path | None]) -> dict[str, Path]:
    return {name: path for name, path in paths.items() if path and path.exists()}


def _triton_environment(dtk: Dtk) -> dict[str, Path]:
    # By default, Triton finds aillvm only if ROCM_PATH ends in "dtk". Otherwise Triton runs a clang
    # that does not support its options.
    clangs = [
        path
        for path in dtk.root.glob("aillvm/bin/clang*")
        if re.fullmatch(r"clang(-\d+)?", path.name)
    ]
    return _existing(
        {
            "ROCM_PATH": dtk.root,
            "HIP_PATH": dtk.root / "hip",
            "TRITON_HIP_CLANG_PATH": max(clangs, key=lambda path: numbers(path.name), default=None),
            "TRITON_HIP_LLD_PATH": dtk.root / "llvm/bin/ld.lld",
        }
    )


def _known_architectures(dtk: Dtk) -> list[str]:
    """DTK has a device library for each target that it can build."""
    names = (
        path.stem.removeprefix("oclc_isa_version_")
        for path in dtk.root.glob("amdgcn/bitcode/oclc_isa_version_*.bc")
    )
    return sorted(f"gfx{name}" for name in names)


def _hip_version(dtk: Dtk) -> str:
    header = read_text((dtk.hip_include_directory or dtk.root / "include") / "hip/hip_version.h")
    return ".".join(re.findall(r"#define HIP_VERSION_(?:MAJOR|MINOR|PATCH) +(\d+)", header))


def _over_hip(dtk: Dtk) -> Toolkit:
    hyhal = next((root for root in dtk.driver_roots if root.is_dir()), None)
    triton = _triton_environment(dtk)
    programs = [
        dtk.root / "bin",
        dtk.root / "llvm/bin",
        dtk.root / "hip/bin",
        dtk.root / "hipprofiler/bin",
        *([hyhal / "bin"] if hyhal else []),
    ]
    return Toolkit(
        root=dtk.root,
        version=dtk.version,
        api="hip",
        include_directories=[dtk.hip_include_directory] if dtk.hip_include_directory else [],
        libraries=[dtk.hip],
        run_path=dtk.library_path,
        strong_run_path=True,
        environment=_existing({"DTK_ROOT": dtk.root, "DTKROOT": dtk.root, "HYHAL_PATH": hyhal})
        | triton,
        program_path=[path for path in programs if path.is_dir()],
        package_path=[dtk.root],
        known_architectures=_known_architectures(dtk),
        triton_environment=triton,
        triton_library_path=dtk.library_path,
        target_library=dtk.hip.name,
        api_version=_hip_version(dtk),
    )


def toolkit_of(dtk: Dtk, api: str = "") -> Toolkit:
    """Prefer the CUDA compatibility layer if the DTK has it, because it is known to work."""
    hip = _over_hip(dtk)
    layer = dtk.cuda
    if layer is None or api == "hip":
        return hip
    nvcc = layer.root / "bin/nvcc"
    return replace(
        hip,
        api="cuda",
        include_directories=[layer.include_directory],
        libraries=[layer.runtime, layer.driver, dtk.hip],
        run_path=list(dict.fromkeys([layer.driver.parent, layer.runtime.parent, *hip.run_path])),
        environment=hip.environment | {"CUDA_PATH": layer.root, "CUDA_HOME": layer.root},
        program_path=[nvcc.parent, *hip.program_path],
        device_compiler=nvcc if nvcc.is_file() else None,
    )


def _unusable(dtk: Dtk, api: str) -> str:
    layer = "CUDA compatibility layer (cuda/cuda, with cuda.h, libcuda and libcudart)"
    headers = "HIP headers (include/hip/hip_runtime_api.h)"
    if api == "cuda":
        return "" if dtk.cuda else f"INFINI_HYGON_API is cuda, and it has no {layer}"
    if dtk.hip_include_directory or (dtk.cuda and not api):
        return ""
    return f"it has no {headers}" + ("" if api else f" and no {layer}")


def find_toolkit(host: Host, earlier: Path | None = None) -> Search[Toolkit]:
    api = host.setting("INFINI_HYGON_API").strip().lower()
    if api not in {"", "cuda", "hip"}:
        raise BuildError(
            f"INFINI_HYGON_API is '{api}'.\n  Set it to cuda or hip, or leave it empty."
        )
    search = find_dtk(host, earlier, lambda dtk: _unusable(dtk, api))
    toolkit = toolkit_of(search.found, api) if search.found else None
    return Search(toolkit, search.origin, search.rejected)


def count_pci_cards(host: Host) -> int:
    """Check the PCI class too: Hygon's CPUs have the same vendor id.

    A DCU's class is not a GPU's.
    """
    classes = (read_text(device / "class") for device in host.pci_devices(_HYGON_VENDOR))
    return sum(text.lower().startswith(_ACCELERATOR_CLASSES) for text in classes)


def describe(host: Host, toolkit: Toolkit | None) -> dict[str, str]:
    versions = (
        read_text(host.path(f"/sys/module/{name}/version")).strip() for name in ("hycu", "hydcu")
    )
    node = host.path("/dev/kfd")
    access = "usable" if os.access(node, os.R_OK | os.W_OK) else "not permitted: join its group"
    facts = {
        "kernel driver": next(filter(None, versions), "not loaded"),
        "cards on PCI": str(count_pci_cards(host)),
        "/dev/kfd": access if node.exists() else "missing",
    }
    if toolkit:
        facts["hyhal"] = str(toolkit.environment.get("HYHAL_PATH", "missing"))
        facts["aillvm clang"] = str(toolkit.environment.get("TRITON_HIP_CLANG_PATH", "missing"))
    return facts


def _agents(text: str) -> Iterator[tuple[str, str]]:
    """Yield the architecture and the text of each agent that has an architecture.

    The device type is not checked, because a DCU's device type is HCU, not GPU.
    """
    for agent in re.split(r"^\s*Agent \d+\s*$", text, flags=re.MULTILINE):
        isa = re.search(rf"amdgcn-amd-amdhsa--({ARCHITECTURE})\b", agent)
        if match := isa or re.search(rf"^\s*Name:\s*({ARCHITECTURE})\b", agent, re.MULTILINE):
            yield PLATFORM.target_aliases.get(match[1], match[1]), agent


def read_rocminfo(text: str) -> list[str]:
    return [target for target, _ in _agents(text)]


def _facts(agent: str) -> Facts:
    facts: Facts = {}
    if name := re.search(r"Marketing Name:[ \t]*(\S.*)", agent):
        facts["name"] = name[1].strip()
    for fact, (label, unit) in _ROCMINFO_NUMBERS.items():
        if number := re.search(rf"^\s*{label}:\s*([1-9]\d*)", agent, re.MULTILINE):
            facts[fact] = int(number[1]) * unit
    return facts


def _rocminfo(host: Host, toolkit: Toolkit) -> str:
    return host.run([toolkit.root / "bin/rocminfo"], toolkit.triton_library_path)


def find_card_facts(host: Host, toolkit: Toolkit) -> list[tuple[str, Facts]]:
    return [(target, _facts(agent)) for target, agent in _agents(_rocminfo(host, toolkit))]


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
            targets.append(PLATFORM.target_aliases.get(target, target))
    return targets


def find_cards(host: Host, toolkit: Toolkit | None) -> list[str]:
    """Do not use rocm_agent_enumerator or AMDGPU_TARGETS: both list every architecture of DTK."""
    listing = _rocminfo(host, toolkit) if toolkit else ""
    return read_rocminfo(listing) or _read_kernel_driver(host)
