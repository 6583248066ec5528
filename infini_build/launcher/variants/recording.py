"""Reads the files that INFINI_JIT_RECORD wrote. See docs/formats.md."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from infini_build import files
from infini_build.errors import BuildError
from infini_build.model.formats import RECORDING_VERSION

_MOST_BYTES = 256 << 20
_CONFLICT = re.compile(r"([<=>|])\1{6}")


class RecordedCall(NamedTuple):
    place: str
    arguments: dict[str, str]
    values: dict[str, str]


class RecordedTuning(NamedTuple):
    place: str
    architecture: str
    card: str
    key: dict[str, str]
    config: dict[str, str]
    pruned_for: dict[str, str]


@dataclass
class Recorded:
    """The calls and the tuning results that the recordings have for one launcher."""

    calls: list[RecordedCall] = field(default_factory=list)
    tunings: list[RecordedTuning] = field(default_factory=list)
    kernels: set[str] = field(default_factory=set)  # Every launcher that the recordings name.


class _Line:
    def __init__(self, text: str, place: str) -> None:
        self._place = place
        if _CONFLICT.match(text):
            raise self._error(
                "this line is a merge conflict marker",
                "Delete the markers, and keep the lines of both versions.",
            )
        try:
            fields = json.loads(text)
        except (ValueError, RecursionError):
            fields = None
        if not isinstance(fields, dict):
            raise self._error(
                "this is not a line of a recording, because it is not one JSON object"
            )
        self.fields = fields
        version = fields.get("version")
        if type(version) is not int or version < 1:
            raise self._error('this line has no "version"')
        if version > RECORDING_VERSION:
            raise self._error(
                f"this line has version {version}, but this infini-build reads only versions up "
                f"to {RECORDING_VERSION}",
                "Upgrade infini-build.",
            )

    def _error(self, cause: str, fix: str = "Delete the line, or record again.") -> BuildError:
        return BuildError(f"{self._place}: {cause}.\n  {fix}")

    def text(self, name: str) -> str:
        value = self.fields.get(name)
        if not isinstance(value, str):
            raise self._error(f'this line needs "{name}", as a string')
        return value

    def items(self, name: str, *, optional: bool = False) -> dict[str, str]:
        value = self.fields.get(name, {} if optional else None)
        if not isinstance(value, dict) or not all(isinstance(v, str) for v in value.values()):
            raise self._error(f'this line needs "{name}", as an object of strings')
        return value


def _read(path: Path) -> str:
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise BuildError(
                f"{path} exceeds the size limit for a recording ({_MOST_BYTES >> 20} MiB).\n"
                "  Remove repeated lines, with sort -u, or record fewer calls."
            )
        return files.decode(path.read_bytes())
    except OSError as error:
        raise BuildError(
            f"Cannot read {path} (given as RECORDING): {error.strerror}.\n"
            "  To create the file, run the program with INFINI_JIT_RECORD=<that file>."
        ) from None


def read_recordings(paths: list[Path], kernel: str) -> Recorded:
    recorded = Recorded()
    seen = {""}
    for path in paths:
        for number, raw in enumerate(re.split(r"\r\n?|\n", _read(path)), 1):
            # Files that were concatenated may have byte-order marks in the middle.
            text = raw.strip().lstrip("\ufeff")
            if text in seen:
                continue
            seen.add(text)
            place = f"{path}:{number}"
            line = _Line(text, place)
            recorded.kernels.add(line.text("kernel"))
            if line.text("kernel") != kernel:
                continue
            if "config" in line.fields:
                card = line.text("architecture"), line.text("card")
                items = line.items("key"), line.items("config")
                pruned_for = line.items("pruned_for", optional=True)
                recorded.tunings.append(RecordedTuning(place, *card, *items, pruned_for))
            else:
                values = line.items("values", optional=True)
                recorded.calls.append(RecordedCall(place, line.items("arguments"), values))
    return recorded
