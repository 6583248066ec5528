"""Writes small random functions, and compares their operators with PyTorch. This needs PyTorch.

Python's side runs its kernels in Triton's interpreter, or on the GPU.
"""

import importlib
import random
import re
import sys
from pathlib import Path

import torch
from support import operator_calls as calls

HEAD = """import math

import torch
import torch.nn.functional as F
import triton
import triton.language as tl


@triton.jit
def scale_rows(x, out, columns, row, column, factor, BLOCK: tl.constexpr):
    i = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)
    values = tl.load(x + tl.program_id(0) * row + i * column, mask=i < columns).to(tl.float32)
    tl.store(out + tl.program_id(0) * columns + i, values * factor + 1, mask=i < columns)


@triton.jit(do_not_specialize=["count"])
def number(out, count):
    i = tl.program_id(0) * 64 + tl.arange(0, 64)
    tl.store(out + i, i % 100, mask=i < count)


def scaled(x, factor):
    out = torch.empty(x.shape, device=x.device)
    rows, columns = x.shape
    block = min(triton.next_power_of_2(max(columns, 1)), 4)
    scale_rows[rows, triton.cdiv(columns, block)](x, out, columns, *x.stride(), factor, block)
    return out


def layout(x):
    # The result shows the order of the elements in memory.
    out = torch.empty_like(x, dtype=torch.int32)
    number[(triton.cdiv(out.numel(), 64),)](out, out.numel())
    return out
"""
# X and Y are tensors, D is an axis, and N is a number that may depend on sizes.
FORMS = """
X.transpose(D, D); X.T; X.unsqueeze(D); X.squeeze(D); X.flatten(); X.reshape(-1, N); X.view(-1)
X.reshape(N, -1); X[1:]; X[..., ::2]; X[N:]; X[:, :N]; X[-N:]; X[N]; X[..., -1]; X[None, 1:-1]
X.narrow(D, 1, N); X.expand(2, *X.shape); X.chunk(2, D)[-1]; X.split([1, X.shape[0] - 1])[1]
X.movedim(D, D); X.unflatten(0, (1, -1)); X.contiguous(); X.clone(); X.float(); X.half(); X.long()
X.to(Y.dtype); X.repeat(*[2] * X.ndim); X.repeat_interleave(2, D); torch.cat([X, Y], D)
torch.stack([X, X], D); F.pad(X, (1, N)); torch.zeros_like(X); X.new_full((N, 2), N)
torch.arange(N, device=x.device); torch.tensor([N, 2.5], device=x.device); X + Y; X - Y; X * Y
X * s; 1 - X; X / N; X.long() // 3; X.long() % -4; X.add(Y, alpha=N); -X; X.abs().sqrt(); X ** 2
X > Y; X == 0; X.maximum(Y); X.clamp(-1, N); torch.where(X > 0, X, Y); X.masked_fill(X < 0, 2)
X.sigmoid(); X * (N + 1) ** -0.5; X / math.sqrt(N + 1); X.sum(); X.sum(D); X.sum(D, keepdim=True)
X.float().mean(D); X.amax(D); X.min(); X.cumsum(D); X.diff(dim=D); (X > 0).any(D)
X.index_select(D, torch.arange(N, device=x.device) // 2); X.add_(Y); X.mul_(2); X.copy_(Y)
X.fill_(N); X[1:].zero_(); scaled(X, s); scaled(X, N); scaled(X, s); layout(X); layout(X)
layout(X.T); layout(X + Y); X if N > 3 else Y; X.sum(D) if N % 2 == 0 else X.clone()
X * 2 if X.is_contiguous() else X; X + int((X > 0).sum().item())
"""
NUMBERS = ["1", "2", "n", "len(X)", "X.shape[-1]", "X.numel() // 3", "min(X.size(0), 3)"]
NUMBERS += ["int(math.ceil(len(X) / 2))", "triton.cdiv(n, 2)"]
SIGNATURE = "(x, y, z, s, n)"
SIZES = [0, 1, 1, 2, 3, 4, 5, 8, 17, 33]


def arguments(chance, strided, a, b):
    x = calls.random(a, b)
    if strided:
        x = chance.choice([x, calls.random(b, a).T, calls.random(a + 1, 2 * b + 1)[1:, 1::2]])
    y, z = calls.random(b, dtype=torch.float16), calls.random(a, 3, b, dtype=torch.int32)
    return x, y, z, chance.choice([0.5, -1.25]), chance.randrange(5)


def function(seed, helpers):
    """Return the text of a function. Each line is valid for at least one call."""
    chance = random.Random(seed)
    scope = helpers | dict(zip("xyzsn", arguments(chance, seed % 3 == 0, 4, 6), strict=True))
    names, lines = ["x", "y", "z"], []

    def part(found):
        if found[0] == "N":
            return re.sub("X", part, chance.choice(NUMBERS))
        return str(chance.randrange(-2, 2)) if found[0] == "D" else chosen[found[0]]

    while len(lines) < 6:
        chosen = {name: chance.choice(names + names[-2:] * 2) for name in "XY"}
        line = re.sub(r"\b[XYDN]\b", part, chance.choice(re.split(r"; |\n", FORMS.strip())))
        try:
            value = eval(line, scope)
        except Exception:
            continue
        if value.ndim <= 4 and 0 < value.numel() < 3000:
            names.append(f"t{len(lines)}")
            scope[names[-1]] = value
            lines.append(f"    {names[-1]} = {line}\n")
    return f"\n\ndef f{seed}{SIGNATURE}:\n{''.join(lines)}    return t2, t4, t5\n"


def write(directory, seeds):
    Path(directory, "helpers.py").write_text(HEAD)
    helpers = vars(importlib.import_module("helpers"))
    Path(directory, "made.py").write_text(HEAD + "".join(function(n, helpers) for n in seeds))
    lines = [
        f"infini_add_operator(ops SHARED C_API SOURCE made.py FUNCTION f{n} RESULTS a b c "
        f'ARGUMENTS "x: fp32[A, B] {"strided" * (n % 3 == 0)}" "y: fp16[B]" "z: i32[A, 3, B]" '
        '"s: float" "n: int")'
        for n in seeds
    ]
    Path(directory, "operators.cmake").write_text("\n".join(lines))


class Sized(calls.Operator):
    """If data decides the shapes of the results, this takes them from Python."""

    def results(self, *given):
        try:
            return super().results(*given)
        except calls.CallError as error:
            if "depend on data" not in str(error):
                raise
        try:
            return [x.new_zeros(x.shape) for x in self.python(*map(calls.copied, given))], 0
        except Exception:
            return [calls.random(1) for _ in range(3)], 0


def check(directory, seeds):
    made = importlib.import_module("made")
    for seed in seeds:
        chance, equal = random.Random(seed), 0
        operator = Sized(f"{directory}/build/libops.so", f"ops_f{seed}", 3)
        operator.python = getattr(made, f"f{seed}")
        for a, b in [(4, 6)] * 3 + [
            (chance.choice(SIZES), chance.choice(SIZES)) for _ in range(20)
        ]:
            given = arguments(chance, seed % 3 == 0, a, b)
            try:
                equal += calls.compare(operator, operator.python, *given, tolerance=4e-3)
            except (AssertionError, calls.CallError) as error:
                # PyTorch rejects some overlaps and gives no defined result for others.
                if "single memory location" not in str(error) and "left out" not in str(error):
                    layout = f"{a}, {b}, {given[0].stride()}, {given[3:]}"
                    print(f"WRONG f{seed}({layout}): {' '.join(str(error).split())[:400]}")
        print(f"f{seed}: {equal} equal")


if __name__ == "__main__":
    command, place, *numbers = sys.argv[1:]
    sys.path.insert(0, place)
    torch.manual_seed(0)
    {"write": write, "check": check}[command](place, list(map(int, numbers)))
