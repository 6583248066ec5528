"""Makes PyTorch's device queries describe the build's target, if the user imports PyTorch."""

import importlib
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from ...model.failures import UnavailableError
from ...platforms.common.card import Card
from ..triton.import_hook import after_import

# The card's fact for each attribute of the result of get_device_properties.
_PROPERTIES = {
    "name": "name",
    "major": "major",
    "minor": "minor",
    "multi_processor_count": "processors",
    "total_memory": "memory",
    "L2_cache_size": "l2_cache",
    "warp_size": "warp_size",
    "shared_memory_per_block": "default_shared_memory",
    "shared_memory_per_block_optin": "shared_memory",
    "shared_memory_per_multiprocessor": "shared_memory_per_processor",
    "max_threads_per_multi_processor": "threads_per_processor",
    "regs_per_multiprocessor": "registers",
    "clock_rate": "clock_rate",
    "memory_clock_rate": "memory_clock_rate",
    "memory_bus_width": "memory_bus_width",
}


class _Properties:
    """Looks up a fact only when it is read, because most facts are unknown and unused."""

    def __init__(self, card: Card) -> None:
        self._card = card

    def __getattr__(self, name: str) -> object:
        if name in _PROPERTIES:
            return self._card.read(_PROPERTIES[name])
        if name == "gcnArchName":
            self._card.was_asked = True
            return self._card.architecture if self._card.platform.torch_is_rocm else self.name
        raise AttributeError(f"the card's property '{name}' is not available during a build")


def _pytorch_is_asking() -> bool:
    """PyTorch's own code must get the real answers.

    Otherwise it would call parts that it was built without.
    """
    return str(sys._getframe(2).f_globals.get("__name__")).partition(".")[0] == "torch"


def _answer(module: ModuleType, name: str, answer: Callable[[], object]) -> None:
    if (real := getattr(module, name, None)) is None:
        return

    def describe(*arguments: object, **named: object) -> object:
        return real(*arguments, **named) if _pytorch_is_asking() else answer()

    # This lets the function be found by its name, like the real function.
    describe.__name__ = describe.__qualname__ = name
    describe.__module__ = module.__name__
    setattr(module, name, describe)


def _answer_versions(module: ModuleType, card: Card, toolkit_version: str) -> None:
    names = [name for name in ("cuda", "hip", "rocm") if name in vars(module)]
    real = {name: vars(module).pop(name) for name in names}
    own = {"hip", "rocm"} if card.platform.torch_is_rocm else {card.platform.torch_device}

    def version(name: str) -> object:
        if name not in real:
            raise AttributeError(f"module '{module.__name__}' has no attribute '{name}'")
        if _pytorch_is_asking():
            return real[name]
        return (real[name] or toolkit_version or "0.0") if name in own else None

    vars(module)["__getattr__"] = version


def _real_card(cuda: Any, card: Card) -> Callable[[str], object]:
    """Return a function that reads a fact from the real card, through PyTorch.

    This is for facts that configure could not read, as on a compute node or with another vendor.
    """
    real = dict(vars(cuda))
    attributes = {fact: name for name, fact in _PROPERTIES.items()}

    def ask(fact: str) -> object:
        if not real["is_available"]() or real["get_device_capability"]() != card.capability:
            return None
        found = real["get_device_properties"](real["current_device"]())
        if card.platform.torch_is_rocm and not found.gcnArchName.startswith(card.architecture):
            return None
        return getattr(found, attributes[fact], None)

    return ask


def _patch(torch: Any, card: Card, toolkit_version: str) -> None:
    if not hasattr(torch, "cuda"):
        return
    platform = card.platform
    present = platform.torch_device == "cuda"
    if present:
        card.ask_real = _real_card(torch.cuda, card)
    in_both: dict[str, Callable[[], object]] = {
        "is_available": lambda: present,
        "device_count": lambda: int(present),
    }
    of_cuda: dict[str, Callable[[], object]] = {
        "current_device": lambda: 0,
        "get_device_capability": lambda: card.capability,
        "get_device_name": lambda: card.ask("name"),
        "get_device_properties": lambda: _Properties(card),
        "get_arch_list": lambda: [card.architecture] if present else [],
        "is_bf16_supported": lambda: platform.torch_is_rocm or card.capability >= (8, 0),
        "is_tf32_supported": lambda: platform.has_tf32 and card.capability >= (8, 0),
    }
    of_accelerator: dict[str, Callable[[], object]] = {
        "current_accelerator": lambda: torch.device("cuda") if present else None,
        "current_device_index": lambda: 0,
    }
    for name, answer in (in_both | of_cuda).items():
        _answer(torch.cuda, name, answer)
    if (present or platform.is_cpu) and hasattr(torch, "accelerator"):
        for name, answer in (in_both | of_accelerator).items():
            _answer(torch.accelerator, name, answer)
    if hasattr(torch, "version"):
        _answer_versions(torch.version, card, toolkit_version)


def require_pytorch() -> None:
    try:
        release = importlib.import_module("torch").__version__
    except ImportError:
        release = None
    if release is None or release < "2.4.0a0":  # PyTorch compares this text as a version.
        raise UnavailableError(
            f"An operator needs PyTorch 2.4 or later to build, but {sys.executable} has "
            f"{release or 'no PyTorch'}.\n  Install PyTorch for that Python. A build for the CPU "
            "is enough."
        )


def describe_target(card: Card, toolkit_version: str) -> None:
    after_import("torch", lambda torch: _patch(torch, card, toolkit_version))
