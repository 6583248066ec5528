"""Subtracts a fraction of each row's sum from the row, in the style of InfiniOps' kernels."""

import functools

import ninetoothed
import ninetoothed.language as ntl
from ninetoothed import Tensor


def arrangement(source, target, share, block):
    def in_rows(tensor):
        rows = tensor.tile((1, block)).tile((1, -1))
        rows.dtype = rows.dtype.squeeze(0)
        return rows

    return in_rows(source), in_rows(target), share


def application(source, target, share):
    sums = ntl.zeros(source.dtype.shape, dtype=ntl.float32)
    for part in range(source.shape[0]):
        sums += source[part]
    for part in range(source.shape[0]):
        target[part] = source[part] - share * ntl.sum(sums)


def premake(block):
    tensors = (Tensor(2, other=0), Tensor(2), Tensor(0, dtype=ninetoothed.float32))
    return functools.partial(arrangement, block=block), application, tensors


fixed = ninetoothed.make(*premake(32), num_warps=2)
tuned = ninetoothed.make(*premake(ninetoothed.block_size(32, 64)))
