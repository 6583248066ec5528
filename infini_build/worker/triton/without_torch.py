"""Stops Triton from importing PyTorch only to check for a tensor or a card."""

import contextlib
import sys
from collections.abc import Iterator
from types import ModuleType, SimpleNamespace
from typing import NamedTuple


class _Device(NamedTuple):
    type: str
    number: int | None = None


@contextlib.contextmanager
def without_torch() -> Iterator[None]:
    """If PyTorch has been imported already, Triton gets the real module."""
    if "torch" in sys.modules:
        yield
        return
    sys.modules["torch"] = ModuleType("torch")
    no_card = SimpleNamespace(is_available=lambda: False)
    vars(sys.modules["torch"]).update(Tensor=type("Tensor", (), {}), device=_Device, cuda=no_card)
    try:
        yield
    finally:
        del sys.modules["torch"]
