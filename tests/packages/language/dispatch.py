import cases
import triton
import triton.language as tl


@triton.jit
def dispatch(a, b, out, n, CASE: tl.constexpr, TEXT: tl.constexpr):
    """One launcher runs every case, so that the tests build only once."""
    if TEXT == "":
        getattr(cases, CASE)(a, b, out, n)
    else:
        getattr(cases, CASE)(a, b, out, n, TEXT)
