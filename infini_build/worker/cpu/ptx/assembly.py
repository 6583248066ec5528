"""tl.inline_asm_elementwise: puts elements in registers as Triton does, and runs the statements."""

import contextlib
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..core.ir import Operation, Type
from ..core.writer import MalformedError, UnsupportedError, Value, Writer, byte_size, cpp_type
from . import syntax
from .instructions import find_meaning
from .statements import write_statement
from .syntax import Register

OPERATION = "tt.elementwise_inline_asm"

_CONSTRAINT_BITS = {"b": 1, "c": 16, "h": 16, "r": 32, "f": 32, "l": 64, "d": 64}
# Launches do not overlap, so there is nothing to wait for.
_IDLE = {"griddepcontrol.wait", "griddepcontrol.launch_dependents"}


class _Slot(NamedTuple):
    """The elements of one tensor that share a register, given by their positions in a pack."""

    tensor: Value
    places: range

    @property
    def element_bits(self) -> int:
        return _bits(self.tensor)

    def shifts(self) -> list[tuple[int, int]]:
        """Return each position and its lowest bit. A scalar fills only the first position."""
        filled = (place for place in self.places if place < self.tensor.type.elements)
        return [(place, lane * self.element_bits) for lane, place in enumerate(filled)]


def _bits(tensor: Value) -> int:
    return 1 if tensor.type.element == "i1" else 8 * byte_size(tensor.type)


def _slots(tensors: list[Value], pack: int) -> list[_Slot]:
    slots = []
    for tensor in tensors:
        together = min(max(32 // _bits(tensor), 1), pack)
        if pack % together:
            raise UnsupportedError(
                f"inline assembly with pack={pack} for elements of type {tensor.type.element}"
            )
        slots += [_Slot(tensor, range(i, i + together)) for i in range(0, pack, together)]
    return slots


def _register(number: int, constraint: str, slot: _Slot) -> Register:
    letter = constraint.lstrip("=&")
    if letter not in _CONSTRAINT_BITS:
        raise UnsupportedError(f"the constraint {constraint} in inline assembly")
    bits, needed = _CONSTRAINT_BITS[letter], slot.element_bits * len(slot.places)
    # Releases of Triton differ in how they widen a pack, or a float.
    may_be_wider = len(slot.places) == 1 and letter not in "fd"
    if bits < needed or (bits > needed and not may_be_wider):
        raise UnsupportedError(
            f"the constraint {constraint} for {needed} bits of {slot.tensor.type.element} in "
            "inline assembly"
        )
    return Register(f"operand{number}", bits)


def _bind(text: str, outputs: list[_Slot], inputs: list[_Slot]) -> list[Register]:
    """Return each slot's register. A constraint that is a number refers to an output's register."""
    constraints = [item for item in "".join(text.split()).split(",") if not item.startswith("~")]
    slots = outputs + inputs
    if [item.startswith("=") for item in constraints] != [
        i < len(outputs) for i in range(len(slots))
    ]:
        raise MalformedError(
            f'the constraints "{text}" do not match the arguments and results of the inline '
            "assembly.\n"
            f"  Give {len(outputs)} for outputs, each with '=', and then {len(inputs)} for inputs."
        )
    registers = []
    for number, (constraint, slot) in enumerate(zip(constraints, slots, strict=True)):
        shared = constraint.isdecimal() and int(constraint) < len(outputs)
        owner = int(constraint) if shared else number
        registers.append(_register(owner, constraints[owner], slot))
    return registers


@contextlib.contextmanager
def _packs(out: Writer, kind: Type, pack: int) -> Iterator[Callable[[Value, int], str]]:
    """Loop over the packs, and yield a function that returns an element of the current pack.

    The elements of a pack are adjacent in row-major order.
    """
    if pack == 1 or not kind.shape:
        with out.braces(), out.loops(kind.shape) as index:
            yield lambda tensor, _: tensor.at(index)
    else:
        with out.loops([kind.elements // pack]) as (number,):
            yield lambda tensor, place: f"{tensor.storage}[{number} * {pack} + {place}]"


def inline_assembly(out: Writer, operation: Operation, operands: list[Value]) -> list[Value]:
    assembly = syntax.parse(operation.text("asm_string"))
    # Check instructions before constraints. For another vendor's assembly, an error that names the
    # instruction is more useful.
    steps = [(s, find_meaning(s.opcode)) for s in assembly.statements if s.opcode not in _IDLE]
    pack = operation.integer("packed_element")
    if pack < 1 or (operation.type.shape and operation.type.elements % pack):
        raise MalformedError(
            f"the inline assembly has pack={pack}, which is not valid.\n"
            "  Set pack to a positive number that divides the number of elements."
        )
    results = [out.variable(kind) for kind in operation.results.values()]
    outputs = _slots(results, pack)
    inputs = _slots([out.stored(operand) if pack > 1 else operand for operand in operands], pack)
    registers = _bind(operation.text("constraints"), outputs, inputs)
    bound = {f"${number}": register for number, register in enumerate(registers)}

    with _packs(out, operation.type, pack) as element:
        for register in dict.fromkeys(registers + assembly.registers):
            out.line(f"{register.cpp} {register.variable} = 0;")
        for slot, register in zip(inputs, registers[len(outputs) :], strict=True):
            for place, shift in slot.shifts():
                value = element(slot.tensor, place)
                out.line(f"{register.variable} |= BitsOf({value}) << {shift};")
        for statement, meaning in steps:
            out.line(write_statement(statement, meaning, bound))
        for slot, register in zip(outputs, registers, strict=False):
            read = "Integer" if slot.element_bits == 1 else "ptx::As"
            for place, shift in slot.shifts():
                value = f"{read}<{cpp_type(slot.tensor.type)}>({register.variable} >> {shift})"
                out.line(f"{element(slot.tensor, place)} = {value};")
    return results
