"""AMD's GPUs, with ROCm."""

from dataclasses import replace

from .common.hip import HIP, ONLY_DCUS, HipPlatform
from .common.platform import OR_ANOTHER_PYTHON, UnusableTriton

_NO_NUMBER = "InfiniRT has no device for AMD.\n  Build without find_package(InfiniRT)."
# The shared memory of a block in KiB, where it is not 64.
_SHARED_MEMORY = {"gfx950": 160, "gfx1250": 320}


class Amd(HipPlatform):
    name = "amd"
    number = 10  # InfiniRT has no such device, so this follows its last number.
    vendor = "AMD"
    toolkit_name = "ROCm"
    card_name = "AMD GPU"
    toolkit = "rocm"
    root_variable = "ROCM_PATH"
    apis = {"hip": replace(HIP, infinirt_refusal=_NO_NUMBER)}

    example_architectures = ["gfx942"]
    needs_vendors_triton = False
    listing_programs = ("rocm-smi",)

    def read_architecture(self, text: str) -> str | None:
        name = super().read_architecture(text)
        return None if name in ONLY_DCUS else name

    def card_facts(self, architecture: str) -> dict[str, int]:
        shared = 1024 * _SHARED_MEMORY.get(architecture, 64)
        return super().card_facts(architecture) | {"shared_memory": shared}

    def advice(self, triton: UnusableTriton) -> str:
        return (
            "Install a later release of Triton. Triton 3.1 to 3.4 also need ROCm's ld.lld.\n"
            f"  {OR_ANOTHER_PYTHON}"
        )


PLATFORM = Amd()
