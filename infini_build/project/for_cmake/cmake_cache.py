"""Reads a build directory's CMakeCache.txt, which keeps the choices of earlier runs."""

import re
from pathlib import Path

from infini_build import files


def read_cache(build: Path) -> dict[str, str]:
    text = files.read_text(build / "CMakeCache.txt")
    return dict(re.findall(r"^([\w.-]+):[A-Z]+=(.*)$", text, re.MULTILINE))
