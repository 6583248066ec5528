"""Runs a hook along every path that a launch could take, and returns its common effects."""

from collections.abc import Iterator
from typing import NamedTuple

from ..triton.decorators import Hook
from .spies import Arguments, Effects, RefusedError, Run, Spy, Unknown

_MOST_RUNS = 4096


class HookInputs(NamedTuple):
    names: list[str]  # The parameters and options that the hook may see, in order.
    tensors: set[str]  # The parameters for which a call may pass a tensor.
    optional: set[str]  # The parameters that a call may leave out.
    known: dict[str, object]  # The values that the build and the config fix.


def _run(hook: Hook, inputs: HookInputs, decisions: list[bool]) -> Run | Exception:
    """Run the hook once, and add each new decision to `decisions`."""
    given = iter(list(decisions))

    def decide(_: str) -> bool:
        if (decision := next(given, None)) is None:
            decisions.append(False)
        return bool(decision)

    def find(name: str) -> object:
        if name in inputs.known:
            return inputs.known[name]
        if name in {"grid", "warmup"}:
            raise RefusedError(f"reads {name}")
        if (
            name not in inputs.names
            or name in left_out
            or (name in inputs.optional and decide(name))
        ):
            left_out.add(name)
            run.not_tensors.add(name)
            raise KeyError(name)
        if decide(name):
            run.not_tensors.add(name)
            return None
        return (Spy if name in inputs.tensors else Unknown)(name, run)

    run, left_out = Run(decide), set[str]()
    try:
        hook(Arguments(list(dict.fromkeys([*inputs.names, *inputs.known])), find))
    except Exception as error:
        # A launcher cannot make the hook's own checks. But it does skip a buffer that is None.
        # The other errors of these two kinds come from a fake argument, and not from the hook.
        is_ours = isinstance(error, TypeError | AttributeError) and "NoneType" not in str(error)
        if is_ours or not run.not_tensors:
            raise RefusedError(f"raises {type(error).__name__}: {error}") from None
        return error
    return run


def _runs(hook: Hook, inputs: HookInputs) -> Iterator[Run | Exception]:
    decisions: list[bool] = []
    for _ in range(_MOST_RUNS):
        yield _run(hook, inputs, decisions)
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
    outcomes = list(_runs(hook, inputs))
    runs = [run for run in outcomes if isinstance(run, Run)]
    if not runs:
        raise RefusedError(f"raises {type(outcomes[0]).__name__}: {outcomes[0]}")
    found = Effects()
    for run in runs:
        found.zeroed |= run.effects.zeroed
        found.restored |= run.effects.restored
        found.blocks |= run.effects.blocks
    for run in runs:
        spared = (found.zeroed - run.effects.zeroed) | (found.restored - run.effects.restored)
        for name in sorted(spared - run.not_tensors):
            raise RefusedError(f"writes {name} for some arguments, but not for other arguments")
    return found
