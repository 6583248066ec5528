"""Functions at the corners of PyTorch's rules. Each agrees with PyTorch, or fails as PyTorch does.

Run it as `corners.py write DIRECTORY`, and after the build as `corners.py check DIRECTORY`.
"""

import functools
import logging
import sys
from pathlib import Path

import torch
from torch.utils._pytree import tree_map_only

CASES = {}
FOUR = [1.0, 2.0, 8.0, 9.0]
NAMES = {"fp32": "float32", "fp16": "float16", "i1": "bool", "u8": "uint8", "i32": "int32"}


def case(*calls, **arguments):
    def add(function):
        CASES[function.__name__] = arguments, calls
        return function

    return add


@functools.singledispatch
def kind(_):
    return 1


kind.register(torch.Tensor, lambda _: 2)


@case([FOUR], x="fp32[N]")
def types(x):
    logging.getLogger().debug(f"a log may have a size: {len(x)}")
    match x:
        case torch.Tensor():
            x = x + 10
    x = tree_map_only(torch.Tensor, lambda each: each * 3, [x])[0]
    try:
        x.size(1)
    except RuntimeError:
        x = x + 1000
    except IndexError:
        x = x + 100
    return x * kind(x) + hasattr(x, "strides") + getattr(x, "offset", 5)


@case([[0, 1, 0, 1], [1, 0, 0, 1], [1, 0, 1, 0]], a="i1[N]", c="i1[N]", b="i1[N]")
def chosen(a, c, b):
    return a.where(c, b)


@case([[100, -1], 5.0], [[100, -1], -1e9], [[1, -1], -float("inf")], x="fp16[2]", fill="float")
def halves(x, fill):
    return torch.full((2,), x[0], device=x.device) * 1000 + x.masked_fill(x < 0, fill)


@case([[0, 1, 2, 9], [-1, 300, -3.5, 0]], x="u8[N]", y="fp32[N]")
def small(x, y):
    return x.clamp(-1, 2.5) + ~x.any() + y.to(torch.uint8)


@case([[1, 2, 3], 2], [[1], 2**31], [[1], -1], x="i32[N]", n="int")
def too_large(x, n):
    return (x.clamp(max=n) + torch.full((1,), n, dtype=x.dtype, device=x.device)).repeat_interleave(
        n
    )


@case([FOUR, 4], [FOUR, 5], x="fp32[N]", n="int")
def views(x, n):
    x.to(torch.float32, False, True).zero_()
    return x.as_strided((n,), (1,))


@case([torch.ones(8)[::2]], [torch.ones(1).expand(4)], x="fp32[N] strided")
def repeated(x):
    return x.add_(1)


@case([torch.full((8_000_000, 2), 0.1)], x="fp32[N, 2]")
def long_sum(x):
    return x.sum(0)


@case([[-(2**63)], 2**62 + 1], [[3], 5], x="i64[N]", n="int")
def extremes(x, n):
    if n < 0:
        sys.exit("negative")
    return x.amax() + (n.bit_length() > 62)


@case([FOUR, FOUR[:3]], [FOUR, FOUR[:1]], x="fp32[N]", y="fp32[M]")
def rest(x, y):
    first, second = x.split([len(y), len(x) - len(y)])
    if len(y) == 3:
        first += y
    return second


@case(*([[1, 2], n] for n in range(4)), x="i32[N]", n="int")
def mistakes(x, n):
    if n == 1:
        return x.view(1, 1, -1).t()
    return x[:1.5] if n == 2 else torch.add(x, x, alpha=0.5 if n == 3 else 2)


def write(directory):
    lines = [
        f"infini_add_operator(ops SHARED C_API SOURCE [[{__file__}]] FUNCTION {name} RESULTS out "
        f"ARGUMENTS {' '.join(f'[=[{n}: {text}]=]' for n, text in arguments.items())})"
        for name, (arguments, _) in CASES.items()
    ]
    Path(directory, "operators.cmake").write_text("\n".join(lines))


def check(directory):
    from support.operator_calls import DEVICE, Operator, compare  # noqa: PLC0415

    def value(given, declared):
        if "[" not in declared:
            return given
        dtype = getattr(torch, NAMES.get(declared.partition("[")[0], "int64"))
        x = torch.as_tensor(given, dtype=dtype)
        memory = x.as_strided([x.untyped_storage().nbytes() // x.itemsize], [1]).to(DEVICE)
        return memory.as_strided(x.shape, x.stride())

    for name, (arguments, calls) in CASES.items():
        operator = Operator(Path(directory, "build/libops.so"), f"ops_{name}", 1)
        given = (map(value, call, arguments.values()) for call in calls)
        print(name, *(int(compare(operator, globals()[name], *each)) for each in given), flush=True)


if __name__ == "__main__":
    {"write": write, "check": check}[sys.argv[1]](sys.argv[2])
