"""The facts about a card that the CARD keyword can set."""

from collections.abc import Iterable

from .failures import listing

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
