"""Writes the intermediate files of each compile, if INFINI_JIT_DUMP_DIR is set."""

import hashlib
import os
import re
from collections.abc import Mapping
from pathlib import Path

from ...model.failures import ToolError
from ...model.variables import DUMP_VARIABLE


def dump(launcher: str, target: str, signature: str, stages: Mapping[str, str | bytes]) -> None:
    """The keys of `stages` are file name extensions."""
    if not os.environ.get(DUMP_VARIABLE):
        return
    variant = f"{target}-{hashlib.sha256(signature.encode()).hexdigest()[:8]}"
    directory = Path(os.environ[DUMP_VARIABLE], re.sub(r"\W+", ".", launcher), variant)
    named = {f"kernel.{ending}": content for ending, content in stages.items()}
    try:
        directory.mkdir(parents=True, exist_ok=True)
        for name, content in {"signature.txt": f"{signature}\n", **named}.items():
            temporary = directory / f".{name}.{os.getpid()}"
            temporary.write_bytes(content.encode() if isinstance(content, str) else content)
            temporary.replace(directory / name)
    except OSError as error:
        raise ToolError(
            f"cannot write to {directory}: {error.strerror}.\n"
            f"  Set {DUMP_VARIABLE} to a writable directory."
        ) from None
