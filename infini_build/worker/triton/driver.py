"""Makes Triton's driver describe the build's target, whatever card this machine has."""

import importlib
from collections.abc import Iterator, Mapping
from types import SimpleNamespace
from typing import Any

import triton

from ...platforms.common.card import Card
from .loading import vendor_hooks

# The card's fact for each property that Triton's drivers report.
_PROPERTIES = {
    "max_shared_mem": "shared_memory",
    "max_num_regs": "registers",
    "multiprocessor_count": "processors",
    "warpSize": "warp_size",
    "sm_clock_rate": "clock_rate",
    "mem_clock_rate": "memory_clock_rate",
    "mem_bus_width": "memory_bus_width",
}


class _Properties(Mapping[str, object]):
    """Looks up a fact only when it is read, because most facts are unknown and unused."""

    def __init__(self, card: Card) -> None:
        self._card = card
        self._facts = {**_PROPERTIES, **card.platform.driver_properties}

    def __getitem__(self, key: str) -> object:
        return self._card.read(self._facts[key])

    def __contains__(self, key: object) -> bool:
        return key in self._facts

    def __iter__(self) -> Iterator[str]:
        return iter(self._facts)

    def __len__(self) -> int:
        return len(self._facts)


class TargetDriver:
    """A driver that describes a card, but cannot run anything on a card."""

    def __init__(self, target: Any, card: Card) -> None:
        self.target = target
        self._card = card
        self._torch_device = card.platform.torch_device
        self.utils = SimpleNamespace(
            get_device_properties=lambda device=0: _Properties(card),
            get_max_grid_size=lambda device=0: None,  # Cambricon's JIT uses it only to launch.
        )

    def is_active(self) -> bool:
        return True

    def get_current_target(self) -> Any:
        self._card.was_asked = True
        return self.target

    def get_current_device(self) -> int:
        return 0

    def get_current_stream(self, device: int | None = None) -> int:
        return 0

    def get_device_capability(self, device: int | None = None) -> tuple[int, int]:
        return self._card.capability

    def get_active_torch_device(self) -> Any:
        index = None if self._card.platform.is_cpu else 0
        return importlib.import_module("torch").device(self._torch_device, index)

    def get_device_interface(self) -> Any:
        return getattr(importlib.import_module("torch"), self._torch_device)

    def get_benchmarker(self) -> None:
        """@triton.autotune calls this when a kernel's module is imported."""

    def is_linear_pointer(self, *_: object) -> bool:
        """Cambricon's JIT asks this and the next question. The answer "no" is always safe."""
        return False

    launch_as_union_task = is_linear_pointer

    def get_cache_path(self) -> str:
        """Iluvatar's compiler records where its driver module was built.

        We build no such module.
        """
        return ""

    def __getattr__(self, name: str) -> Any:
        if name == "spec":
            self.spec: Any = vendor_hooks()
            return self.spec
        raise AttributeError(
            f"kernels are compiled without a card, so Triton's driver has no attribute '{name}'"
        )


def activate(driver: TargetDriver, compiler: Any) -> None:
    """Make the back end of `compiler` the only active back end. The CPU uses it too."""
    triton.runtime.driver.set_active(driver)
    backends = list(triton.backends.backends.values())
    # The most derived class, since one back end may extend another.
    chosen = next(
        each for kind in type(compiler).mro() for each in backends if each.compiler is kind
    )
    for backend in backends:
        active = backend.driver is chosen.driver
        backend.driver.is_active = staticmethod(lambda active=active: active)
