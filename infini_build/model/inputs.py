"""What a kernel's import found at each path. For a file of the project, that is the file's hash."""

import functools
import hashlib
from pathlib import Path

ABSENT = "absent"
FILE = "file"
DIRECTORY = "directory"  # Only its existence matters.
LISTED = "listed"  # A directory whose entries were read.


def file_digest(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        for block in iter(functools.partial(file.read, 1 << 20), b""):
            digest.update(block)
    return digest.hexdigest()
