"""Makes vLLM choose the class of the build's target. Its own detection sees the real machine."""

import sys
from types import ModuleType

from ...platforms.common.card import Card
from ..triton.import_hook import after_import


def choose_vllms_platform(card: Card) -> None:
    def choose(platforms: ModuleType) -> None:
        vars(platforms)["resolve_current_platform_cls_qualname"] = lambda: name
        # These only register vLLM's CUDA operators, and they do not load without a driver.
        for library in ("_C", "_C_stable_libtorch"):
            sys.modules.setdefault(f"vllm.{library}", ModuleType(f"vllm.{library}"))

    if name := card.platform.vllm_class:
        after_import("vllm.platforms", choose)
