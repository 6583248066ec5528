"""Reads ARGUMENTS, RESULTS, WHERE and EXTERNAL."""

import ast
import re

from infini_build.errors import BuildError
from infini_build.model.dtypes import TYPES, type_name
from infini_build.model.operator import MOST_AXES, MOST_RESULTS, Declared, OperatorCall
from infini_build.model.signature import split_items

_ENTRY = re.compile(r"\s*(\w+)\s*:\s*(.*?)\s*", re.DOTALL)
_TENSOR = re.compile(r"([^\[]+)\[(.*)\]([\w\s]*)", re.DOTALL)
_ARITHMETIC = (
    *(ast.Expression, ast.BinOp, ast.UnaryOp, ast.Name, ast.Load, ast.Constant),
    *(ast.Add, ast.Sub, ast.Mult, ast.FloorDiv, ast.Mod, ast.USub),
)
_LOGIC = (ast.Compare, ast.cmpop, ast.BoolOp, ast.boolop, ast.Not, ast.Tuple)


def _formula(text: str, allowed: tuple[type, ...]) -> ast.expr | None:
    try:
        tree = ast.parse(" ".join(text.split()), mode="eval")
    except (SyntaxError, ValueError):
        return None
    numbers = {int, float} if ast.Compare in allowed else {int}
    for node in ast.walk(tree):
        is_odd = isinstance(node, ast.Constant) and type(node.value) not in numbers
        if is_odd or not isinstance(node, allowed):
            return None
    return tree.body


def _names(formula: ast.expr | None) -> set[str]:
    return {n.id for n in ast.walk(formula) if isinstance(n, ast.Name)} if formula else set()


def _declared(entry: str) -> Declared:
    def error(problem: str) -> BuildError:
        return BuildError(
            f"'{entry}', in ARGUMENTS, {problem}.\n  Write each argument in quotes, as in "
            '"x: fp16[B, 128]", "h: fp16|bf16[B] optional strided" or "scale: float".'
        )

    if entry == "OPTIONAL":
        raise error("is a keyword of launchers. Write the word optional after a tensor's type")
    parts = _ENTRY.fullmatch(entry)
    if not parts or not parts[1].isidentifier():
        raise error("is not a name, a colon and a type")
    name, text = parts[1], " ".join(parts[2].split())
    if text in {"int", "float", "bool"}:
        return Declared(name, text, [], [], optional=False, strided=False)
    if not (tensor := _TENSOR.fullmatch(text)):
        raise error("is not a tensor, an int, a float or a bool")
    dtypes = []
    for word in map(str.strip, tensor[1].split("|")):
        if not (dtype := type_name(word.removeprefix("torch."))) or not TYPES[dtype].torch:
            known = ", ".join(key for key, facts in TYPES.items() if facts.torch)
            raise error(f"has the unknown dtype '{word}'. The dtypes are: {known}")
        dtypes.append(dtype)
    sizes = []
    for size in split_items(tensor[2]):
        if not (formula := _formula(size, _ARITHMETIC)) or size.startswith("-"):
            raise error(f"has the size '{size}', which is not a number, a name or arithmetic")
        sizes.append(ast.unparse(formula))
    if len(sizes) > MOST_AXES:
        raise error(f"has more than {MOST_AXES} axes, which is the limit")
    words = tensor[3].split()
    for word in set(words) - {"optional", "strided"}:
        raise error(f"has the unknown word '{word}'")
    dtypes = list(dict.fromkeys(dtypes))
    return Declared(name, text, dtypes, sizes, "optional" in words, "strided" in words)


def _check_sizes(arguments: list[Declared], where: list[str]) -> None:
    sizes = {size for each in arguments for size in each.sizes if size.isidentifier()}
    for each in arguments:
        if each.name in sizes and each.text != "int":
            raise BuildError(
                f"In ARGUMENTS, {each.name} is both a size and an argument that is not an int.\n"
                "  Give the size another name."
            )
    known = sizes | {each.name for each in arguments if not each.dtypes}
    for condition in where:
        if not (formula := _formula(condition, _ARITHMETIC + _LOGIC)):
            raise BuildError(
                f"'{condition}', in WHERE, is not a condition on sizes.\n"
                '  Write each condition in quotes, as in "T <= 8192" or "K in (64, 128)".'
            )
        for name in _names(formula) - known:
            raise BuildError(
                f"'{condition}', in WHERE, uses {name}, which is not a size or a scalar argument.\n"
                f"  The names are: {', '.join(sorted(known)) or 'none'}."
            )


def read_operator(call: dict[str, list[str]], constants: list[str]) -> OperatorCall:
    arguments = list(map(_declared, call.get("ARGUMENTS", [])))
    where = [" ".join(each.split()) for each in call.get("WHERE", [])]
    _check_sizes(arguments, where)
    operator = OperatorCall(arguments, call.get("RESULTS", []), where, call.get("EXTERNAL", []))
    for name in [*operator.results, *operator.external]:
        parts = name.split(".") if name in operator.external else [name]
        if not all(map(str.isidentifier, parts)):
            raise BuildError(
                f"'{name}', in RESULTS or EXTERNAL, is not a name.\n"
                "  Write one name after another. If you meant a keyword, check its spelling."
            )
    names = [each.name for each in arguments]
    for together in (names + constants, names + operator.named_results):
        for name in (name for name in together if together.count(name) > 1):
            raise BuildError(
                f"{name} appears twice in ARGUMENTS, CONSTANTS and RESULTS.\n"
                "  Remove one, or give the result another name."
            )
    if len(operator.named_results) > MOST_RESULTS:
        raise BuildError(f"RESULTS has more than {MOST_RESULTS} names, which is the limit.")
    return operator._replace(external=list(dict.fromkeys(operator.external)))
