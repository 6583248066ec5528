"""NVIDIA GPUs."""

import re
from collections.abc import Collection
from dataclasses import replace

from .common import api
from .common.platform import Platform, TritonTarget

_WARP_SIZE = 32
# For each compute capability: a processor's shared memory in KiB, and its number of threads.
_PROCESSORS = {
    70: (96, 2048),
    72: (96, 2048),
    75: (64, 1024),
    80: (164, 2048),
    86: (100, 1536),
    87: (164, 1536),
    89: (100, 1536),
    90: (228, 2048),
    100: (228, 2048),
    103: (228, 2048),
    120: (100, 1536),
    121: (100, 1536),
}
# The driver's library is loaded at its first use, so that a program also starts with no driver.
_LAZY_DRIVER = api.Mapping(
    ("cuda.h", "infini/rt/support/lazy_driver.h"), "INFINI_RT_LAZY_DRIVER(cu{})"
)


def _capability(architecture: str) -> int:
    return int(architecture.removeprefix("sm_"))


class Nvidia(Platform):
    name = "nvidia"
    number = 1
    vendor = "NVIDIA"
    toolkit_name = "CUDA toolkit"
    card_name = "NVIDIA GPU"
    toolkit = "cuda"
    root_variable = "CUDAToolkit_ROOT"
    secondary = False
    cmake_language = "CUDA"
    apis = {"cuda": replace(api.CUDA, driver=_LAZY_DRIVER, is_complete=True)}

    example_architectures = ["sm_90"]
    triton_backend = "cuda"
    vllm_class = "vllm.platforms.cuda.NonNvmlCudaPlatform"
    backend_header = "nvidia_backend.h"
    needs_vendors_triton = False
    options = {
        "cluster_dims": None,
        "enable_reflect_ftz": True,
        "launch_cooperative_grid": False,
        "launch_pdl": False,
        "maxnreg": None,
        "num_buffers_warp_spec": 0,
        "num_consumer_groups": 0,
        "ptx_options": None,
        "ptx_version": None,
        "reg_dec_producer": 0,
        "reg_inc_consumer": 0,
        "sanitize_overflow": True,
    }
    has_tensor_maps = True
    has_tf32 = True
    listing_programs = ("nvidia-smi",)

    def read_architecture(self, text: str) -> str | None:
        """Accept sm_90, sm_90a, 90, 9.0 and CMake's 90-real. Triton adds the "a" if it applies."""
        pattern = r"(?:sm_?|compute_)?([1-9]\d?)\.?(\d)[af]?(?:-real|-virtual|\+ptx)?"
        match = re.fullmatch(pattern, text.lower())
        return f"sm_{match[1]}{match[2]}" if match else None

    def is_too_old(self, architecture: str) -> bool:
        return _capability(architecture) < 70

    def card_facts(self, architecture: str) -> dict[str, int]:
        capability = _capability(architecture)
        facts = {"major": capability // 10, "minor": capability % 10, "warp_size": _WARP_SIZE}
        facts |= {"registers": 65536, "default_shared_memory": 49152}
        if capability in _PROCESSORS:
            kibibytes, facts["threads_per_processor"] = _PROCESSORS[capability]
            facts["shared_memory_per_processor"] = kibibytes * 1024
            # On sm_80 and later, the driver reserves 1 KiB of each block's shared memory.
            facts["shared_memory"] = (kibibytes - (capability >= 80)) * 1024
        return facts

    def triton_targets(self, architecture: str, backends: Collection[str]) -> list[TritonTarget]:
        return [TritonTarget(self.triton_backend, _capability(architecture), _WARP_SIZE)]

    def architecture_of(self, triton_arch: int | str) -> str:
        return f"sm_{triton_arch}"

    def can_overlap(self, architecture: str) -> bool:
        return _capability(architecture) >= 90


PLATFORM = Nvidia()
