"""Finds the kernels that a package launches and the functions that launch them, in its source."""

import ast
import contextlib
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


def _modules(directory):
    for path in sorted(directory.rglob("*.py")):
        text = path.read_text(errors="replace")
        parts = path.relative_to(directory.parent).with_suffix("").parts
        if "triton" in text and all(map(str.isidentifier, parts)):
            with contextlib.suppress(SyntaxError):  # The file is written for a newer Python.
                yield ".".join(parts).removesuffix(".__init__"), ast.parse(text)


def launching_functions(directory: Path):
    """Return the functions whose own body launches one of the package's kernels, as module:name.

    A method has no name that a build can call, except the `forward` of an autograd function.
    """
    trees = dict(_modules(directory))
    kernels = {n.rpartition(".")[2] for tree in trees.values() for n in _jit_functions(tree.body)}
    found = []
    for module, tree in trees.items():
        functions = {n.name: n for n in tree.body if isinstance(n, ast.FunctionDef)}
        for owner in (n for n in tree.body if isinstance(n, ast.ClassDef)):
            if any(ast.unparse(base).endswith("Function") for base in owner.bases):
                forward = (n for n in owner.body if getattr(n, "name", "") == "forward")
                functions |= {f"{owner.name}.apply": n for n in forward}
        found += [f"{module}:{n}" for n, f in functions.items() if kernels & {*_launched_names(f)}]
    return found


def launched_kernels(directory: Path):
    """Return the kernels that the package launches, each as module:name.

    A kernel counts if its own file launches it. It also counts if another file launches that name
    and does not define a kernel of that name.
    """
    defined, launched, launched_elsewhere = {}, {}, set()
    for module, tree in _modules(directory):
        defined[module] = set(_jit_functions(tree.body))
        launched[module] = set(_launched_names(tree))
        launched_elsewhere |= launched[module] - {n.rpartition(".")[2] for n in defined[module]}
    return [
        f"{module}:{name}"
        for module, names in defined.items()
        for name in sorted(names)
        if name.rpartition(".")[2] in launched[module] | launched_elsewhere
    ]
