"""Delays a heuristic's reads of the card's facts until the launch, when the real card is known."""

import contextlib
import traceback
from collections.abc import Callable, Iterator

from ...model.operations import CARD, LAUNCH_FACTS
from ...platforms.common.card import Card
from .graph import Graph, UntranslatableError, is_ours

_LEAVES = {fact: name for name, fact in LAUNCH_FACTS.items()}


class AskedError(BaseException):
    """Code that the translator runs directly has read a fact of the card.

    This is a BaseException, so that `except Exception` in that code cannot hide it.
    """


def _interrupt(_: str) -> object:
    raise AskedError


class CardFacts:
    def __init__(self, graph: Graph, card: Card) -> None:
        self._graph = graph
        self._card = card

    @contextlib.contextmanager
    def _answering(self, answer: Callable[[str], object]) -> Iterator[None]:
        earlier, self._card.intercept = self._card.intercept, answer
        try:
            yield
        finally:
            self._card.intercept = earlier

    def intercepted(self) -> contextlib.AbstractContextManager[None]:
        return self._answering(_interrupt)

    def run(self, action: Callable[[], object]) -> object:
        """Run `action`.

        Raise AskedError if the user's code would receive a fact of the card. The fact is a Symbol,
        which only translated code can use.
        """
        try:
            return action()
        except AskedError as error:
            frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
            if not all(is_ours(frame.f_globals.get("__name__", "")) for frame in frames):
                raise
        with self._answering(self._leaf):
            return action()

    def _leaf(self, fact: str) -> object:
        if fact not in _LEAVES:
            raise UntranslatableError(
                f"asks for the card's {fact}, but a launch can read only these facts of the card: "
                f"{', '.join(_LEAVES)}"
            )
        return self._graph.leaf(CARD, _LEAVES[fact])
