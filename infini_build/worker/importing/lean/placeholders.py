"""A placeholder stands for a value that a lean import could not compute."""

import contextlib
import sys
from collections.abc import Iterator
from typing import NamedTuple, NoReturn

from ....model.failures import KernelError, UnavailableError
from ..modules.failures import users_line
from ..modules.sources import stack

_COMPILER = "triton.compiler.code_generator"


class Cause(NamedTuple):
    """Why a value is missing."""

    error: KernelError | UnavailableError  # The first failure.
    through: tuple[str, ...] = ()  # The lines that passed that failure on.

    def passed_by(self, place: str) -> "Cause":
        return self._replace(through=tuple(dict.fromkeys([*self.through, place])))

    def refusal(self) -> KernelError | UnavailableError:
        through = "".join(f"\n    through {place}" for place in self.through)
        return type(self.error)(
            f"{self.error}\n  The kernel needs a value that depends on that line.{through}"
        )


class PlaceholderError(BaseException):
    """This is not an Exception, so that the user's code does not continue with a guess."""


# The uses that nothing has dealt with yet. This list also shows a use that `except:` has hidden.
USES: list[Cause] = []


def fail(cause: Cause) -> NoReturn:
    place = users_line(reversed([(frame, frame.f_lineno) for frame in stack()]))
    USES.append(cause.passed_by("{}:{}".format(*place)) if place else cause)
    raise PlaceholderError


class Placeholder:
    """It can be stored and passed. Any other use raises PlaceholderError."""

    def __init__(self, cause: Cause) -> None:
        object.__setattr__(self, "cause", cause)

    def __getattribute__(self, name: str) -> object:
        # Before it compiles a function, Triton looks at each global, even an unused one.
        asker = sys._getframe(1)
        if asker.f_code.co_name != "__init__" or asker.f_globals.get("__name__") != _COMPILER:
            _use(self)
        return object.__getattribute__(self, name)


def _use(placeholder: Placeholder, *_: object, **__: object) -> NoReturn:
    fail(object.__getattribute__(placeholder, "cause"))


_BINARY = "add and divmod floordiv lshift matmul mod mul or pow rshift sub truediv xor"
_OTHERS = """
    abs bool bytes call ceil complex contains delattr delitem dir enter eq exit float floor format
    fspath ge getitem gt hash index instancecheck int invert iter le len lt ne neg next pos
    repr reversed round setattr setitem str subclasscheck trunc
"""
for _name in [*_OTHERS.split(), *(side + name for name in _BINARY.split() for side in ("", "r"))]:
    setattr(Placeholder, f"__{_name}__", _use)


def known(value: object) -> object:
    if type(value) is Placeholder:
        _use(value)
    return value


@contextlib.contextmanager
def refusing_placeholders() -> Iterator[None]:
    """If the code in this context uses a placeholder, raise the error that explains it."""
    try:
        yield
    finally:
        if USES:
            refusal = USES[0].refusal()
            USES.clear()
            raise refusal from None
