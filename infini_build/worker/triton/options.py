"""Which of Triton's options exist, which apply to the target, and what values they take."""

from collections.abc import Iterable

from ...model.signature import parse_constant
from ...platforms import KNOWN_OPTIONS
from .installation import identity
from .toolchain import Toolchain


class Options:
    def __init__(self, toolchain: Toolchain) -> None:
        self._card = toolchain.card
        own = toolchain.own_options()
        self.usable = self._card.platform.usable_options(own)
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
        """Report a skipped option only on its own platform, where the user expects it to apply."""
        skipped = sorted(self._card.platform.vendor_options.keys() & set(given) - self.usable)
        if not skipped:
            return []
        return [
            f"skipped {', '.join(skipped)} for {self._card.architecture}, since {identity()} has "
            "no such option for that target."
        ]
