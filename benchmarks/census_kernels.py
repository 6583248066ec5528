"""Finds the kernels that a package launches, by reading its source."""

import ast
import re
from pathlib import Path


def _jit_functions(body, prefix=""):
    """Yield the names of the Triton functions in `body`.

    A function inside another function is left out, because it cannot be imported by name.
    """
    for node in body:
        if isinstance(node, ast.FunctionDef):
            decorators = (ast.unparse(getattr(d, "func", d)) for d in node.decorator_list)
            if any(re.fullmatch(r"((triton|gluon)\.)?jit", name) for name in decorators):
                yield prefix + node.name
        elif isinstance(node, ast.ClassDef):
            yield from _jit_functions(node.body, f"{prefix}{node.name}.")
        elif isinstance(node, ast.stmt | ast.ExceptHandler):
            yield from _jit_functions(ast.iter_child_nodes(node), prefix)


def _launched_names(tree):
    """Yield each name that is called as name[grid](...)."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Subscript):
            yield ast.unparse(node.func.value).rpartition(".")[2]


def launched_kernels(directory: Path):
    """Return the kernels that the package launches, each as module:name.

    A kernel counts if its own file launches it. It also counts if another file launches that name
    and does not define a kernel of that name.
    """
    defined, launched, launched_elsewhere = {}, {}, set()
    for path in sorted(directory.rglob("*.py")):
        text = path.read_text(errors="replace")
        parts = path.relative_to(directory.parent).with_suffix("").parts
        if "triton" not in text or not all(map(str.isidentifier, parts)):
            continue
        try:
            tree = ast.parse(text)
        except SyntaxError:  # The file is written for a newer Python.
            continue
        module = ".".join(parts).removesuffix(".__init__")
        defined[module] = set(_jit_functions(tree.body))
        launched[module] = set(_launched_names(tree))
        launched_elsewhere |= launched[module] - {n.rpartition(".")[2] for n in defined[module]}
    return [
        f"{module}:{name}"
        for module, names in defined.items()
        for name in sorted(names)
        if name.rpartition(".")[2] in launched[module] | launched_elsewhere
    ]
