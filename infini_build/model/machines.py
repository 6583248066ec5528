"""The processors that CPU kernels are compiled for."""

from typing import NamedTuple


class Machine(NamedTuple):
    elf_number: int
    macro: str  # The macro that compilers define for this machine.
    aliases: tuple[str, ...] = ()  # Other names that toolchain files give it.


# The keys are the names that uname prints. A CPU variant's target is such a name.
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
    """Return the machine that an ELF file was compiled for.

    The result is empty for a 64-bit machine that is not in MACHINES.
    """
    if not image.startswith(b"\x7fELF\x02\x01"):
        return "a machine that is not 64-bit and little-endian"
    number = int.from_bytes(image[18:20], "little")
    return next((name for name, each in MACHINES.items() if each.elf_number == number), "")
