"""Standard modules whose results depend only on their arguments, as they were before user code."""

import importlib

_NAMES = (
    "_collections", "_functools", "_operator", "_struct", "bisect", "builtins", "collections",
    "copy", "copyreg", "functools", "heapq", "itertools", "math", "numbers", "operator", "re",
    "string", "struct", "typing", "warnings",
)  # fmt: skip
PURE_MODULES = {name: dict(vars(importlib.import_module(name))) for name in _NAMES}
