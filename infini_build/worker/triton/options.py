"""Which of Triton's options exist, which apply to the target, and what values they take."""

from collections.abc import Iterable

from ...model.options import HYGON_OPTIONS, KNOWN_OPTIONS
from ...model.signature import parse_constant
from .installation import identity
from .toolchain import Toolchain

_CPU_OPTIONS = frozenset({"debug", "launch_cooperative_grid", "num_warps", "sanitize_overflow"})


class Options:
    def __init__(self, toolchain: Toolchain) -> None:
        self._card = toolchain.card
        own = toolchain.own_options()
        self.usable = own.keys() & _CPU_OPTIONS if self._card.backend == "cpu" else set(own)
        # Every option that some back end knows.
        self.defaults = KNOWN_OPTIONS | toolchain.other_options() | own

    def parse(self, name: str, text: str) -> object:
        """Parse an option's value.

        A string needs no quotes. The text of a ValueError is the end of a sentence about the
        kernel.
        """
        try:
            value = parse_constant(text)
        except ValueError:
            value = text
        if isinstance(self.defaults[name], str) and value is not None:
            return value if isinstance(value, str) else text
        self.check(name, value)
        return value

    def check(self, name: str, value: object) -> None:
        """Check the value's type, because Triton would treat the text "OFF" as true."""
        default = False if name == "debug" else self.defaults[name]
        default = KNOWN_OPTIONS.get(name) if default is None else default
        if isinstance(default, int) and not isinstance(value, int | None):
            wanted = "True or False" if isinstance(default, bool) else "a whole number"
            raise ValueError(f"is given {name}={value}. That option takes {wanted}.")

    def notes(self, given: Iterable[str]) -> list[str]:
        """Report skipped Hygon options only for a DCU, where the user expects them to apply."""
        skipped = sorted(HYGON_OPTIONS.keys() & set(given) - self.usable)
        if self._card.backend != "hip" or not skipped:
            return []
        return [
            f"skipped {', '.join(skipped)} for {self._card.architecture}, since {identity()} has "
            "no such option for that target."
        ]
