"""A stand-in for PyTorch's CPU tensors. It has only the parts that a launch and `record` use."""

from types import SimpleNamespace

import numpy as np


class Tensor:
    device = SimpleNamespace(type="cpu")

    def __init__(self, array):
        self.array = array
        self.dtype, self.shape = str(array.dtype), array.shape

    def __getitem__(self, index):
        return Tensor(self.array[index])

    def data_ptr(self):
        return self.array.ctypes.data

    def stride(self):
        return tuple(step // self.array.itemsize for step in self.array.strides)

    def untyped_storage(self):
        whole = self.array if self.array.base is None else self.array.base
        return SimpleNamespace(data_ptr=lambda: whole.ctypes.data, nbytes=lambda: whole.nbytes)

    def zero_(self):
        self.array[...] = 0

    def tolist(self):
        return self.array.tolist()


def from_numpy(array):
    return Tensor(np.array(array))
