"""Reads facts from a compiled kernel, because Triton's metadata does not have them."""

import contextlib
import re
import struct
from collections.abc import Iterator

# A code object's metadata is MessagePack, where a byte for the size precedes a number above 127.
_NUMBER = rb"(?:([\0-\x7f])|\xcc(.)|\xcd(..)|\xce(....))"
_LLVM_SIZES = {"ptr": 8, "half": 2, "bfloat": 2, "float": 4, "double": 8}
_DAMAGE = (ValueError, OverflowError, LookupError, struct.error)


def parameter_sizes(text: str, symbol: str) -> list[int]:
    """Return the size of each parameter of a kernel in LLVM IR, or raise ValueError."""
    head = re.search(rf'^define [^@\n]*@"?{re.escape(symbol)}"?(\(.*)', text, re.MULTILINE)
    if head is None:
        raise ValueError(f"has LLVM IR that does not define {symbol}.")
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
            raise ValueError(f"has the parameter '{parameter}', whose size is unknown.")
    return sizes


def check_mlir_parameters(text: str, symbol: str, expected: list[int]) -> None:
    """Raise a ValueError unless the parameters of a function in MLIR have these sizes."""
    head = re.search(rf"func (?:public )?@{re.escape(symbol)}\((.*)", text)
    kinds = re.findall(r"%[\w$.-]+: ([!\w.]+)", head[1]) if head else ["nothing"]
    sizes = []
    for kind in kinds:
        if number := re.fullmatch(r"(?:i|b?f)(\d+)", kind):
            sizes.append(max(int(number[1]) // 8, 1))
        elif kind in {"memref", "!tt.ptr"}:
            sizes.append(8)
        else:
            raise other_parameters(kind, "only pointers and numbers")
    if sizes != expected:
        raise other_parameters(sizes, expected)


def other_parameters(actual: object, expected: object) -> ValueError:
    return ValueError(
        f"has parameters of {actual} bytes, but the launcher expects {expected}.\n"
        "  This Triton's calling convention is not supported. Use another release of Triton."
    )


def registers(image: bytes) -> int | None:
    """Return the registers of one thread, or None if the format is not one that we can read."""
    return _fact(image, rb"\.vgpr_count", 0x2F)


def spilled_bytes(image: bytes) -> int | None:
    """Return the bytes that one thread keeps in memory, because its registers are too few."""
    return _fact(image, rb"\.private_segment_fixed_size", 0x11)


def _fact(image: bytes, in_code_object: bytes, in_cubin: int) -> int | None:
    if found := re.search(in_code_object + _NUMBER, image, re.DOTALL):
        return int.from_bytes(b"".join(found.groups(b"")), "big")
    # In a cubin's section .nv.info, each entry starts with its form, its kind and its size.
    head, values = struct.pack("<BBH", 4, in_cubin, 8), []
    with contextlib.suppress(*_DAMAGE):
        for info in _sections(image, b".nv.info\0"):
            starts = (i for i in range(0, len(info), 4) if info.startswith(head, i))
            values += [int.from_bytes(info[i + 8 : i + 12], "little") for i in starts]
    return max(values, default=None)


def _sections(elf: bytes, prefix: bytes) -> Iterator[bytes]:
    if not elf.startswith(b"\x7fELF\x02\x01"):
        raise ValueError("not a 64-bit ELF file")
    (table,) = struct.unpack_from("<Q", elf, 0x28)
    size, count, names = struct.unpack_from("<3H", elf, 0x3A)
    headers = [struct.unpack_from("<I20xQQ", elf, table + i * size) for i in range(count)]
    for name, start, length in headers:
        if elf.startswith(prefix, headers[names][1] + name):
            yield elf[start : start + length]
