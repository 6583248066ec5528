"""What AMD's GPUs and Hygon's DCUs share: HIP's API, and Triton's back end named "hip"."""

import re
from collections.abc import Collection, Mapping

from .api import Api, Half, hip_like_driver, hip_like_runtime
from .platform import CUDA_CARDS, Platform, TritonTarget

ARCHITECTURE = "gfx[0-9]{1,2}[0-9a-f]{2}"
HIP = Api(
    runtime=hip_like_runtime(
        "hip",
        "hip/hip_runtime_api.h",
        # HIP has no opt-in, because a block can always use all of the shared memory.
        kDevAttrMaxSharedMemoryPerBlockOptin="hipDeviceAttributeMaxSharedMemoryPerBlock",
        kDevAttrMultiProcessorCount="hipDeviceAttributeMultiprocessorCount",
        MallocHost="hipHostMalloc(pointer, bytes, 0)",
        FreeHost="hipHostFree(pointer)",
    ),
    driver=hip_like_driver("hip", "hip/hip_runtime_api.h"),
    halves=(
        Half("hip/hip_fp16.h", "__half", "__has_include(<hip/hip_fp16.h>)"),
        Half("hip/hip_bfloat16.h", "hip_bfloat16", "__has_include(<hip/hip_bfloat16.h>)"),
    ),
    definitions=("__HIP_PLATFORM_AMD__",),
)
# Only Hygon makes cards of these architectures. Both vendors make gfx906.
ONLY_DCUS = {"gfx916", "gfx926", "gfx928", "gfx92a", "gfx936", "gfx938", "gfx946", "gfx948"}


class HipPlatform(Platform):
    renumbering_variable = "ROCR_VISIBLE_DEVICES"
    card_variables = ("HIP_VISIBLE_DEVICES", renumbering_variable, CUDA_CARDS)
    cmake_language = "HIP"
    triton_backend = "hip"
    backend_header = "hip_backend.h"
    options = {
        "allow_flush_denorm": False,
        "instruction_sched_variant": "none",
        "kpack": 1,
        "matrix_instr_nonkdim": 0,
        "schedule_hint": "none",
        "waves_per_eu": 0,
    }
    driver_properties = {"max_threads_per_sm": "threads_per_processor", "arch": "architecture"}
    torch_is_rocm = True
    vllm_class = "vllm.platforms.rocm.RocmPlatform"

    def read_architecture(self, text: str) -> str | None:
        """Accept GFX936 and gfx936:sramecc+:xnack-."""
        match = re.fullmatch(rf"({ARCHITECTURE})(?::\w+[+-])*", text.lower())
        return self.target_aliases.get(match[1], match[1]) if match else None

    def card_facts(self, architecture: str) -> dict[str, int]:
        major, minor = int(architecture[3:-2]), int(architecture[-2], 16)
        return {"major": major, "minor": minor, "warp_size": 32 if major >= 10 else 64}

    def triton_targets(self, architecture: str, backends: Collection[str]) -> list[TritonTarget]:
        lanes = self.card_facts(architecture)["warp_size"]
        return [TritonTarget(self.triton_backend, architecture, lanes)]

    def warp_size(self, of_target: int, metadata: Mapping[str, int]) -> int:
        """The back end corrects the target's warp size."""
        return metadata.get("warp_size") or of_target
