"""Runs a hook along every path that a launch could take, and returns its common effects."""

from collections.abc import Iterator
from typing import NamedTuple

from ..triton.decorators import Hook
from .spies import Arguments, Effects, RefusedError, Run, Spy, Unknown

_MOST_RUNS = 4096


class HookInputs(NamedTuple):
    names: list[str]  # The kernel's parameters, in order.
    tensors: set[str]  # The parameters for which a call may pass a tensor.
    known: dict[str, object]  # The values that the build and the config fix.


class _Watcher:
    def __init__(self, hook: Hook, inputs: HookInputs) -> None:
        self._hook = hook
        self._names, self._tensors, self._known = inputs
        self.read: set[str] = set()
        self.failure: Exception | None = None

    def _run(self, absent: str, decisions: list[bool]) -> Run | None:
        """Run the hook once, and add each new decision to `decisions`.

        Return None if the hook raises an exception, as it would in a Python launch.
        """
        given = iter(list(decisions))

        def decide(_: str) -> bool:
            if (decision := next(given, None)) is None:
                decisions.append(False)
            return bool(decision)

        run = Run(decide)
        values: dict[str, object] = {
            name: None if name == absent else (Spy if name in self._tensors else Unknown)(name, run)
            for name in self._names
        }
        arguments = Arguments(values | self._known)
        try:
            self._hook(arguments)
        except Exception as error:
            # A spy cannot do all that a tensor can, so a real launch might not raise this.
            if isinstance(error, TypeError) and not absent:
                raise RefusedError(f"raises TypeError: {error}") from None
            self.failure = self.failure or error
            return None
        finally:
            self.read |= arguments.read
        return run

    def runs(self, absent: str = "") -> Iterator[Run]:
        """`absent` names an argument that is None."""
        decisions: list[bool] = []
        for _ in range(_MOST_RUNS):
            if run := self._run(absent, decisions):
                yield run
            while decisions and decisions[-1]:
                decisions.pop()
            if not decisions:
                return
            decisions[-1] = True
        raise RefusedError("has too many branches")


def watch(hook: Hook, inputs: HookInputs) -> Effects:
    """Return the hook's effects.

    Raise RefusedError unless the hook writes the same buffers in every launch that passes them.
    """
    watcher = _Watcher(hook, inputs)
    runs = [(run, run.descriptors) for run in watcher.runs()]
    if not runs:
        raise RefusedError(f"raises {type(watcher.failure).__name__}: {watcher.failure}")
    for name in sorted(watcher.read & inputs.tensors):
        runs += [(run, {name, *run.descriptors}) for run in watcher.runs(name)]
    found = Effects()
    for run, _ in runs:
        found.zeroed |= run.effects.zeroed
        found.restored |= run.effects.restored
        found.blocks |= run.effects.blocks
    for run, not_tensors in runs:
        spared = (found.zeroed - run.effects.zeroed) | (found.restored - run.effects.restored)
        for name in sorted(spared - not_tensors):
            raise RefusedError(f"writes {name} for some arguments, but not for other arguments")
    return found
