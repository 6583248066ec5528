"""Guesses a signature from a kernel's text, for comparing two copies of the kernel.

A guessed signature is never launched. A wrong guess does no harm, because both copies then fail in
the same way.
"""

import ast
import re

from ..model.description import Argument, Plan, config_name
from ..model.signature import join_items

_ADDRESS_TAKERS = re.compile(r"load|store|atomic_\w+|make_block_ptr|\w*make_tensor_descriptor")
_INDICES = re.compile(
    r"idx|ind[ei]|\bids?\b|\blens?\b|seqlens|offsets|table|slot|\bcu\b|count|pos|loc|map|num",
    re.IGNORECASE,
)
_FLAGS = re.compile(
    r"\b(is|has|use|with|do|need|apply|enable|store|save|return|even)\b", re.IGNORECASE
)
_REALS = re.compile(r"eps|scale|alpha|beta|dropout|theta|\bcap\b|softcap|\blr\b", re.IGNORECASE)


def _base(node: ast.expr) -> str:
    """The name at the start of `name + offsets`."""
    while isinstance(node, ast.BinOp):
        node = node.left
    return node.id if isinstance(node, ast.Name) else ""


def _pointers(text: str) -> set[str]:
    nodes = list(ast.walk(ast.parse(text)))
    found: set[str] = set()
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        if isinstance(call.func, ast.Attribute) and _ADDRESS_TAKERS.fullmatch(call.func.attr):
            given = [*call.args, *(named.value for named in call.keywords)]
            found.update(_base(first) for first in given[:1])
    for node in sorted((n for n in nodes if isinstance(n, ast.Assign)), key=_line, reverse=True):
        if _base(node.targets[0]) in found - {""}:
            found.add(_base(node.value))
    return found


def _line(node: ast.Assign) -> int:
    return node.lineno


def _item(argument: Argument, pointers: set[str]) -> str:
    words = argument.name.replace("_", " ")
    if argument.rule is None:
        if "dtype" in words.lower():
            return argument.default or "fp32"
        return argument.default or ("False" if _FLAGS.search(words) else "16")
    if argument.rule.annotation:
        return argument.rule.annotation
    if argument.name in pointers or words.lower().endswith("ptr"):
        return "*i32" if _INDICES.search(words) else "*fp32"
    return "fp32" if _REALS.search(words) and "stride" not in words else "i32"


def guess_signature(text: str, arguments: list[Argument], plan: Plan) -> str:
    pointers = _pointers(text)
    named = dict(plan.configs[0]) if plan.configs else {}
    for name, rule, _ in plan.computed:
        named.setdefault(name, "4" if name.islower() else _item(Argument(name, rule, None), set()))
    items = [_item(argument, pointers) for argument in arguments]
    return join_items([*items, *filter(None, [config_name(named)])])
