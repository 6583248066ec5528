"""Prints what a kernel's heuristics return in Python, for the same arguments as outcomes.cc."""

import runpy
import sys
from types import SimpleNamespace

SIZES = {"float16": 2, "float32": 4, "int64": 8}


def tensor(dtype):
    if dtype not in SIZES:
        return None
    # As with PyTorch, the dtype is not one of Triton's.
    kind = SimpleNamespace(itemsize=SIZES[dtype])
    return SimpleNamespace(dtype=kind, element_size=lambda: SIZES[dtype], data_ptr=lambda: 4104)


path, name, *words = sys.argv[1:]
heuristics = runpy.run_path(path)[name].values
for a, b, f, p in zip(*[iter(words)] * 4, strict=True):
    args = {"a": int(a), "b": int(b), "f": float(f), "p": tensor(p)}
    for key, function in heuristics.items():
        args[key] = function(args)
    print({key: args[key] for key in heuristics})
