"""Lists AMD's GPUs and Hygon's DCUs, through rocminfo or through the Linux driver."""

import os
import re
from collections.abc import Iterator

from infini_build.files import read_text
from infini_build.model.card import Facts
from infini_build.platforms import Platform
from infini_build.platforms.common.hip import ARCHITECTURE
from infini_build.toolkits.host import Host
from infini_build.toolkits.search import Toolkit, numbers

# The label of each fact in rocminfo's output, and its unit. The first memory pool that rocminfo
# lists is the card's own memory.
_ROCMINFO_NUMBERS = {
    "processors": ("Compute Unit", 1),
    "memory": ("Size", 1024),
    "l2_cache": ("L2", 1024),
    "clock_rate": (r"Max Clock Freq\. \(MHz\)", 1000),
    "threads_per_processor": ("Max Work-item Per CU", 1),
}


def _facts(agent: str) -> Facts:
    facts: Facts = {}
    if name := re.search(r"Marketing Name:[ \t]*(\S.*)", agent):
        facts["name"] = name[1].strip()
    for fact, (label, unit) in _ROCMINFO_NUMBERS.items():
        if number := re.search(rf"^\s*{label}:\s*([1-9]\d*)", agent, re.MULTILINE):
            facts[fact] = int(number[1]) * unit
    return facts


def read_rocminfo(platform: Platform, text: str) -> Iterator[tuple[str, Facts]]:
    """Yield the architecture and the facts of each card.

    The device type is not checked, because a DCU's device type is HCU, not GPU.
    """
    for agent in re.split(r"^\s*Agent \d+\s*$", text, flags=re.MULTILINE):
        isa = re.search(rf"amdgcn-amd-amdhsa--({ARCHITECTURE})\b", agent)
        match = isa or re.search(rf"^\s*Name:\s*({ARCHITECTURE})\b", agent, re.MULTILINE)
        if architecture := match and platform.read_architecture(match[1]):
            yield architecture, _facts(agent)


def card_facts(platform: Platform, host: Host, toolkit: Toolkit) -> list[tuple[str, Facts]]:
    text = host.run([toolkit.root / "bin/rocminfo"], toolkit.triton_library_path)
    return list(read_rocminfo(platform, text))


def _from_kernel_driver(host: Host, pci_vendor: int) -> Iterator[str]:
    nodes = host.path("/sys/class/kfd/kfd/topology/nodes").glob("*/properties")
    for path in sorted(nodes, key=lambda path: numbers(path.parent.name)):
        facts = {
            name: int(value)
            for name, value in re.findall(r"^(\w+) (\d+)\s*$", read_text(path), re.MULTILINE)
        }
        version = facts.get("gfx_target_version", 0)
        if facts.get("vendor_id") == pci_vendor and facts.get("simd_count") and version:
            yield f"gfx{version // 10000}{version // 100 % 100:x}{version % 100:x}"


def cards(platform: Platform, pci_vendor: int, host: Host, toolkit: Toolkit | None) -> list[str]:
    """Do not use rocm_agent_enumerator or AMDGPU_TARGETS: in DTK, both list every architecture."""
    listed = [name for name, _ in card_facts(platform, host, toolkit)] if toolkit else []
    names = _from_kernel_driver(host, pci_vendor)
    return listed or [platform.target_aliases.get(name, name) for name in names]


def driver_access(host: Host) -> dict[str, str]:
    node = host.path("/dev/kfd")
    access = "usable" if os.access(node, os.R_OK | os.W_OK) else "not permitted: join its group"
    return {"/dev/kfd": access if node.exists() else "missing"}


def hip_version(header: str) -> str:
    """`header` is the text of hip_version.h."""
    return ".".join(re.findall(r"#define HIP_VERSION_(?:MAJOR|MINOR|PATCH) +(\d+)", header))
