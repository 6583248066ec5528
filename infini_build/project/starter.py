"""Writes a new project, from the files in template/."""

import os
import re
from pathlib import Path

from infini_build import files
from infini_build.errors import BuildError

_TEMPLATE = Path(__file__).parent / "template"


def write_starter(directory: Path) -> list[str]:
    """Write all of the files or none of them. Return their names."""
    name = re.sub(r"[^A-Za-z0-9]+", "_", directory.resolve().name).strip("_") or "demo"
    contents = {
        path.name: files.read_text(path).replace("project(template ", f"project({name} ")
        for path in sorted(_TEMPLATE.iterdir())
        if path.is_file()
    }
    if taken := [file for file in contents if os.path.lexists(directory / file)]:
        raise BuildError(
            f"{directory} already has {', '.join(taken)}. Nothing was written.\n"
            "  Pass a new directory to init, or move those files."
        )
    # A repository that was just cloned may already have a .gitignore.
    if not os.path.lexists(directory / ".gitignore"):
        contents[".gitignore"] = "/build/\n/CMakeUserPresets.json\n"
    written = []
    try:
        for file, text in contents.items():
            files.write(directory / file, text)
            written.append(directory / file)
    except OSError:
        for path in written:
            path.unlink()
        raise
    return list(contents)
