import triton
import triton.language as tl


@triton.autotune([triton.Config({"BLOCK": n}) for n in (4, 8)], key=[])
@triton.heuristics({"TWICE": lambda a: a["MODE"] == "twice"})
@triton.jit
def fill(out, restrict, n, MODE: tl.constexpr, TWICE: tl.constexpr, BLOCK: tl.constexpr, extra=0):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + i, restrict * (2 if TWICE else 1) + extra, mask=i < n)


@triton.jit
def mixed(out, parts, tiles, KIND: tl.constexpr):
    total = tl.load(parts[0]) * parts[1][0] + parts[1][1] + tl.sum(tiles.load([0, 0]))
    tl.store(out, total.to(KIND[0]).to(tl.float32) + KIND[1])
