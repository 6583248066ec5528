"""The parameters and the results of a Python function that becomes an operator."""

import inspect
import sys
from collections.abc import Iterator
from typing import Any


def signature_of(function: Any) -> inspect.Signature:
    owner: Any = getattr(function, "__self__", None)
    autograd = sys.modules.get("torch.autograd")
    if not autograd or autograd.Function not in getattr(owner, "__mro__", ()):
        return inspect.signature(function)
    # apply() takes the arguments of forward(), by position.
    parameters = list(inspect.signature(owner.forward).parameters.values())
    has_context = owner.setup_context is autograd.Function.setup_context
    skipped = has_context and parameters[0].kind != parameters[0].VAR_POSITIONAL
    return inspect.Signature(
        [
            p.replace(kind=p.POSITIONAL_ONLY) if p.kind == p.POSITIONAL_OR_KEYWORD else p
            for p in parameters[skipped:]
        ]
    )


def flat_results(value: Any) -> Iterator[Any]:
    if isinstance(value, list | tuple):
        for each in value:
            yield from flat_results(each)
    else:
        yield value
