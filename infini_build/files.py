"""The paths of the package's own files, and functions that read and write files."""

import codecs
import json
import os
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).resolve().parent
NATIVE = PACKAGE / "native"
CMAKE = PACKAGE / "cmake"


def write(path: Path, content: str | bytes) -> None:
    """Replace a file atomically."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        temporary.write_bytes(_encode(content))
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_if_changed(path: Path, content: str | bytes) -> None:
    """Do not touch a file that already has this content, so that nothing is rebuilt."""
    if not path.is_file() or path.read_bytes() != _encode(content):
        write(path, content)


def read_text(path: Path) -> str:
    """Return the text of a small UTF-8 or UTF-16 file, or an empty string if reading fails."""
    try:
        return decode(path.read_bytes())
    except OSError:
        return ""


def read_cmake_json(path: Path) -> Any:
    """Our CMake code escapes quotes and backslashes, and leaves other bytes as they are."""
    return json.loads(path.read_bytes().decode(errors="surrogateescape"), strict=False)


def cmake_string(text: str) -> str:
    """Quote text for CMake. CMake uses JSON's escapes, and also needs an escape for $."""
    return json.dumps(text, ensure_ascii=False).replace("$", "\\$")


def decode(data: bytes) -> str:
    utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if utf16 else "utf-8-sig", errors="replace")


def _encode(content: str | bytes) -> bytes:
    return content.encode(errors="surrogateescape") if isinstance(content, str) else content
