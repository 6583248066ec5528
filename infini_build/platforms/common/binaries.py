"""Reads facts from a compiled kernel, because Triton's metadata does not have them."""

import contextlib
import re
import struct
from collections.abc import Iterator

# A code object's metadata is MessagePack, where a byte for the size precedes a number above 127.
_VECTOR_REGISTERS = re.compile(rb"\.vgpr_count(?:([\0-\x7f])|\xcc(.)|\xcd(..))", re.DOTALL)
# In a cubin's section .nv.info, each entry starts with its form, its kind and its size.
_REGISTER_COUNT = struct.pack("<BBH", 4, 0x2F, 8)
_LLVM_SIZES = {"ptr": 8, "half": 2, "bfloat": 2, "float": 4, "double": 8}
_DAMAGE = (ValueError, OverflowError, LookupError, struct.error)


def parameter_sizes(text: str, symbol: str) -> list[int]:
    """Return the size of each parameter of a kernel in LLVM IR, or raise ValueError."""
    head = re.search(rf'^define [^@\n]*@"?{re.escape(symbol)}"?(\(.*)', text, re.MULTILINE)
    if head is None:
        raise ValueError(f"the kernel's LLVM IR does not define {symbol}")
    # A tensor map is passed by value, like an integer of its size.
    rest = re.sub(r"ptr[^,%]* byval\(\[(\d+) x i8\]\)", lambda m: f"i{int(m[1]) * 8}", head[1][1:])
    # Attributes have parentheses and commas of their own.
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


def registers(image: bytes) -> int | None:
    """Return the registers of one thread, or None if the format is not one that we can read."""
    if found := _VECTOR_REGISTERS.search(image):
        return int.from_bytes(b"".join(found.groups(b"")), "big")
    counts = []
    with contextlib.suppress(*_DAMAGE):
        for info in _sections(image, b".nv.info\0"):
            starts = (i for i in range(0, len(info), 4) if info.startswith(_REGISTER_COUNT, i))
            counts += [int.from_bytes(info[i + 8 : i + 12], "little") for i in starts]
    return max(counts, default=None)


def _sections(elf: bytes, prefix: bytes) -> Iterator[bytes]:
    if not elf.startswith(b"\x7fELF\x02\x01"):
        raise ValueError("not a 64-bit ELF file")
    (table,) = struct.unpack_from("<Q", elf, 0x28)
    size, count, names = struct.unpack_from("<3H", elf, 0x3A)
    headers = [struct.unpack_from("<I20xQQ", elf, table + i * size) for i in range(count)]
    for name, start, length in headers:
        if elf.startswith(prefix, headers[names][1] + name):
            yield elf[start : start + length]
