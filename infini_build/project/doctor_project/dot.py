# mypy: ignore-errors
# A compiler may compile add.py even if it does not support the card's matrix instructions.
import triton
import triton.language as tl


@triton.jit
def dot(out):
    cells = out + tl.arange(0, 32)[:, None] * 32 + tl.arange(0, 32)[None, :]
    tile = tl.load(cells)
    tl.store(cells, tl.dot(tile, tile))
