"""RMS normalisation for NumPy arrays and PyTorch tensors. Neither library is a dependency."""

import sys
from typing import Any

from norms import _native

__all__ = ["rms_norm"]


def rms_norm(x: Any, weight: Any, eps: float = 1e-6) -> Any:
    """Divide each row of `x` by its root mean square, and multiply it by `weight`."""
    # There is no need to import these libraries. A caller that has an array has already imported
    # the array's library.
    torch, numpy = sys.modules.get("torch"), sys.modules.get("numpy")
    stream = 0
    if torch and isinstance(x, torch.Tensor) and isinstance(weight, torch.Tensor):
        x, weight = x.detach().contiguous(), weight.detach().contiguous()
        out = torch.empty_like(x)
        if x.is_cuda:
            stream = torch.cuda.current_stream(x.device).cuda_stream
    elif numpy and isinstance(x, numpy.ndarray) and isinstance(weight, numpy.ndarray):
        x, weight = numpy.require(x, requirements="CA"), numpy.require(weight, requirements="CA")
        out = numpy.empty_like(x)
    else:
        raise TypeError("x and weight must both be NumPy arrays, or both PyTorch tensors.")
    _native.rms_norm(x, weight, out, eps, stream)
    return out
