"""Makes a kernel safe to start while the kernel before it still runs. See docs/batches.md."""

import contextlib
import re
import subprocess
import tempfile
from collections.abc import Iterator
from typing import Any

from .installation import DIRECTORY

_WAIT = "griddepcontrol.wait"
_RELEASE = "griddepcontrol.launch_dependents"
# The start of a kernel, for as long as it only reads its parameters and computes addresses.
_PROLOGUE = re.compile(
    r"""
    ^(?:\.visible\s+)?\.entry\s[^{]*\{
    (?:\s*(?:
        (?://|\.(?:loc|local|reg)\s)[^\n]*
      | \$L__(?:func_begin|tmp)\d+:
      | (?:ld\.param|add|and|bfe|cvta?|div|mad|max|min|mov|mul|or|rem|selp|setp|sh[lr]|sub|xor)
        \.[^;]*;
    ))*
    """,
    re.MULTILINE | re.VERBOSE,
)
# Notes on scheduling, which start with & or ?, may follow an instruction.
_INSTRUCTION = re.compile(r"^\s*/\*[0-9a-f]+\*/\s*(.*?)\s*[&?;]", re.MULTILINE)
# An operand in brackets is in memory, but c[bank][offset] is a parameter or a constant. A backquote
# starts the target of a jump.
_CONSTANT = re.compile(r"\bc\[[^]]*\]\[[^]]*\]")
_HAS_EFFECT = re.compile(r"[\[`]|\b(?:ACQBULK|PREEXIT|EXIT|BRX|JM[PX]|CALL|RET|TEX|TLD|TX[DQ])")


def has_wait(ptx: str) -> bool:
    return _WAIT in ptx


def add_wait(ptx: str) -> str:
    # The release follows the wait. The next kernel may then assume, as it could without OVERLAP,
    # that all kernels before this one have finished.
    added = f"{_WAIT};" if _RELEASE in ptx else f"{_WAIT};\n\t{_RELEASE};"
    return _PROLOGUE.sub(lambda prologue: f"{prologue[0]}\n\t{added}", ptx)


@contextlib.contextmanager
def adding_wait(backend: Any) -> Iterator[None]:
    kind = type(backend)
    add_stages = kind.add_stages

    def with_wait(self: Any, stages: dict[str, Any], *more: Any) -> None:
        add_stages(self, stages, *more)
        make_ptx = stages["ptx"]
        stages["ptx"] = lambda *given: add_wait(make_ptx(*given))

    kind.add_stages = with_wait
    try:
        yield
    finally:
        kind.add_stages = add_stages


def above_wait(sass: str, symbol: str) -> str:
    """Return what stops the wait from being the first effect of the kernel, or an empty string."""
    for instruction in _INSTRUCTION.findall(sass.partition(f"\n.text.{symbol}:")[2]):
        if _HAS_EFFECT.search(_CONSTANT.sub("", instruction)):
            return "" if instruction == "ACQBULK" else f"its machine code starts with {instruction}"
    return "its machine code has no wait"


def check(cubin: bytes, symbol: str) -> str:
    """The assembler may move instructions. Return why this code must not overlap, if so."""
    with tempfile.NamedTemporaryFile(suffix=".cubin") as file:
        file.write(cubin)
        file.flush()
        command = [str(DIRECTORY / "backends/nvidia/bin/nvdisasm"), "-c", "-ndf", file.name]
        try:
            sass = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        except (FileNotFoundError, subprocess.CalledProcessError):
            return "Triton's nvdisasm cannot read its machine code"
    return above_wait(sass, symbol)
