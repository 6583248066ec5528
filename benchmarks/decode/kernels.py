"""The kernels of one decode step of a small transformer, for one sequence."""

import triton
import triton.language as tl


@triton.jit
def embed(table, token, out, WIDTH: tl.constexpr):
    i = tl.arange(0, WIDTH)
    tl.store(out + i, tl.load(table + tl.load(token) * WIDTH + i))


@triton.jit
def norm(x, weight, out, WIDTH: tl.constexpr):
    """RMS normalisation of one row for each program."""
    i = tl.arange(0, WIDTH)
    row = tl.program_id(0) * WIDTH
    values = tl.load(x + row + i).to(tl.float32)
    weights = tl.load(weight + i).to(tl.float32)
    tl.store(out + row + i, values * tl.rsqrt(tl.sum(values * values) / WIDTH + 1e-6) * weights)


@triton.jit
def project(
    matrix, x, out, WIDTH: tl.constexpr, ADD: tl.constexpr, ROWS: tl.constexpr, BLOCK: tl.constexpr
):
    """Multiply a matrix by a vector. With ADD, add the product to `out`."""
    rows = tl.program_id(0) * ROWS + tl.arange(0, ROWS)
    total = tl.zeros((ROWS, BLOCK), tl.float32)
    for start in tl.static_range(0, WIDTH, BLOCK):
        i = start + tl.arange(0, BLOCK)
        tile = tl.load(matrix + rows[:, None] * WIDTH + i[None, :]).to(tl.float32)
        total += tile * tl.load(x + i).to(tl.float32)[None, :]
    before = tl.load(out + rows).to(tl.float32) if ADD else 0.0
    tl.store(out + rows, before + tl.sum(total, 1))


@triton.jit(do_not_specialize=["position"])
def rotate(heads, position, HEAD: tl.constexpr):
    """Apply the rotary embedding to one head for each program, in place."""
    i = tl.arange(0, HEAD // 2)
    first = heads + tl.program_id(0) * HEAD + i
    a, b = tl.load(first).to(tl.float32), tl.load(first + HEAD // 2).to(tl.float32)
    angle = position * tl.exp2(i * (-26.0 / HEAD))
    tl.store(first, a * tl.cos(angle) - b * tl.sin(angle))
    tl.store(first + HEAD // 2, a * tl.sin(angle) + b * tl.cos(angle))


@triton.jit(do_not_specialize=["position"])
def remember(heads, cache, position, CONTEXT: tl.constexpr, HEAD: tl.constexpr):
    """Copy each key and value to its place in the cache."""
    head, i = tl.program_id(0), tl.arange(0, HEAD)
    tl.store(cache + (head * CONTEXT + position) * HEAD + i, tl.load(heads + head * HEAD + i))


@triton.jit(do_not_specialize=["length"])
def attend(queries, keys, values, out, length, CONTEXT: tl.constexpr, HEAD: tl.constexpr):
    """Two query heads share each key head and value head."""
    head, i, t = tl.program_id(0), tl.arange(0, HEAD), tl.arange(0, CONTEXT)
    cells = (head // 2 * CONTEXT + t[:, None]) * HEAD + i[None, :]
    query = tl.load(queries + head * HEAD + i).to(tl.float32)
    key = tl.load(keys + cells, mask=t[:, None] < length, other=0).to(tl.float32)
    value = tl.load(values + cells, mask=t[:, None] < length, other=0).to(tl.float32)
    scores = tl.where(t < length, tl.sum(key * query[None, :], 1) * HEAD**-0.5, -float("inf"))
    weights = tl.exp(scores - tl.max(scores))
    tl.store(out + head * HEAD + i, tl.sum(value * weights[:, None], 0) / tl.sum(weights))


@triton.jit
def gate(both, out, WIDTH: tl.constexpr, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    a, b = tl.load(both + i).to(tl.float32), tl.load(both + WIDTH + i).to(tl.float32)
    tl.store(out + i, a * tl.sigmoid(a) * b)


@triton.jit
def choose(logits, token, COUNT: tl.constexpr):
    tl.store(token, tl.argmax(tl.load(logits + tl.arange(0, COUNT)).to(tl.float32), 0))
