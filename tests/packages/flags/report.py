"""A kernel that stores its constants. Unsafe compiler flags would change these heuristics."""

import triton
import triton.language as tl

HEURISTICS = {
    "ORDERED": lambda args: args["x"] < 1.0 or args["x"] >= 1.0,
    "EXACT": lambda args: args["x"] * 3.0 == 0.30000000000000004,
    "FLOOR": lambda args: args["x"] == args["x"] and int(args["x"] // 0.01),
}


@triton.heuristics(HEURISTICS)
@triton.jit
def report(
    out,
    x,
    NOTE: tl.constexpr,
    STEP: tl.constexpr,
    ORDERED: tl.constexpr,
    EXACT: tl.constexpr,
    FLOOR: tl.constexpr,
):
    tl.store(out, ORDERED)
    tl.store(out + 1, EXACT)
    tl.store(out + 2, FLOOR)
    tl.store(out + 3, NOTE == "longer than a short string")
    tl.store(out + 4, STEP == 0.1)
