"""Fakes the vendors' tools that list cards, such as nvidia-smi.

Some libraries run each of these tools to detect the vendor.
"""

import contextlib
import os
import shlex
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ...platforms import PLATFORMS
from ...platforms.common.card import Card
from ..triton.installation import is_upstream

_PROGRAMS = [name for platform in PLATFORMS.values() for name in platform.listing_programs]


def is_listing_program(command: object) -> bool:
    """`command` is a list of words, or a line for the shell."""
    words = [os.fsdecode(w) for w in command] if isinstance(command, list | tuple) else [command]
    words = words[2:] if words[1:2] == ["-c"] else words
    return len(words) == 1 and words[0] in _PROGRAMS


def _scripts(card: Card) -> Iterator[tuple[str, str]]:
    own = card.platform.listing_programs[-1 if is_upstream() else 0]
    for name in _PROGRAMS:
        real = shutil.which(name)
        if name == own:
            # The script only says that a card exists. A call with arguments goes to the real tool.
            other = f'exec {shlex.quote(real)} "$@"' if real else "exit 1"
            yield name, f"[ $# = 0 ] || {other}\necho {shlex.quote(card.architecture)}"
        elif real:
            yield name, "exit 1"


@contextlib.contextmanager
def listing_the_target(card: Card) -> Iterator[None]:
    """In this context, the tool of the target's vendor succeeds, and the other tools fail."""
    if not card.platform.listing_programs:
        yield
        return
    # This is inside the worker's temporary directory, which is removed when the worker ends.
    directory = tempfile.mkdtemp()
    for name, script in _scripts(card):
        Path(directory, name).write_text(f"#!/bin/sh\n{script}\n")
        Path(directory, name).chmod(0o700)
    entry = directory + os.pathsep
    os.environ["PATH"] = entry + os.environ.get("PATH", os.defpath)
    try:
        yield
    finally:
        os.environ["PATH"] = os.environ.get("PATH", "").replace(entry, "")
