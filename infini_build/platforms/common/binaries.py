"""Reads facts from a compiled kernel, because Triton's metadata does not have them."""

import contextlib
import re
import struct
from collections.abc import Iterator
from typing import Any

_BUNDLE = b"__CLANG_OFFLOAD_BUNDLE__"
_NOTE_METADATA = 32
# In a cubin's section .nv.info, each entry starts with its form, its kind and its size.
_REGISTER_COUNT = struct.pack("<BBH", 4, 0x2F, 8)
_LLVM_SIZES = {"ptr": 8, "half": 2, "bfloat": 2, "float": 4, "double": 8}
_DAMAGE = (ValueError, OverflowError, LookupError, TypeError, struct.error, RecursionError)


def sizes_in_ptx(ptx: str, symbol: str) -> list[int]:
    entry = re.search(rf"\.entry\s+{re.escape(symbol)}\s*\(([^)]*)\)", ptx)
    if entry is None:
        raise ValueError(f"the kernel's PTX has no entry named {symbol}")
    found = re.findall(r"\.param\s+(?:\.align \d+\s+)?\.[a-z]+(\d+)[^,\[]*(?:\[(\d+)\])?", entry[1])
    return [max(int(bits) // 8, 1) * int(count or 1) for bits, count in found]


def sizes_in_llvm(text: str, symbol: str) -> list[int]:
    head = re.search(rf'^define [^@\n]*@"?{re.escape(symbol)}"?(\(.*)', text, re.MULTILINE)
    if head is None:
        raise ValueError(f"the kernel's LLVM IR does not define {symbol}")
    # Attributes have parentheses and commas of their own.
    rest = head[1][1:]
    while (flatter := re.sub(r"\([^()]*\)", "", rest)) != rest:
        rest = flatter
    sizes = []
    for parameter in filter(None, map(str.strip, rest.partition(")")[0].split(","))):
        kind = "ptr" if "*" in parameter else parameter.split()[0]
        if integer := re.fullmatch(r"i(\d+)", kind):
            sizes.append(max(int(integer[1]) // 8, 1))
        elif kind in _LLVM_SIZES and "byval" not in parameter:
            sizes.append(_LLVM_SIZES[kind])
        else:
            raise ValueError(f"the size of the kernel's parameter '{parameter}' is unknown")
    return sizes


def sizes_in_code_object(image: bytes, assembly: str, symbol: str) -> list[int]:
    with contextlib.suppress(*_DAMAGE):
        (kernel,) = (each for each in _kernels(image) if each[".name"] == symbol)
        arguments = kernel.get(".args", [])
        return [a[".size"] for a in arguments if not a[".value_kind"].startswith("hidden_")]
    # For example, the bundle may be compressed. The assembly lists the same parameters.
    if "amdhsa.kernels" not in assembly:
        raise ValueError("neither the code object nor the assembly lists the kernel's parameters")
    found = re.findall(r"\.size:\s+(\d+)\s+(?:\.type_name:.*\s+)?\.value_kind:\s+(\w+)", assembly)
    return [int(size) for size, kind in found if not kind.startswith("hidden_")]


def registers(image: bytes) -> int | None:
    """Return the registers of one thread, or None if the format is not one that we can read."""
    with contextlib.suppress(*_DAMAGE):
        counts = [int(kernel[".vgpr_count"]) for kernel in _kernels(image)]
        for info in _sections(image, b".nv.info\0"):
            starts = (i for i in range(0, len(info), 4) if info.startswith(_REGISTER_COUNT, i))
            counts += [int.from_bytes(info[i + 8 : i + 12], "little") for i in starts]
        return max(counts, default=None)
    return None


def _unbundle(image: bytes) -> bytes:
    if not image.startswith(_BUNDLE):
        return image
    position = len(_BUNDLE) + 8
    while True:
        offset, size, name_size = struct.unpack_from("<3Q", image, position)
        position += 24 + name_size
        if size and b"amdgcn" in image[position - name_size : position]:
            return image[offset : offset + size]


def _sections(image: bytes, prefix: bytes) -> Iterator[bytes]:
    elf = _unbundle(image)
    if not elf.startswith(b"\x7fELF\x02\x01"):
        raise ValueError("not a 64-bit ELF file")
    (table,) = struct.unpack_from("<Q", elf, 0x28)
    size, count, names = struct.unpack_from("<3H", elf, 0x3A)
    headers = [struct.unpack_from("<I20xQQ", elf, table + i * size) for i in range(count)]
    for name, start, length in headers:
        if elf.startswith(prefix, headers[names][1] + name):
            yield elf[start : start + length]


def _kernels(image: bytes) -> Iterator[Any]:
    """Yield the metadata of each kernel of a code object."""
    for notes in _sections(image, b".note"):
        position = 0
        while position < len(notes):
            name_size, data_size, kind = struct.unpack_from("<3I", notes, position)
            data = position + 12 + (name_size + 3) // 4 * 4
            if kind == _NOTE_METADATA:
                yield from _MessagePack(notes[data : data + data_size]).read()["amdhsa.kernels"]
            position = data + (data_size + 3) // 4 * 4


class _MessagePack:
    """Reads the subset of MessagePack that code objects use. The worker cannot use a library."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._position = 0

    def _take(self, count: int) -> bytes:
        self._position += count
        if self._position > len(self._data):
            raise ValueError("truncated metadata")
        return self._data[self._position - count : self._position]

    def _number(self, size: int) -> int:
        return int.from_bytes(self._take(size), "big")

    def read(self) -> Any:
        tag = self._number(1)
        if tag < 0x80:
            return tag
        if tag < 0x90 or tag in {0xDE, 0xDF}:
            count = tag - 0x80 if tag < 0x90 else self._number(2 << (tag - 0xDE))
            return {self.read(): self.read() for _ in range(count)}
        if tag < 0xA0 or tag in {0xDC, 0xDD}:
            count = tag - 0x90 if tag < 0xA0 else self._number(2 << (tag - 0xDC))
            return [self.read() for _ in range(count)]
        if tag < 0xC0 or 0xD9 <= tag <= 0xDB:
            count = tag - 0xA0 if tag < 0xC0 else self._number(1 << (tag - 0xD9))
            return self._take(count).decode()
        if 0xCC <= tag <= 0xCF:
            return self._number(1 << (tag - 0xCC))
        if tag in {0xC0, 0xC2, 0xC3}:
            return tag == 0xC3
        raise ValueError(f"unknown tag {tag:#x}")
