"""The CPU device. It borrows the front end of any GPU back end of Triton."""

from collections.abc import Collection

from .common.platform import Platform

_OPTIONS = {"debug", "launch_cooperative_grid", "num_warps", "sanitize_overflow"}


class Cpu(Platform):
    name = triton_backend = torch_device = "cpu"
    number = 0
    vendor = "CPU"
    vllm_class = "vllm.platforms.interface.UnspecifiedPlatform"
    is_cpu = True
    needs_vendors_triton = False

    def card_facts(self, architecture: str) -> dict[str, int]:
        # Capability 0.0 makes every check for a minimum GPU capability fail. The CPU has no limit
        # on shared memory or registers, so it reports the limits of a small card. Every library
        # has configs for such a card.
        return {"major": 0, "minor": 0, "warp_size": 1, "shared_memory": 65536, "registers": 65536}

    def usable_options(self, of_backend: Collection[str]) -> set[str]:
        return _OPTIONS.intersection(of_backend)


PLATFORM = Cpu()
