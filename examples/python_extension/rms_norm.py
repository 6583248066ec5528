import triton
import triton.language as tl


@triton.jit
def rms_norm(x, weight, out, width, eps, BLOCK: tl.constexpr):
    start = tl.program_id(0).to(tl.int64) * width
    squares = tl.zeros([BLOCK], tl.float32)
    for first in range(0, width, BLOCK):
        i = first + tl.arange(0, BLOCK)
        part = tl.load(x + start + i, mask=i < width, other=0).to(tl.float32)
        squares += part * part
    factor = 1 / tl.sqrt(tl.sum(squares) / width + eps)
    for first in range(0, width, BLOCK):
        i = first + tl.arange(0, BLOCK)
        part = tl.load(x + start + i, mask=i < width).to(tl.float32)
        gain = tl.load(weight + i, mask=i < width).to(tl.float32)
        tl.store(out + start + i, part * factor * gain, mask=i < width)
