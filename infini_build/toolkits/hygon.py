"""Turns a DTK into build settings, and detects the DCUs of this machine."""

import re
from dataclasses import replace
from pathlib import Path

from infini_build.errors import BuildError
from infini_build.files import read_text
from infini_build.model.card import Facts
from infini_build.platforms.hygon import PLATFORM
from infini_build.toolkits import hip_compilers, hsa
from infini_build.toolkits.dtk import Dtk, find_dtk
from infini_build.toolkits.host import Host
from infini_build.toolkits.search import Search, Toolkit, numbers

COMPILERS = {"CUDA": hip_compilers.cuda_compiler, "HIP": hip_compilers.hip_compiler}
_HYGON_VENDOR = 0x1D94
_ACCELERATOR_CLASSES = ("0x0b40", "0x03", "0x12")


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
    return hsa.hip_version(header)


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
    facts = {
        "kernel driver": next(filter(None, versions), "not loaded"),
        "cards on PCI": str(count_pci_cards(host)),
        **hsa.driver_access(host),
    }
    if toolkit:
        facts["hyhal"] = str(toolkit.environment.get("HYHAL_PATH", "missing"))
        facts["aillvm clang"] = str(toolkit.environment.get("TRITON_HIP_CLANG_PATH", "missing"))
    return facts


def find_card_facts(host: Host, toolkit: Toolkit) -> list[tuple[str, Facts]]:
    return hsa.card_facts(PLATFORM, host, toolkit)


def find_cards(host: Host, toolkit: Toolkit | None) -> list[str]:
    return hsa.cards(PLATFORM, _HYGON_VENDOR, host, toolkit)
