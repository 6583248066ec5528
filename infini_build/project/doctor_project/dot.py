# mypy: ignore-errors
# A compiler may compile add.py even if it does not support the card's matrix instructions.
import triton
import triton.language as tl


@triton.jit
def square_tile(x, out, is_on, shift, scale):
    cells = tl.arange(0, 32)[:, None] * 32 + tl.arange(0, 32)[None, :]
    tile = tl.load(x + cells).to(tl.float16)
    result = tl.dot(tile, tile) * scale + (shift >> 32).to(tl.float32)
    tl.store(out + cells, tl.where(is_on, result, 0.0))
