"""Runs a Python launch on the CPU device, for a machine that has no card."""

import ctypes
import math
import struct
import tempfile
import threading
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...model import descriptors
from ...model.job import Job
from ...model.signature import Item, parse_item
from ...platforms import CPU
from ..cpu import build as cpu
from ..triton import installation
from ..triton.decorators import DecoratedKernel
from ..triton.functions import JitFunction, is_jit_function
from ..triton.options import Options
from ..triton.toolchain import Toolchain
from ..triton.values import FakePointer, descriptor_flags, fake_descriptor, is_descriptor
from ..triton.watching import PythonCall, grid_of, unwatched
from .arguments import Tensor, describe, leaves, tensors

_FLOATS = {"fp16": "<e", "fp32": "<f", "fp64": "<d"}


class _CpuKernel(ctypes.Structure):
    """See cpu_kernel.h."""

    _fields_ = (
        ("version", ctypes.c_uint32),
        ("argument_count", ctypes.c_uint32),
        ("argument_sizes", ctypes.c_void_p),
        ("workspace_bytes", ctypes.c_uint64),
        (
            "run",
            ctypes.CFUNCTYPE(
                ctypes.c_bool, *[ctypes.c_void_p] * 2, *[ctypes.c_uint64] * 2, ctypes.c_void_p
            ),
        ),
    )


class _Variant(NamedTuple):
    ir: str
    combined_ir: str
    items: dict[str, Item]


def _without_memory(value: Any) -> object:
    """Replace tensors by fake pointers, so that Triton sees the same arguments as in a build."""
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(_without_memory, value))
    if is_descriptor(value):
        return fake_descriptor(parse_item(describe(value).item))
    return FakePointer(Tensor.of(value).item) if hasattr(value, "data_ptr") else value


def _words(item: Item, value: Any) -> Iterator[int]:
    """The kernel's parameters for one argument, as native/src/arguments passes them."""
    if item.block:
        passed = describe(value)
        flags = [passed.pads_with_nan, passed.rounds_to_tf32][: descriptor_flags()]
        parts = {"base": [value.base.data_ptr()], "shape": value.shape, "strides": value.strides}
        parts["flags"] = flags
        yield from (word for part, _ in descriptors.PLAIN for word in parts[part])
    elif item.pointer:
        yield 0 if value is None else value.data_ptr()
    elif item.type == "bf16":
        yield int.from_bytes(struct.pack("<f", value)[2:], "little")
    elif item.type in _FLOATS:
        narrow = ctypes.c_float(value).value if item.type == "fp32" else value
        yield int.from_bytes(struct.pack(_FLOATS[item.type], narrow), "little")
    else:
        yield int(value)


class CpuDevice:
    def __init__(self, architecture: str, directory: str) -> None:
        self._architecture, self._directory = architecture, directory
        self._toolchain = Toolchain(Job("", "", CPU), architecture)
        self._options = Options(self._toolchain).usable
        self._lock = threading.Lock()
        self._variants: dict[object, _Variant] = {}
        self._loaded: dict[str, _CpuKernel] = {}

    def _values(self, call: PythonCall) -> dict[str, Any]:
        function = JitFunction(call.kernel)
        given = call.arguments(function)
        if missing := [
            p.name for p in function.parameters if not (p.name in given or p.has_default)
        ]:
            raise TypeError(f"{function.name} is launched without its argument {missing[0]}")
        return {p.name: given.get(p.name, p.default) for p in function.parameters}

    def variant(self, call: PythonCall) -> _Variant:
        """Run Triton's front end, which raises the same errors as for a GPU."""
        return self._variant(call, self._values(call))

    def _variant(self, call: PythonCall, values: dict[str, Any]) -> _Variant:
        function = JitFunction(call.kernel)
        options = {n: v for n, v in call.named.items() if n in self._options and n not in values}
        ordinary = [
            p
            for p in function.parameters
            if not p.is_constexpr and not is_jit_function(values[p.name])
        ]
        shown = values | {p.name: _without_memory(values[p.name]) for p in ordinary}
        with self._lock, unwatched():
            bound = self._toolchain.bind(function, shown, options)
            items = {p.name: bound.item(p) for p in ordinary}
            key = call.kernel, repr(values | items), repr(options)
            if key not in self._variants:
                forms = self._toolchain.generic_ir(bound), self._toolchain.combined_ir(bound)
                self._variants[key] = _Variant(*forms, items)
            return self._variants[key]

    def _load(self, name: str, ir: str) -> _CpuKernel:
        with self._lock:
            if ir not in self._loaded:
                job = Job(name, name, CPU)
                binary = cpu.build(
                    cpu.to_cpp(ir, job, installation.DIRECTORY), job, self._architecture
                )
                with tempfile.NamedTemporaryFile(dir=self._directory, delete=False) as file:
                    file.write(binary.image)
                self._loaded[ir] = _CpuKernel.in_dll(
                    ctypes.CDLL(file.name), f"infini_cpu_kernel_{binary.symbol}"
                )
            return self._loaded[ir]

    def run(self, call: PythonCall) -> str:
        """Run the kernel on the calling thread, and return the IR that a GPU would get."""
        function, values = JitFunction(call.kernel), self._values(call)
        ir, combined_ir, items = self._variant(call, values)
        for name, tensor in tensors({name: values[name] for name in items}).items():
            if (kind := getattr(getattr(tensor.owner, "device", None), "type", "cpu")) != "cpu":
                raise ValueError(
                    f"{name} is on the device '{kind}', but there is no card to run "
                    f"{function.name} on"
                )
        kernel = self._load(function.name, ir)
        numbers = [
            word % 2**64
            for name, item in items.items()
            for leaf, (_, value) in zip(item.leaves, leaves(name, values[name]), strict=True)
            if leaf.passed
            for word in _words(leaf, value)
        ]
        words = (ctypes.c_uint64 * len(numbers))(*numbers)
        addresses = (ctypes.c_void_p * len(words))(
            *(ctypes.addressof(words) + 8 * i for i in range(len(words)))
        )
        grid, _ = grid_of(call, DecoratedKernel(function, []), {})
        alignment = 64
        workspace = ctypes.create_string_buffer(kernel.workspace_bytes + alignment)
        start = -(-ctypes.addressof(workspace) // alignment) * alignment
        if all(grid) and not kernel.run(
            addresses, (ctypes.c_uint32 * 3)(*grid), 0, math.prod(grid), start
        ):
            raise RuntimeError(f"an assertion in {function.name} failed; its message is on stderr")
        return combined_ir
