"""The only list of platforms. `toolkits/` finds their toolkits, and `headers/` has their APIs."""

from typing import NamedTuple

CPU = "cpu"
_CUDA_CARDS = "CUDA_VISIBLE_DEVICES"


class Accelerator(NamedTuple):
    number: int  # Its value in InfiniRT's Device::Type, where the CPU is 0.
    toolkit_name: str
    card_name: str
    # The first of these variables that is set lists the cards that a program may use.
    card_variables: tuple[str, ...]
    triton_backend: str = ""  # Empty if the platform has no launcher.


# In the order in which messages list them.
ACCELERATORS = {
    "nvidia": Accelerator(1, "CUDA toolkit", "NVIDIA GPU", (_CUDA_CARDS,), "cuda"),
    "hygon": Accelerator(
        7, "DTK", "DCU", ("HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", _CUDA_CARDS), "hip"
    ),
    "iluvatar": Accelerator(6, "CoreX toolkit", "Iluvatar GPU", (_CUDA_CARDS,), "corex"),
    "metax": Accelerator(
        4, "MACA toolkit", "MetaX GPU", ("MACA_VISIBLE_DEVICES", _CUDA_CARDS), "maca"
    ),
    "moore": Accelerator(5, "MUSA toolkit", "Moore Threads GPU", ("MUSA_VISIBLE_DEVICES",), "musa"),
    "cambricon": Accelerator(2, "Neuware toolkit", "Cambricon MLU", ("MLU_VISIBLE_DEVICES",)),
    "ascend": Accelerator(3, "CANN toolkit", "Ascend NPU", ("ASCEND_RT_VISIBLE_DEVICES",)),
    "thead": Accelerator(8, "PPU SDK", "T-Head PPU", (_CUDA_CARDS,)),
    "mars": Accelerator(9, "HPCC toolkit", "Mars GPU", ("HPCC_VISIBLE_DEVICES",)),
}
DEVICES = (CPU, *ACCELERATORS)
