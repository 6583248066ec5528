"""The card as a kernel's file sees it."""

import sys
import traceback
from collections.abc import Callable, Mapping

from ...model.card import FACTS
from ...model.failures import KernelError
from .platform import Platform


class UnknownFactError(KernelError):
    def __init__(self, fact: str, architecture: str) -> None:
        super().__init__(
            f"this code asks for the card's {fact}, which the architecture {architecture} does not "
            "determine.\n"
            f"  Give the value to infini_add_jit_launcher, as in: CARD {fact}={FACTS[fact]}"
        )
        self.stack = list(traceback.walk_stack(sys._getframe()))[::-1]


class Card:
    def __init__(
        self, platform: Platform, architecture: str, given: Mapping[str, str | int]
    ) -> None:
        self.platform = platform
        self.architecture = architecture
        self._fixed = platform.card_facts(architecture)
        self._fixed |= {fact: int(given[fact]) for fact in self._fixed.keys() & given.keys()}
        self.given = dict(given)
        # True once code has read a fact that could differ on another architecture.
        self.was_asked = False
        # If this function is set, `ask` returns its result.
        self.intercept: Callable[[str], object] | None = None
        # Reads a fact from a real card of this architecture. Returns None if there is no such card.
        self.ask_real: Callable[[str], object] = lambda _: None
        # An error for each fact that was unknown. The code that asked may have caught the error.
        self.unanswered: list[UnknownFactError] = []

    @property
    def capability(self) -> tuple[int, int]:
        self.was_asked = True
        return self._fixed["major"], self._fixed["minor"]

    def read(self, fact: str) -> object:
        """Return a fact from the architecture if possible, and otherwise from `ask`."""
        if fact == "architecture":
            self.was_asked = True
            return self.architecture
        if fact == "vector_processors":  # An Ascend core has two vector cores.
            return 2 * self.ask("processors")  # type: ignore[operator]
        if fact == "default_shared_memory" and fact not in self._fixed:
            fact = "shared_memory"  # Only NVIDIA has a lower limit, for kernels that do not opt in.
        self.was_asked |= fact in self._fixed
        return self._fixed[fact] if fact in self._fixed else self.ask(fact)

    def ask(self, fact: str) -> object:
        """Return a fact that the architecture does not determine.

        Every such read goes through this method. `fact` is a key of FACTS.
        """
        if self.intercept is not None:
            return self.intercept(fact)
        self.was_asked = True
        if fact == "name":
            return self.given.get(fact, f"{self.platform.vendor} {self.architecture}")
        if (answer := self.given.get(fact) or self.ask_real(fact)) is None:
            self.unanswered.append(UnknownFactError(fact, self.architecture))
            raise self.unanswered[-1]
        return answer
