"""The processors that CPU kernels are compiled for."""

from typing import NamedTuple


class Machine(NamedTuple):
    elf_number: int
    macro: str  # What its compilers define.
    aliases: tuple[str, ...] = ()  # Other names that toolchain files give it.


# By the name that uname gives, which is a CPU variant's target.
MACHINES = {
    "x86_64": Machine(62, "__x86_64__", ("amd64", "x64", "x86-64")),
    "aarch64": Machine(183, "__aarch64__", ("arm64", "armv8", "armv8-a")),
    "ppc64le": Machine(21, "__powerpc64__", ("powerpc64le", "ppc64el")),
    "riscv64": Machine(243, "__riscv"),
    "loongarch64": Machine(258, "__loongarch64", ("loong64",)),
}
FIX = "Set CMAKE_SYSTEM_PROCESSOR and the compiler's target in the same toolchain file."


def usual_name(processor: str) -> str:
    given = processor.lower()
    return next((name for name, m in MACHINES.items() if given in {name, *m.aliases}), processor)


def machine_of(image: bytes) -> str:
    """What an ELF file is for. Empty for a 64-bit machine that is not listed above."""
    if not image.startswith(b"\x7fELF\x02\x01"):
        return "a machine that is not 64-bit and little-endian"
    number = int.from_bytes(image[18:20], "little")
    return next((name for name, each in MACHINES.items() if each.elf_number == number), "")
