import triton
import triton.language as tl
from amounts import AMOUNT

print("5\nok: a file may print as it is imported")


@triton.jit
def step(x, n, EXTRA: tl.constexpr):
    tl.store(x, tl.load(x) + AMOUNT * n + EXTRA)
