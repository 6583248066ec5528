"""Adapts a recording to a launcher whose CONSTANTS or OPTIONS set values that the calls passed."""

import contextlib
from collections.abc import Callable
from dataclasses import replace

from infini_build.launcher.variants.recording import Recorded
from infini_build.model.description import Description
from infini_build.model.job import Job
from infini_build.model.signature import constant_text, parse_constant


def _spelled(text: str) -> str:
    with contextlib.suppress(ValueError):
        return constant_text(parse_constant(text)) or text
    return text


def without_fixed_values(
    recorded: Recorded, job: Job, description: Description, report: Callable[[str], None]
) -> Recorded:
    """Skip each line that has a different value, because the launcher cannot make that call."""
    # An option's string needs no quotes.
    fixed = {n: {_spelled(text), f"'{text}'"} for n, text in (job.options | job.constants).items()}
    fixed |= {name: {text} for name, text in description.constants.items()}

    def differing(items: dict[str, str]) -> list[str]:
        return [
            f"{n}={text}"
            for n, text in items.items()
            if _spelled(text) not in fixed.get(n, {_spelled(text)})
        ]

    def rest(items: dict[str, str]) -> dict[str, str]:
        return {name: text for name, text in items.items() if name not in fixed}

    if stale := [call for call in recorded.calls if differing(call.arguments)]:
        report(
            f"{stale[0].place}: warning: this call has {differing(stale[0].arguments)[0]}, but "
            f"CONSTANTS or OPTIONS sets another value, so {len(stale)} recorded call(s) are "
            "ignored."
        )
    return replace(
        recorded,
        calls=[
            c._replace(arguments=rest(c.arguments))
            for c in recorded.calls
            if not differing(c.arguments)
        ],
        tunings=[t._replace(key=rest(t.key)) for t in recorded.tunings if not differing(t.key)],
    )
