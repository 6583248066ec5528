"""Hygon's DCUs. Triton's back end for them is named "hip", like its back end for AMD."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from .common import api
from .common.api import CUDA
from .common.hip import HIP, ONLY_DCUS, HipPlatform
from .common.platform import OR_ANOTHER_PYTHON, UnusableTriton

_DCUS = {"gfx906", *ONLY_DCUS}
_SHARED_MEMORY_IS_UNKNOWN = {"gfx92a", "gfx946", "gfx948"}

# infini_enable_device_language defines the macro. Without this check, the compiler's errors would
# not show the cause of the conflict.
_NOT_IN_HIP_SOURCES = """\
#if defined(INFINI_HIP_SOURCE)
#error "This header uses DTK's CUDA layer, whose headers clash with HIP's. \\
Configure with -DINFINI_HYGON_API=hip, or include this header only from C++ sources."
#endif"""
_LAYER = replace(
    CUDA,
    runtime=replace(CUDA.runtime, headers=(_NOT_IN_HIP_SOURCES, *CUDA.runtime.headers)),
    driver=api.Mapping(headers=(_NOT_IN_HIP_SOURCES, "cuda.h"), call_form="cu{}"),
)
_HIP = replace(
    HIP,
    infinirt_refusal=(
        "The installed InfiniRT uses DTK's CUDA compatibility layer, whose headers clash with "
        "HIP's.\n  Use a DTK that has that layer, and do not set INFINI_HYGON_API to hip."
    ),
)

_K100 = "gfx926"
_FOR_K100 = (
    "Hygon's Triton 3.6 and FlagTree 3.6 do not compile for the K100 (gfx926). Install an older "
    "build from Hygon, such as Hygon's Triton 3.0, or install FlagTree 0.4.0+hcu3.0."
)


def _advice_on_clang(toolkit_environment: Mapping[str, str]) -> str:
    """Hygon's Triton 3.5 and later run clang with special options.

    The clang in DTK's llvm or dcc directory does not have these options.
    """
    chosen = os.environ.get("TRITON_HIP_CLANG_PATH", "")
    in_dtk = toolkit_environment.get("TRITON_HIP_CLANG_PATH", "")
    needs = "Hygon's Triton 3.5 and later need the clang in DTK's aillvm (AICC)"
    if not chosen:
        root = os.environ.get("ROCM_PATH") or "DTK"
        return (
            f"{needs}, but {root} has no aillvm.\n"
            "  Install AICC there, or set TRITON_HIP_CLANG_PATH to AICC's clang. Hygon's Triton "
            "3.3 does not need aillvm."
        )
    if in_dtk and Path(chosen).resolve() == Path(in_dtk).resolve():
        return (
            f"Triton already uses aillvm's clang, {chosen}. Install the build of Hygon's Triton, "
            "or of FlagTree, that was made for this DTK.\n"
            f"  {OR_ANOTHER_PYTHON}"
        )
    fix = (
        f"Unset that variable, so that Triton uses {in_dtk}."
        if in_dtk
        else "Set that variable to the path of aillvm's clang."
    )
    return f"{needs}, but TRITON_HIP_CLANG_PATH is set to {chosen}.\n  {fix}"


class Hygon(HipPlatform):
    name = "hygon"
    number = 7
    vendor = "Hygon"
    toolkit_name = "DTK"
    card_name = "DCU"
    toolkit = "hygon"
    root_variable = "DTK_ROOT"
    secondary = False
    architectures_alias = "HYGON_ARCH"
    apis = {"cuda": _LAYER, "hip": _HIP}
    # From Hygon's own diagnostic tool.
    least_drivers = (
        ("23.10", "", "5.16.29"),
        ("24.04", "", "6.2.26"),
        ("25.04", "gfx936", "6.3.8"),
        ("26.04", "", "6.3.30"),
    )

    # Hygon's Triton has separate back ends for DCUs and for AMD's cards.
    example_architectures = ["gfx936", "gfx942"]
    # The Linux driver reports the Z100 as gfx916, but the Z100 runs gfx906 code.
    target_aliases = {"gfx916": "gfx906"}
    dot_needs_more_tools = True  # Some builds of Hygon's Triton need aillvm only for a tl.dot.
    vendor_options = {
        "async_copy_use_single_buffer": True,
        "buffer_cache_swizzle": False,
        "empty_arrive_after_mmac": False,
        "enable_mmacfuse": 0,
        "enable_v_mmac_cluster": 0,
        "mmac_layout_force": -1,
        "mmac_transposed": None,
        "mmac_warps_m": None,
        "num_ldmatrixes": 0,
        "optimize_epilogue": True,
        "reorder_instr": 1,
        "sched_latency": "none",
        "use_block_pingpong": None,
        "wasp_enabled": False,
        "wasp_num_load_warps": 4,
        "wasp_num_mma_warps": 4,
        "wdra_enabled": False,
        "wdra_num_load_regs": 0,
        "wdra_num_mma_regs_main": 0,
        "wdra_num_mma_regs_tail": 0,
    }
    # Code for Hygon uses options that only Hygon's Triton has. Upstream Triton treats a DCU as an
    # AMD card.
    listing_programs = ("hy-smi", "rocm-smi")

    def is_usual(self, architecture: str) -> bool:
        return architecture in _DCUS

    def card_facts(self, architecture: str) -> dict[str, int]:
        facts = super().card_facts(architecture)
        if architecture in _DCUS - _SHARED_MEMORY_IS_UNKNOWN:
            facts |= {"shared_memory": 65536, "shared_memory_per_processor": 65536}
        return facts

    def advice(self, triton: UnusableTriton) -> str:
        target, cause, is_upstream, toolkit_environment = triton
        unknown = "Unknown arch" in cause
        if target == _K100 and (unknown or is_upstream):
            fix = _FOR_K100
        elif is_upstream:
            fix = (
                "This is upstream Triton. The only DCU architecture that it compiles for is "
                "gfx906, and that needs Triton 3.9 or later.\n"
                "  For a DCU, install Hygon's build of Triton, or FlagTree with its hcu back end."
            )
        elif unknown:
            fix = (
                f"This build of Triton does not support {target}. Install a build of Hygon's "
                "Triton that supports it."
            )
        else:
            return _advice_on_clang(toolkit_environment)
        return f"{fix}\n  {OR_ANOTHER_PYTHON}"


PLATFORM = Hygon()
