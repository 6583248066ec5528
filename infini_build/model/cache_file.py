"""Reads and writes the files of the kernel cache.

Embedded variants have the same format. See docs/formats.md.
"""

import re
import zlib
from dataclasses import dataclass
from typing import NamedTuple

from .formats import CACHE_FILE_VERSIONS

READS, WRITES = 1, 2
_SWAP_SLASHES = bytes.maketrans(b"/\\", b"\\/")


def swap_slashes(data: bytes) -> bytes:
    """A program holds its variants in this form, so that conda finds no path in them to rewrite."""
    return data.translate(_SWAP_SLASHES)


class CacheFile(NamedTuple):
    fields: dict[str, str]
    content: bytes


def _first_line(kind: str, body: bytes) -> bytes:
    return f"infini-jit-{kind} {CACHE_FILE_VERSIONS[kind]} {zlib.crc32(body)}".encode()


def write(kind: str, fields: dict[str, str], content: bytes) -> bytes:
    header = "".join(f"{name} {value}\n" for name, value in fields.items())
    body = header.encode() + b"\n" + content
    return _first_line(kind, body) + b"\n" + body


def read_fields(data: bytes) -> dict[str, str]:
    lines = data.partition(b"\n\n")[0].decode(errors="replace").split("\n")
    return {name: value for name, _, value in (line.partition(" ") for line in lines)}


def read(kind: str, data: bytes) -> CacheFile | None:
    """Return None if the file is damaged, or has a different version."""
    first, _, body = data.partition(b"\n")
    if first != _first_line(kind, body):
        return None
    return CacheFile(read_fields(body), body.partition(b"\n\n")[2])


def newer_version(kind: str, data: bytes) -> int:
    """Return the file's version if a later release wrote the file. Otherwise return 0."""
    found = re.match(rb"infini-jit-%s ([0-9]{1,9})" % kind.encode(), data)
    version = int(found[1]) if found else 0
    return version if version > CACHE_FILE_VERSIONS[kind] else 0


@dataclass(frozen=True)
class Binary:
    """A compiled kernel, and the values that are needed to launch it."""

    image: bytes
    symbol: str
    threads: int = 1
    shared_bytes: int = 0
    tensor_memory_columns: int = 0
    cluster: tuple[int, ...] = (1, 1, 1)
    # For each hidden scratch pointer: (bytes for each block, alignment).
    scratch: tuple[tuple[int, int], ...] = ()
    cooperative: bool = False
    dependent_launch: bool = False
    # If the card receives descriptors as tensor maps: the numbers of each descriptor's `map` field.
    tensor_maps: tuple[tuple[int, ...], ...] = ()
    # If the card does not use tensor maps: the number of flag bytes in each descriptor.
    descriptor_flags: int = 0
    # For a tuned kernel: READS and WRITES for each parameter, and then for computed addresses.
    accesses: tuple[int, ...] = ()
    vendor: tuple[int, ...] = ()  # Numbers that only the platform's Backend understands.
    # Only a build uses these two. See hint_costs.py.
    sizes: tuple[int, ...] = ()
    memory_instructions: int = 0


def write_variant(binary: Binary, places: list[tuple[int, int]], **names: str) -> bytes:
    """`places` has an (argument index, leaf index) pair for each of the kernel's parameters."""
    numbers = {
        "slots": [slot for slot, _ in places],
        "block": [binary.threads, binary.shared_bytes],
        "cluster": list(binary.cluster),
        "scratch": [number for pair in binary.scratch for number in pair],
        "cooperative": [int(binary.cooperative)],
        "dependent_launch": [int(binary.dependent_launch)],
    }
    numbers |= {f"map{i}": list(values) for i, values in enumerate(binary.tensor_maps)}
    if any(leaf for _, leaf in places):
        numbers["leaves"] = [leaf for _, leaf in places]
    if binary.tensor_memory_columns:
        numbers["tensor_memory"] = [binary.tensor_memory_columns]
    if binary.accesses:
        numbers["accesses"] = list(binary.accesses)
    if binary.vendor:
        numbers["vendor"] = list(binary.vendor)
    if binary.sizes:
        numbers["sizes"] = list(binary.sizes)
    if binary.memory_instructions:
        numbers["memory"] = [binary.memory_instructions]
    if binary.descriptor_flags:
        numbers["descriptor_flags"] = [binary.descriptor_flags]
    fields = names | {"symbol": binary.symbol}
    fields |= {name: " ".join(map(str, values)) for name, values in numbers.items()}
    return write("variant", fields, binary.image)
