"""The card as a kernel's file sees it.

Some facts follow from the architecture, and the CARD keyword adds other facts.
"""

import sys
import traceback
from collections.abc import Callable, Iterable, Mapping

from . import targets
from .failures import KernelError, listing
from .platforms import ACCELERATORS

Facts = dict[str, str | int]

# The facts that CARD can set, each with an example. Sizes are in bytes, and clock rates in kHz.
FACTS = {
    "name": "'NVIDIA H100'",
    "processors": "132",
    "memory": "85899345920",
    "l2_cache": "52428800",
    "clock_rate": "1980000",
    "memory_clock_rate": "2619000",
    "memory_bus_width": "5120",
    # For a known architecture, these facts have defaults.
    "shared_memory": "65536",
    "shared_memory_per_processor": "65536",
    "threads_per_processor": "2048",
    "registers": "65536",
}

# For each compute capability: a processor's shared memory in KiB, and its number of threads.
_NVIDIA = {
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
_DCUS = {"gfx906", "gfx926", "gfx928", "gfx936", "gfx938"}


class UnknownFactError(KernelError):
    def __init__(self, fact: str, architecture: str) -> None:
        super().__init__(
            f"this code asks for the card's {fact}, which the architecture {architecture} does not "
            "determine.\n"
            f"  Give the value to infini_add_jit_launcher, as in: CARD {fact}={FACTS[fact]}"
        )
        self.stack = list(traceback.walk_stack(sys._getframe()))[::-1]


def read_fact(fact: str, text: str) -> str | int:
    """Parse one fact of CARD. If it is not valid, raise a ValueError that includes the fix."""
    if fact not in FACTS:
        raise ValueError(
            f"a card has no fact named {fact}." + listing("The valid facts", fact, FACTS)
        )
    text = text.strip()
    if fact == "name" and text.strip("'\""):
        return text[1:-1] if text[0] == text[-1] and text[0] in "'\"" else text
    if not (text.isdecimal() and int(text)):
        kind = "some text" if fact == "name" else "a whole number above 0"
        raise ValueError(f"{fact} is '{text}'.\n  Give {kind}, as in: {fact}={FACTS[fact]}")
    return int(text)


def shared_facts(cards: Iterable[tuple[str, Facts]]) -> dict[str, Facts]:
    """Return the facts of each architecture, without those in which its cards differ."""
    shared: dict[str, Facts] = {}
    for architecture, facts in cards:
        so_far = shared.get(architecture, facts)
        shared[architecture] = {k: v for k, v in so_far.items() if facts.get(k) == v}
    return shared


def _of_nvidia(capability: int) -> dict[str, int]:
    facts = {"warp_size": 32, "registers": 65536, "default_shared_memory": 49152}
    if capability in _NVIDIA:
        kibibytes, facts["threads_per_processor"] = _NVIDIA[capability]
        facts["shared_memory_per_processor"] = kibibytes * 1024
        # On sm_80 and later, the driver reserves 1 KiB of each block's shared memory.
        facts["shared_memory"] = (kibibytes - (capability >= 80)) * 1024
    return facts


def _of_architecture(backend: str, architecture: str) -> dict[str, int]:
    if backend == "cuda":
        number = int(architecture.removeprefix("sm_"))
        return {"major": number // 10, "minor": number % 10} | _of_nvidia(number)
    if backend == "hip":
        facts = {"major": int(architecture[3:-2])}
        facts |= {"minor": int(architecture[-2], 16), "warp_size": 64}
        if architecture in _DCUS:
            facts |= {"shared_memory": 65536, "shared_memory_per_processor": 65536}
        return facts
    if known := targets.named(backend, architecture):
        major, minor = divmod(known.triton_arch, 10)
        return {"major": major, "minor": minor, "warp_size": known.warp_size}
    # Capability 0.0 makes every check for a minimum GPU capability fail. The CPU has no limit on
    # shared memory or registers, so it reports the limits of a small card. Every library has
    # configs for such a card.
    return {"major": 0, "minor": 0, "warp_size": 1, "shared_memory": 65536, "registers": 65536}


def _vendor(backend: str) -> str:
    for device, facts in ACCELERATORS.items():
        if facts.triton_backend == backend:
            return facts.card_name.rpartition(" ")[0] or device.capitalize()
    return "CPU"


class Card:
    def __init__(self, backend: str, architecture: str, given: Mapping[str, str | int]) -> None:
        self.backend = backend
        self.architecture = architecture
        self._fixed = _of_architecture(backend, architecture)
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
        self.was_asked = True
        if fact == "default_shared_memory" and fact not in self._fixed:
            fact = "shared_memory"  # Only NVIDIA has a lower limit, for kernels that do not opt in.
        return self._fixed[fact] if fact in self._fixed else self.ask(fact)

    def ask(self, fact: str) -> object:
        """Return a fact that the architecture does not determine.

        Every such read goes through this method. `fact` is a key of FACTS.
        """
        self.was_asked = True
        if self.intercept is not None:
            return self.intercept(fact)
        if fact == "name":
            return self.given.get(fact, f"{_vendor(self.backend)} {self.architecture}")
        if (answer := self.given.get(fact) or self.ask_real(fact)) is None:
            self.unanswered.append(UnknownFactError(fact, self.architecture))
            raise self.unanswered[-1]
        return answer
