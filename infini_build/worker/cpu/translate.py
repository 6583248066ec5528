"""Walks a kernel's IR and writes its C++. Operations with regions are handled here."""

import collections
import contextlib
import graphlib
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ...model import debugging
from ...model.failures import KernelError
from ...model.job import Job
from . import atomics, eager_operations, shapes
from .core import contiguity
from .core.contiguity import Index
from .core.elementwise import LIBRARY_CALL_COST, find_formula
from .core.ir import Block, Module, Operation, Type
from .core.writer import (
    MalformedError,
    UnsupportedError,
    Value,
    Writer,
    byte_size,
    cpp_type,
    moved,
    string_literal,
)
from .lifetimes import accumulating_dots, ends_before_next_write
from .memory import Memory
from .pointer_loops import carry_offsets
from .ptx import assembly
from .scaled_dot import scaled_dot

SYMBOL = "kernel"

# Above this cost, a value is stored even if it is used only once. That limits our recursion depth.
_MOST_COST = 100
_EXITS = {
    "scf.yield",
    "scf.condition",
    "tt.return",
    "tt.reduce.return",
    "tt.scan.return",
    "tt.map_elementwise.return",
}
_SIMPLE_HANDLERS = (
    shapes.HANDLERS
    | atomics.HANDLERS
    | eager_operations.HANDLERS
    | {
        assembly.OPERATION: assembly.inline_assembly,
        "tt.dot_scaled": scaled_dot,
    }
)

_PROGRAM = """\
#include "{header}"

namespace {{

struct Workspace {{
  {arrays}
}};

// Debuggers and profilers show this name.
{place}[[gnu::noinline]] bool {name}(void* const* arguments, const uint32_t* pid,
    const uint32_t* grid, Workspace& __restrict w) {{
  {scalars}
{body}
  return true;
}}
{end_of_places}
constexpr uint8_t kArgumentSizes[] = {{{sizes}}};

}}  // namespace

INFINI_EXPORT_KERNEL({symbol}, Workspace, {name}, kArgumentSizes, {count});
"""


class _Translator:
    def __init__(self, module: Module, library: Path, job: Job) -> None:
        self._job = job
        self._module = module
        self._library = library
        self._out = Writer()
        self._memory = Memory(self._out)
        self._values: dict[str, Value] = {}
        self._uses: collections.Counter[str] = collections.Counter()
        self._callers: list[Operation] = []
        self._accumulating: set[int] = set()  # By the operation's id().
        self._handlers: dict[str, Callable[[Operation, list[Value]], list[Value]]] = {
            "scf.for": self._for,
            "scf.while": self._while,
            "scf.if": self._if,
            "tt.store": self._memory.store,
            "tt.call": self._call,
            "tt.reduce": self._reduce,
            "tt.scan": self._scan,
            "tt.map_elementwise": self._map,
            "tt.assert": self._assert,
        }

    def program(self) -> str:
        out = self._out
        kernel = next(
            f for f in self._module.functions if f.attributes.get("sym_visibility") != '"private"'
        )
        types = list(kernel.regions[0][0].arguments.values())
        with self._located(kernel):
            place = out.directive()
            arguments = [out.variable(kind) for kind in types]
            for number, argument in enumerate(arguments):
                out.line(
                    f"{argument.storage} = Load<{cpp_type(argument.type)}>(arguments[{number}]);"
                )
            self._function(kernel, arguments, [])
        names = {op.name for function in self._module.functions for op in function.walk()}
        return _PROGRAM.format(
            header="ptx.h" if assembly.OPERATION in names else "prelude.h",
            arrays="\n  ".join(out.arrays),
            scalars="\n  ".join(out.scalars),
            body="\n".join(out.lines),
            sizes=", ".join(str(byte_size(kind)) for kind in types) or "0",
            count=len(types),
            symbol=SYMBOL,
            name="triton_"
            + re.sub(r"\W", "_", self._job.kernel.rpartition(".")[2], flags=re.ASCII),
            place=place and place + "\n",
            end_of_places=place and '#line 1 "kernel.cc"',
        )

    def _users_line(self, operation: Operation) -> tuple[str, int] | None:
        """The innermost line that is the user's, not Triton's own."""
        for source in (operation, *reversed(self._callers)):
            for path, line in self._module.places(source.location):
                if not Path(path).is_relative_to(self._library):
                    return path, line
        return None

    def _place(self, operation: Operation) -> str:
        found = self._users_line(operation)
        return f"{found[0]}:{found[1]}" if found else "the kernel"

    @contextlib.contextmanager
    def _located(self, operation: Operation) -> Iterator[None]:
        self._callers.append(operation)
        outer = self._out.place
        if debugging.DEBUG in self._job.compiler:
            self._out.place = self._users_line(operation)
        try:
            yield
        except UnsupportedError as error:
            raise KernelError(
                f"{self._place(operation)}: the CPU device does not support {error}.\n"
                "  Rewrite this line with other operations, or build this kernel for a GPU."
            ) from None
        except MalformedError as error:
            raise KernelError(f"{self._place(operation)}: {error}") from None
        finally:
            self._callers.pop()
            self._out.place = outer

    def _operation(self, operation: Operation, rest_of_block: list[Operation]) -> None:
        operands = [self._values[name] for name in operation.operands]
        with self._located(operation):
            if operation.name == "tt.load":
                exact_lines = debugging.EXACT_LINES in self._job.compiler
                may_stay = not exact_lines and ends_before_next_write(operation, rest_of_block)
                results = [self._memory.load(operation, operands, may_stay)]
            elif id(operation) in self._accumulating:
                results = eager_operations.dot(self._out, operation, operands, in_place=True)
            elif handler := self._handlers.get(operation.name):
                results = handler(operation, operands)
            elif simple := _SIMPLE_HANDLERS.get(operation.name):
                results = simple(self._out, operation, operands)
            else:
                results = [self._elementwise(operation, operands)]
            for name, value in zip(operation.results, results, strict=True):
                worth_keeping = value.cost > (
                    LIBRARY_CALL_COST if self._uses[name] > 1 else _MOST_COST
                )
                self._values[name] = self._out.stored(value) if worth_keeping else value

    def _elementwise(self, operation: Operation, operands: list[Value]) -> Value:
        formula = find_formula(operation, [operand.type for operand in operands])
        if formula is None:
            raise UnsupportedError(f"the operation {operation.name}")

        def element(index: Index) -> str:
            # A select's condition may be one scalar for the whole tensor.
            return formula.text.format(*(o.at(index if o.type.shape else ()) for o in operands))

        cost = formula.cost + sum(operand.cost for operand in operands)
        result = self._out.computed(operation.type, element, cost)
        found = (
            contiguity.combine(operation, [(o.trend(axis), o.at) for o in operands], result.at)
            for axis in range(len(operation.type.shape))
        )
        return replace(result, trends=tuple(found))

    def _block(self, block: Block, arguments: Sequence[Value]) -> list[Value]:
        """Write every operation except the terminator, and return the terminator's operands."""
        self._values.update(zip(block.arguments, arguments, strict=True))
        *body, terminator = block.operations
        for position, operation in enumerate(body):
            self._operation(operation, block.operations[position + 1 :])
        return [self._values[name] for name in terminator.operands]

    def _region(
        self, blocks: list[Block], arguments: Sequence[Value], types: Sequence[Type]
    ) -> list[Value]:
        """Write a region and return its results. Early returns may have split it into blocks."""
        out = self._out
        if len(blocks) == 1:
            return self._block(blocks[0], arguments)
        results = [out.variable(kind) for kind in types]
        end = out.name("end")
        by_label = {block.label: block for block in blocks}
        labels = {label: out.name("block") for label in by_label}
        inputs = {
            b.label: [out.variable(kind) for kind in b.arguments.values()] for b in blocks[1:]
        }

        def jump(label: str, values: Sequence[Value]) -> None:
            out.assign_all(inputs[label], values)
            out.line(f"goto {labels[label]};")

        for label in self._order(blocks):
            out.line(f"{labels[label]}:;")
            values = self._block(by_label[label], inputs.get(label, arguments))
            terminator = by_label[label].operations[-1]
            if terminator.name == "cf.br":
                jump(terminator.successors[0], values)
            elif terminator.name == "cf.cond_br":
                split = 1 + len(inputs[terminator.successors[0]])
                with out.braces(f"if ({values[0].at(())})"):
                    jump(terminator.successors[0], values[1:split])
                jump(terminator.successors[1], values[split:])
            elif terminator.name in _EXITS:
                out.assign_all(results, values)
                out.line(f"goto {end};")
            else:
                raise UnsupportedError(f"the operation {terminator.name}")
        out.line(f"{end}:;")
        return results

    @staticmethod
    def _order(blocks: list[Block]) -> list[str]:
        """Put each block after its predecessors, so that values are defined before their uses."""
        sorter: graphlib.TopologicalSorter[str] = graphlib.TopologicalSorter()
        for block in blocks[1:]:
            sorter.add(block.label, blocks[0].label)
            for successor in block.operations[-1].successors:
                sorter.add(successor, block.label)
        try:
            return list(sorter.static_order())
        except graphlib.CycleError:
            raise UnsupportedError(
                "a loop that is made of branch operations (cf.br or cf.cond_br)"
            ) from None

    def _function(
        self, function: Operation, arguments: list[Value], types: list[Type]
    ) -> list[Value]:
        outer = self._values, self._uses
        self._values = {}
        self._uses = collections.Counter(name for op in function.walk() for name in op.operands)
        results = self._region(function.regions[0], arguments, types)
        self._values, self._uses = outer
        return results

    def _call(self, operation: Operation, operands: list[Value]) -> list[Value]:
        callee = operation.text("callee")
        function = next(f for f in self._module.functions if f.text("sym_name") == callee)
        return self._function(function, operands, list(operation.results.values()))

    def _for(self, operation: Operation, operands: list[Value]) -> list[Value]:
        out = self._out
        start, stop, step, *initial = operands
        carried = [out.fill(value.type, value.at) for value in initial]
        self._accumulating.update(map(id, accumulating_dots(operation.regions[0][0])))
        counter = out.variable(start.type)
        name = counter.storage
        view = "Unsigned" if "unsignedCmp" in operation.attributes else "Signed"
        test = f"{view}({name}) < {view}({stop.at(())})"
        with out.braces(f"for ({name} = {start.at(())}; {test}; {name} += {step.at(())})"):
            out.assign_all(carried, self._block(operation.regions[0][0], [counter, *carried]))
        return carried

    def _while(self, operation: Operation, operands: list[Value]) -> list[Value]:
        out = self._out
        carried = [out.fill(value.type, value.at) for value in operands]
        with out.braces("for (;;)"):
            condition, *passed = self._block(operation.regions[0][0], carried)
            results = [out.fill(value.type, value.at) for value in passed]
            out.line(f"if (!{condition.at(())}) break;")
            out.assign_all(carried, self._block(operation.regions[1][0], results))
        return results

    def _if(self, operation: Operation, operands: list[Value]) -> list[Value]:
        results = [self._out.variable(kind) for kind in operation.results.values()]
        for head, region in zip(
            (f"if ({operands[0].at(())})", "else"), operation.regions, strict=True
        ):
            if region:
                with self._out.braces(head):
                    for result, value in zip(results, self._block(region[0], []), strict=True):
                        self._out.assign(result, value.at)
        return results

    def _apply(
        self,
        operation: Operation,
        inputs: list[tuple[Value, Index]],
        outputs: list[Value],
        at: Index,
    ) -> None:
        """Run an operation's scalar region on some elements, and store its results."""
        out = self._out
        scalars = [out.variable(Type(value.type.element)) for value, _ in inputs]
        for scalar, (value, index) in zip(scalars, inputs, strict=True):
            out.line(f"{scalar.storage} = {value.at(index)};")
        types = [Type(output.type.element) for output in outputs]
        for output, result in zip(
            outputs, self._region(operation.regions[0], scalars, types), strict=True
        ):
            out.line(f"{output.at(at)} = {result.at(())};")

    def _reduce(self, operation: Operation, operands: list[Value]) -> list[Value]:
        """Repeatedly combine one half with the other half.

        This is as accurate as a GPU's tree reduction, and the compiler can vectorise it.
        """
        out = self._out
        axis = operation.integer("axis")
        shape = operands[0].type.shape
        parts = [out.fill(operand.type, operand.at) for operand in operands]
        left = out.name("n")
        sizes: list[int | str] = [*shape[:axis], f"{left} / 2", *shape[axis + 1 :]]
        with (
            out.braces(f"for (int {left} = {shape[axis]}; {left} > 1; {left} = ({left} + 1) / 2)"),
            out.loops(sizes) as i,
        ):
            far = moved(i, axis, f"{i[axis]} + ({left} + 1) / 2")
            self._apply(
                operation, [(part, index) for index in (i, far) for part in parts], parts, i
            )

        def first(part: Value) -> Callable[[Index], str]:
            return lambda i: part.at((*i[:axis], "0", *i[axis:]))

        return [
            out.fill(kind, first(part))
            for kind, part in zip(operation.results.values(), parts, strict=True)
        ]

    def _scan(self, operation: Operation, operands: list[Value]) -> list[Value]:
        axis = operation.integer("axis")
        shape = operands[0].type.shape
        parts = [self._out.fill(operand.type, operand.at) for operand in operands]
        with self._out.loops([*shape[:axis], shape[axis] - 1, *shape[axis + 1 :]]) as i:
            steps = (i[axis], f"{i[axis]} + 1")
            if operation.attributes.get("reverse") == "true":
                steps = (f"{shape[axis] - 1} - {i[axis]}", f"{shape[axis] - 2} - {i[axis]}")
            before, here = (moved(i, axis, step) for step in steps)
            self._apply(
                operation,
                [(part, index) for index in (before, here) for part in parts],
                parts,
                here,
            )
        return parts

    def _map(self, operation: Operation, operands: list[Value]) -> list[Value]:
        if operation.integer("pack") != 1:
            raise UnsupportedError("tl.map_elementwise with pack greater than 1")
        results = [self._out.variable(kind) for kind in operation.results.values()]
        with self._out.loops(operation.type.shape) as i:
            self._apply(operation, [(operand, i) for operand in operands], results, i)
        return results

    def _assert(self, operation: Operation, operands: list[Value]) -> list[Value]:
        message = string_literal(f"{self._place(operation)}: {operation.text('message')}")
        with self._out.loops(operands[0].type.shape) as i:
            self._out.line(f"if (!{operands[0].at(i)}) return AssertionFailed(pid, {message});")
        return []


def translate(module: Module, library: Path, job: Job) -> str:
    """`library` is Triton's directory. An error never points at a line in that directory."""
    for function in module.functions:
        carry_offsets(function.regions[0])
    return _Translator(module, library, job).program()
