import cases
import triton
import triton.language as tl


@triton.jit
def dispatch(a, b, out, n, CASE: tl.constexpr):
    """One launcher serves every case, so that the tests build only once."""
    getattr(cases, CASE)(a, b, out, n)
