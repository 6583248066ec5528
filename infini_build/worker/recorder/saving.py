"""Saves a call's buffers, before and after its launch. See docs/formats.md."""

import ctypes
import fcntl
import os
import sys
from pathlib import Path
from typing import Any, NamedTuple

from ...model.formats import SAVED_CALL_VERSION
from .arguments import Tensor

# A saved buffer keeps its address modulo this number, so every alignment hint stays true.
_ALIGNMENT = 256
# This file has the total size of the saved calls, so that no process needs to list them.
_TOTAL = "total"


class UnsavedError(Exception):
    """Says why a call is not saved."""


def append_line(directory: str, line: str) -> None:
    # One write to a file in append mode, so that threads and forked children can share it.
    with Path(directory, f"{os.getpid()}.launches").open("ab", buffering=0) as file:
        file.write(f"{line}\n".encode())


class _Storage(NamedTuple):
    address: int
    size: int
    tensor: Tensor

    def read(self) -> bytes:
        owner, address = self.tensor.owner, self.address
        if owner.device.type != "cpu":
            torch = sys.modules["torch"]
            # Outside inference mode, since set_ changes a tensor in place.
            with torch.inference_mode(False), torch.no_grad():
                whole = torch.empty(0, dtype=torch.uint8, device=owner.device)
                copy = whole.set_(owner.untyped_storage()).cpu()
            address = copy.data_ptr()
        return bytes((ctypes.c_char * self.size).from_address(address)) if self.size else b""


class _Buffer(NamedTuple):
    """Overlapping storages form one buffer, so that their tensors still share memory in C++."""

    start: int
    end: int
    storages: list[_Storage]

    def read(self) -> bytearray:
        data = bytearray(self.end - self.start)
        for storage in self.storages:
            offset = storage.address - self.start
            data[offset : offset + storage.size] = storage.read()
        return data


def _buffers(tensors: dict[str, Tensor]) -> list[_Buffer]:
    storages = {}
    for name, tensor in tensors.items():
        if not hasattr(tensor.owner, "untyped_storage"):
            raise UnsavedError(
                f"{name} is not a PyTorch tensor, so the size of its memory is unknown"
            )
        storage = tensor.owner.untyped_storage()
        storages[storage.data_ptr(), storage.nbytes()] = tensor
    buffers: list[_Buffer] = []
    for (address, size), tensor in sorted(storages.items(), key=lambda item: item[0]):
        if not buffers or address >= buffers[-1].end:
            buffers.append(_Buffer(address, address, []))
        buffers[-1] = buffers[-1]._replace(end=max(buffers[-1].end, address + size))
        buffers[-1].storages.append(_Storage(address, size, tensor))
    return buffers


class SavedCall:
    def __init__(self, tensors: dict[str, Tensor], directory: Path, limit: int) -> None:
        """Read the buffers as they are before the launch."""
        torch = sys.modules.get("torch")
        if torch and torch.cuda.is_initialized() and torch.cuda.is_current_stream_capturing():
            raise UnsavedError("the launch was captured in a graph, so it did not run")
        self._tensors, self._directory, self._limit = tensors, directory, limit
        self._buffers = _buffers(tensors)
        self._check_room(sum(buffer.end - buffer.start for buffer in self._buffers))
        self._before = [buffer.read() for buffer in self._buffers]

    def _saved_bytes(self) -> int:
        path = self._directory / _TOTAL
        return int(path.read_bytes()) if path.exists() else 0

    def _write(self, name: str, parts: list[bytearray]) -> None:
        temporary = self._directory / f"{os.getpid()}.tmp"
        with temporary.open("wb") as file:
            file.writelines(parts)
        temporary.replace(self._directory / name)

    def _check_room(self, size: int) -> None:
        if size + self._saved_bytes() > self._limit:
            raise UnsavedError(
                f"the buffers do not fit in what is left of {self._limit >> 20} MiB (--max-saved)"
            )

    def _tensor_line(self, name: str, tensor: Tensor) -> str:
        storage = tensor.owner.untyped_storage().data_ptr()
        number = max(i for i, buffer in enumerate(self._buffers) if buffer.start <= storage)
        # An empty view has no address.
        offset = max(tensor.address - self._buffers[number].start, 0)
        numbers = [number, offset, len(tensor.shape), *tensor.shape, *tensor.strides]
        return f"tensor {name} {tensor.dtype} {' '.join(map(str, numbers))}"

    def finish(self, name: str, kernel: str, first_ir: str, results: dict[str, Any]) -> None:
        """Read the buffers again, and write the file. `results` has a function's tensors."""
        if "tt.int_to_ptr" in first_ir:
            raise UnsavedError(
                "the kernel converts integers to pointers, so a tensor may contain addresses that "
                "are not valid in another process"
            )
        lines = [f"infini-jit-call {SAVED_CALL_VERSION}", f"kernel {kernel}"]
        lines.append(f"dot {int('tt.dot' in first_ir)}")
        parts = []
        for buffer, before in zip(self._buffers, self._before, strict=True):
            after = buffer.read()
            parts += [before] if after == before else [before, after]
            lines.append(f"buffer {buffer.start % _ALIGNMENT} {len(before)} {int(after != before)}")
        lines += [self._tensor_line(*named) for named in self._tensors.items()]
        for number, (key, result) in enumerate(results.items(), len(self._buffers)):
            x = Tensor.of(result.new_empty(result.shape).copy_(result.detach()))
            # With all bits set, a float is NaN. So an element that C++ does not write is wrong.
            parts += [bytearray(b"\xff" * x.span), bytearray(_Storage(x.address, x.span, x).read())]
            layout = " ".join(map(str, [number, 0, len(x.shape), *x.shape, *x.strides]))
            lines += [f"buffer 0 {x.span} 1", f"tensor {key} {x.dtype} {layout}"]
        parts.insert(0, bytearray("\n".join([*lines, "", ""]).encode()))
        # All the program's threads and processes share the limit.
        with (self._directory / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            size = sum(map(len, parts))
            self._check_room(size)
            # Another process may have saved the same call, under the same name.
            path = self._directory / name
            replaced = path.stat().st_size if path.exists() else 0
            self._write(name, parts)
            self._write(_TOTAL, [bytearray(b"%d" % (self._saved_bytes() + size - replaced))])
