"""Reads a compiled kernel's real parameter list, because Triton's metadata does not have it."""

import re
import struct
from typing import Any

from ...model.targets import VENDOR_TARGETS

_BUNDLE = b"__CLANG_OFFLOAD_BUNDLE__"
_SECTION_NOTE = 7
_NOTE_METADATA = 32
_LLVM_SIZES = {"ptr": 8, "half": 2, "bfloat": 2, "float": 4, "double": 8}


def parameter_sizes(backend: str, stages: dict[str, str], image: bytes, symbol: str) -> list[int]:
    """Return each explicit parameter's size in bytes. Raise ValueError if they cannot be read."""
    if backend in VENDOR_TARGETS:
        # These vendors' binary formats are not public.
        return from_llvm(stages.get("llir", ""), symbol)
    if "ptx" in stages:
        return _from_ptx(stages["ptx"], symbol)
    try:
        return _from_code_object(_unbundle(image), symbol)
    except (
        ValueError,
        OverflowError,
        LookupError,
        TypeError,
        struct.error,
        StopIteration,
        RecursionError,
    ):
        # For example, the bundle may be compressed. The assembly lists the same parameters.
        return _from_assembly(stages.get("amdgcn", ""))


def _from_ptx(ptx: str, symbol: str) -> list[int]:
    entry = re.search(rf"\.entry\s+{re.escape(symbol)}\s*\(([^)]*)\)", ptx)
    if entry is None:
        raise ValueError(f"the kernel's PTX has no entry named {symbol}")
    found = re.findall(r"\.param\s+(?:\.align \d+\s+)?\.[a-z]+(\d+)[^,\[]*(?:\[(\d+)\])?", entry[1])
    return [max(int(bits) // 8, 1) * int(count or 1) for bits, count in found]


def from_llvm(text: str, symbol: str) -> list[int]:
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


def _from_assembly(assembly: str) -> list[int]:
    if "amdhsa.kernels" not in assembly:
        raise ValueError("neither the code object nor the assembly lists the kernel's parameters")
    found = re.findall(r"\.size:\s+(\d+)\s+(?:\.type_name:.*\s+)?\.value_kind:\s+(\w+)", assembly)
    return [int(size) for size, kind in found if not kind.startswith("hidden_")]


def _unbundle(image: bytes) -> bytes:
    if not image.startswith(_BUNDLE):
        return image
    position = len(_BUNDLE) + 8
    while True:
        offset, size, name_size = struct.unpack_from("<3Q", image, position)
        position += 24 + name_size
        if size and b"amdgcn" in image[position - name_size : position]:
            return image[offset : offset + size]


def _from_code_object(elf: bytes, symbol: str) -> list[int]:
    if not elf.startswith(b"\x7fELF\x02\x01"):
        raise ValueError("not a 64-bit ELF file")
    (table,) = struct.unpack_from("<Q", elf, 0x28)
    entry_size, count = struct.unpack_from("<2H", elf, 0x3A)
    for index in range(count):
        _, kind, _, _, position, size = struct.unpack_from("<2I4Q", elf, table + index * entry_size)
        end = position + size
        while kind == _SECTION_NOTE and position < end:
            name_size, data_size, note = struct.unpack_from("<3I", elf, position)
            data = position + 12 + (name_size + 3) // 4 * 4
            if note == _NOTE_METADATA:
                kernels = _MessagePack(elf[data : data + data_size]).read()["amdhsa.kernels"]
                kernel = next(kernel for kernel in kernels if kernel[".name"] == symbol)
                explicit = [
                    a for a in kernel.get(".args", []) if not a[".value_kind"].startswith("hidden_")
                ]
                return [argument[".size"] for argument in explicit]
            position = data + (data_size + 3) // 4 * 4
    raise ValueError("no metadata note")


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
