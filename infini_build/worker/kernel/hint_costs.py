"""Facts about a compiled kernel, from which a build finds the hints that it can do without."""

import re
from collections.abc import Mapping

from ..cpu.core.ir import parse

_COMPARES = {"arith.cmpi", "scf.for"}
# The instructions that use global memory, in the last stage that is text.
_MEMORY = {
    "ptx": r"\b(?:ld|st|atom|red)[\w.:]*\.global|\bcp\.async\.c[ag]",
    "amdgcn": r"\b(?:global|buffer|flat)_(?:load|store|atomic)",
    "llir": r"\b(?:load|store)\b.*addrspace\(1\)",
}


def count_memory_instructions(stages: Mapping[str, object]) -> int:
    """A kernel that loses an important hint needs several narrow accesses for each wide one."""
    stage = next((name for name in _MEMORY if name in stages), None)
    return sum(1 for _ in re.finditer(_MEMORY[stage], str(stages[stage]))) if stage else 0


def find_sizes(generic_ir: str, count: int) -> tuple[int, ...]:
    """Return the numbers of the parameters that limit a mask or a loop. A stride does not."""
    functions = parse(generic_ir).functions
    kernel = next(f for f in functions if "private" not in f.attributes.get("sym_visibility", ""))
    parameters = kernel.regions[0][0].arguments
    if len(parameters) != count:
        return ()
    origins = {name: {number} for number, name in enumerate(parameters)}
    sizes: set[int] = set()
    for operation in kernel.walk():
        operands = operation.operands[:2] if operation.name == "scf.for" else operation.operands
        used = set().union(*(origins.get(name, ()) for name in operands))
        sizes |= used if operation.name in _COMPARES else set()
        is_data = operation.name in {*_COMPARES, "tt.addptr", "tt.load"}
        origins |= dict.fromkeys(operation.results, set() if is_data else used)
    return tuple(sorted(sizes))
