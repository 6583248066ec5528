"""Decides whether a launcher does all that a kernel's wrapper does in a Python launch."""

import ast
import re
from types import FunctionType

from ..syntax.definitions import find_definition

# A launch goes through these methods.
_METHODS = ("__call__", "__getitem__", "run", "prune_configs", "_bench", "__getattr__")
# Apart from Triton's, the methods of these modules only keep compiled kernels or tuning results, or
# take a lock. Inductor's declarations are read in inductor.py.
_KNOWN_MODULES = re.compile(
    r"triton\..*|fla\.ops\.utils\.cache|fla\.utils(\.env)?|flag_gems\.utils\.libentry"
    r"|sglang\.srt\.utils\.(common|triton_utils)|torch\._inductor\.runtime\.triton_heuristics"
)
_WORKER = __name__.partition(".")[0]


def _only_passes_on(name: str, method: FunctionType) -> bool:
    definition = find_definition(method.__code__)
    if not isinstance(definition, ast.FunctionDef) or not definition.args.args:
        return False
    taken = definition.args
    own, *passed = (each.arg for each in (*taken.posonlyargs, *taken.args))
    passed += [f"*{taken.vararg.arg}"] if taken.vararg else []
    passed += [f"{each.arg}={each.arg}" for each in taken.kwonlyargs]
    passed += [f"**{taken.kwarg.arg}"] if taken.kwarg else []
    rest, inner = ", ".join(passed), f"{own}.fn"
    calls = {f"{inner}.{name}({rest})", f"super().{name}({rest})", f"{inner}[{rest}]"}
    calls |= {f"{inner}({rest})", f"getattr({inner}, {rest})"}
    body = "\n".join(map(ast.unparse, definition.body[bool(ast.get_docstring(definition)) :]))
    return body.removeprefix("return ") in calls and not any(taken.defaults + taken.kw_defaults)


def _is_known(name: str, method: object) -> bool:
    if type(method) is not FunctionType:
        return False
    module = method.__globals__.get("__name__", "")
    if module.partition(".")[0] == _WORKER or _KNOWN_MODULES.fullmatch(module):
        inner = vars(method).get("__wrapped__")
        return inner is None or _is_known(name, inner)
    return _only_passes_on(name, method)


def unknown_method(wrapper: object) -> str:
    """Describe a method that may change a launch in a way that we do not repeat, if any."""
    is_indexed = hasattr(type(wrapper), "__getitem__")
    for owner in (wrapper, *type(wrapper).__mro__):
        for name, method in getattr(owner, "__dict__", {}).items():
            uses_kernel = type(method) is FunctionType and "fn" in method.__code__.co_names
            # Without kernel[grid], any method that uses the kernel may be the way to launch it.
            may_launch = uses_kernel and not is_indexed and name != "__init__"
            if (name in _METHODS or may_launch) and not _is_known(name, method):
                code = getattr(method, "__code__", None)
                place = f" ({code.co_filename}:{code.co_firstlineno})" if code else ""
                return f"{type(wrapper).__name__}.{name}{place}"
    return ""
