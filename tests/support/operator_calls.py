"""Calls operators through their C interface, with PyTorch's tensors. This needs PyTorch."""

import ctypes
import os

import torch
import triton

DEVICE = os.environ.get("TEST_DEVICE", "cpu").replace("nvidia", "cuda")
# Triton's interpreter cannot time a kernel, and on a GPU it takes minutes to compile every config.
triton.runtime.Autotuner._bench = lambda *_, **__: [0.0] * 3
NAMES = "int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 bfloat16 float32 float64 bool"
DTYPES = [getattr(torch, name) for name in [*NAMES.split(), "float8_e4m3fn", "float8_e5m2"]]


class CTensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("dtype", ctypes.c_int32),
        ("rank", ctypes.c_int32),
        ("shape", ctypes.c_int64 * 8),
        ("has_strides", ctypes.c_int32),
        ("strides", ctypes.c_int64 * 8),
    )


class Workspace(ctypes.Structure):
    _fields_ = (
        ("memory", ctypes.c_void_p),
        ("bytes", ctypes.c_size_t),
        ("is_callers", ctypes.c_uint64),
        ("state", ctypes.c_uint64 * 6),
    )


class CallError(Exception):
    def __init__(self, code, message):
        super().__init__(message)
        self.code = code


def to_c(value):
    if isinstance(value, torch.Tensor):
        layout = tuple(value.shape), 1, value.stride()
        return ctypes.byref(
            CTensor(value.data_ptr(), DTYPES.index(value.dtype), value.ndim, *layout)
        )
    kind = {bool: ctypes.c_int, int: ctypes.c_int64, float: ctypes.c_double}.get(type(value))
    return kind(value) if kind else value


class Operator:
    def __init__(self, library, name, results):
        self._library, self._name, self._count = ctypes.CDLL(str(library)), name, results
        self.workspace = Workspace()

    def _call(self, suffix, *given):
        message = ctypes.create_string_buffer(2000)
        function = getattr(self._library, self._name + suffix)
        if code := function(*map(to_c, given), message, ctypes.c_size_t(len(message))):
            raise CallError(code, message.value.decode())

    def results(self, *arguments):
        """Return new tensors for the results, and the size of the workspace."""
        found, size = [CTensor() for _ in range(self._count)], ctypes.c_size_t()
        self._call("_results", *arguments, *map(ctypes.byref, [*found, size]))
        tensors = [
            torch.full(x.shape[: x.rank], 77).to(DEVICE, DTYPES[x.dtype]) if x.rank >= 0 else None
            for x in found
        ]
        return tensors, size.value

    def into(self, *operands, stream=None):
        self._call("", ctypes.c_void_p(stream), ctypes.byref(self.workspace), *operands)

    def prepare(self, *operands):
        self._call("_prepare", ctypes.byref(self.workspace), *operands)

    def __call__(self, *arguments):
        tensors = self.results(*arguments)[0]
        self.into(*arguments, *tensors)
        return tensors


def random(*shape, dtype=torch.float32):
    values = torch.randn(shape) if dtype.is_floating_point else torch.randint(-9, 10, shape)
    return values.to(DEVICE, dtype)


def copied(value):
    """Copy a tensor with its gaps and its layout."""
    if not isinstance(value, torch.Tensor):
        return value
    count = value.untyped_storage().nbytes() // value.itemsize
    memory = value.as_strided([count], [1], 0).clone()
    return memory.as_strided(value.shape, value.stride(), value.storage_offset())


def flat(value):
    is_list = isinstance(value, tuple | list)
    return [x for each in value for x in flat(each)] if is_list else [value]


def compare(operator, function, *arguments, tolerance=None):
    """Compare the results, and what happens to the arguments. Return False if both calls fail."""
    theirs, ours = list(map(copied, arguments)), list(map(copied, arguments))
    try:
        expected = flat(function(*theirs))
    except (
        RuntimeError,
        IndexError,
        AssertionError,
        ValueError,
        ZeroDivisionError,
        TypeError,
    ) as error:
        try:
            operator(*ours)
        except CallError:
            return False
        raise AssertionError(f"only Python fails: {error}") from None
    found = operator(*ours)
    limits = {"rtol": tolerance, "atol": tolerance} if tolerance else {}
    for a, b in zip([*found, *ours], [*expected[: len(found)], *theirs], strict=True):
        torch.testing.assert_close(a, b, equal_nan=True, **limits)
    return True
