"""Kernels that do almost nothing, so that a benchmark measures only the launch."""

import triton
import triton.language as tl


@triton.jit
def narrow(x, y, out, n):
    tl.store(out, tl.load(x) + tl.load(y) + n)


# fmt: off
@triton.jit
def wide(p0, p1, p2, p3, p4, p5, p6, p7, n0, n1, n2, n3, n4, n5, n6, n7, n8, n9,
         n10, n11, n12, n13, n14, n15, n16, n17, n18, n19, n20, n21):
    total = n0 + n1 + n2 + n3 + n4 + n5 + n6 + n7 + n8 + n9 + n10
    total += n11 + n12 + n13 + n14 + n15 + n16 + n17 + n18 + n19 + n20 + n21
    tl.store(p0, tl.load(p1) + tl.load(p2) + tl.load(p3) + tl.load(p4) + total)
    tl.store(p5, tl.load(p6) + tl.load(p7))
# fmt: on


@triton.autotune([triton.Config({"BLOCK": size}) for size in (64, 128)], key=["n"])
@triton.heuristics({"EVEN": lambda args: args["n"] % args["BLOCK"] == 0})
@triton.jit
def tuned(x, y, out, n, BLOCK: tl.constexpr, EVEN: tl.constexpr):
    tl.store(out, tl.load(x) + tl.load(y) + n + EVEN)
