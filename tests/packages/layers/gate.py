import triton
import triton.language as tl


@triton.jit
def gate(out, both, WIDTH: tl.constexpr):
    """Multiply the SiLU of each row's first half by the row's second half."""
    row, columns = tl.program_id(0), tl.arange(0, WIDTH)
    first = tl.load(both + row * 2 * WIDTH + columns).to(tl.float32)
    second = tl.load(both + row * 2 * WIDTH + WIDTH + columns).to(tl.float32)
    tl.store(out + row * WIDTH + columns, first * tl.sigmoid(first) * second)
