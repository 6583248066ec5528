"""Finds the launchers and the variants in a program or a library."""

import json
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from infini_build.errors import BuildError
from infini_build.model import cache_file
from infini_build.model.formats import CACHE_FILE_VERSIONS
from infini_build.platforms.common.binaries import registers, spilled_bytes

_VARIANT = re.compile(rb"infini-jit-variant ([0-9]{1,9}) ([0-9]{1,10})\n(?=kernel )")
# The start of a Job (see model/job.py). A launcher contains a Job if it can compile at run time.
_JOB = re.compile(rb'\{"name": ("[^"]*"), "kernel": "[^"]*", "')


@dataclass(frozen=True)
class VariantFacts:
    target: str
    signature: str
    bytes: int
    threads: int
    shared_bytes: int
    registers: int | None  # Per thread. None for the CPU, and for a format that we cannot read.
    spilled_bytes: int | None  # The same.


@dataclass
class LauncherFacts:
    name: str
    compiles: bool = False  # Whether it can compile variants at run time.
    variants: list[VariantFacts] = field(default_factory=list)


def _with_checksum(data: bytes, checksum: int) -> bytes | None:
    """A variant does not store its size, so find the prefix of `data` that matches its checksum."""
    if zlib.crc32(data) == checksum:
        return data
    running = 0
    for size in range(len(data)):
        running = zlib.crc32(data[size : size + 1], running)
        if running == checksum:
            return data[: size + 1]
    return None


def _variants(path: Path, data: bytes) -> Iterator[tuple[str, VariantFacts]]:
    heads = list(_VARIANT.finditer(data))
    ends = [head.start() for head in heads[1:]] + [len(data)]
    for head, end in zip(heads, ends, strict=False):
        if int(head[1]) > CACHE_FILE_VERSIONS["variant"]:
            raise BuildError(
                f"{path} has variants of version {int(head[1])}, from a newer infini-build.\n"
                "  Upgrade infini-build."
            )
        body = _with_checksum(data[head.end() : end], int(head[2]))
        if body is None:
            raise BuildError(
                f"{path} has a damaged variant, at byte {head.start()}.\n  Build that file again."
            )
        fields, image = cache_file.read_fields(body), body.partition(b"\n\n")[2]
        threads, shared = map(int, fields["block"].split())
        usage = threads, shared, registers(image), spilled_bytes(image)
        yield (
            fields["kernel"],
            VariantFacts(fields["target"], fields["signature"], len(image), *usage),
        )


def inspect(path: Path) -> list[LauncherFacts]:
    data = path.read_bytes()
    if not data.startswith((b"\x7fELF", b"!<arch>", b"infini-jit-variant")):
        raise BuildError(
            f"{path} is not a program, a library, an object file or a variant.\n"
            "  Name a file that a build produced. To inspect a wheel, unpack it first."
        )
    names = (json.loads(found[1]) for found in _JOB.finditer(data))
    launchers = {name: LauncherFacts(name, compiles=True) for name in names}
    records = data if data.startswith(b"infini-jit-variant") else cache_file.swap_slashes(data)
    for name, variant in _variants(path, records):
        launchers.setdefault(name, LauncherFacts(name)).variants.append(variant)
    return [launchers[name] for name in sorted(launchers)]
