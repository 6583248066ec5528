import triton.language as tl

AMOUNT = tl.constexpr(1)
