"""Builds values again from what `freezing.py` wrote. It imports none of the user's modules."""

import ast
import builtins
import collections
import functools
import importlib
import json
import linecache
import sys
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

from ...model.failures import UnavailableError
from ..syntax.definitions import parse_definition
from ..triton import objects

_LITERALS: dict[str, Any] = {
    "float": float,
    "complex": complex,
    "bytes": bytes.fromhex,
    "ellipsis": lambda _: ...,
    "NotImplementedType": lambda _: NotImplemented,
}


def _code(fields: dict[str, Any], path: str) -> CodeType:
    """The function's code, at its own lines. Its header's expressions are never evaluated."""
    definition = ast.increment_lineno(parse_definition(fields["text"]), fields["line"] - 2)
    arguments = definition.args
    arguments.defaults, arguments.kw_defaults = [], [None] * len(arguments.kwonlyargs)
    for argument in (node for node in ast.walk(arguments) if isinstance(node, ast.arg)):
        argument.annotation = None
    # Inside a function that has the cells' names, those names are compiled as cells.
    outer: Any = ast.parse(f"def outer({', '.join(fields['cells'])}): pass")
    if isinstance(definition, ast.Lambda):
        outer.body[0].body = [ast.copy_location(ast.Expr(definition), definition)]
    else:
        definition.returns = None
        outer.body[0].body = [ast.Global([definition.name], lineno=1, col_offset=0)] * (
            definition.name not in fields["cells"]
        ) + [definition]
    code = compile(outer, path, "exec", dont_inherit=True)
    for _ in range(2):
        code = next(constant for constant in code.co_consts if isinstance(constant, CodeType))
    return code


def _show(fields: dict[str, Any], path: str, lines: list[str]) -> None:
    """Triton, and error messages, read a function's text through linecache."""
    own = [line + "\n" for line in fields["text"].rstrip("\n").split("\n")]
    start = fields["line"] - 1
    lines += ["\n"] * (start + len(own) - len(lines))
    lines[start : start + len(own)] = own
    linecache.cache[path] = (0, None, lines, path)


class _Thawer:
    def __init__(self, nodes: list[list[Any]], files: list[str]) -> None:
        self._nodes = nodes
        self._files = files
        self._made: dict[int, object] = {}
        self._lines: dict[str, list[str]] = collections.defaultdict(list)

    def _each(self, values: dict[str, Any]) -> dict[str, Any]:
        return {name: self.value(value) for name, value in values.items()}

    def value(self, frozen: Any) -> Any:
        match frozen:
            case ["node", number]:
                if number not in self._made:
                    keep = functools.partial(self._made.setdefault, number)
                    keep(self._build(self._nodes[number], keep))
                return self._made[number]
            case ["literal", kind, text]:
                return _LITERALS[kind](text)
            case ["tuple" | "set" | "frozenset" as kind, *items]:
                values = list(map(self.value, items))
                if list(made := getattr(builtins, kind)(values)) != values:
                    raise UnavailableError(
                        f"{sys.executable} orders a set of the kernel differently than the build.\n"
                        "  Use the same Python release as the build did, or use a tuple."
                    )
                return made
            case ["shared", module, name]:
                return functools.reduce(getattr, name.split("."), importlib.import_module(module))
            case ["module", name, attributes, shared]:
                if shared and not attributes:
                    return importlib.import_module(name)
                module = ModuleType(name)
                vars(module).update(vars(importlib.import_module(name)) if shared else {})
                vars(module).update(self._each(attributes))
                return module
            case ["annotation", name]:
                return type(name, (), {})
        return frozen

    def _build(self, node: list[Any], keep: Any) -> object:
        """`keep` registers the value before it is filled in, because its parts may refer to it."""
        match node:
            case ["list", *items]:
                (made := keep([])).extend(map(self.value, items))
            case ["dict", *pairs]:
                (made := keep({})).update(map(self.value, pairs))
            case ["call", function, *arguments]:
                made = self.value(function)(*map(self.value, arguments))
            case ["instance", make, arguments, state, *_]:
                made = keep(self.value(make)(*self.value(arguments)))
                if state is not None:
                    vars(made).update(self.value(state))
            case ["class", "enum", module, name, qualname, bases, members, _]:
                values = {member: value for member, (value, _) in self.value(members).items()}
                made = self.value(bases)[0](name, values, module=module, qualname=qualname)
            case ["class", "namedtuple", module, name, qualname, _, shape, inner]:
                names, defaults = self.value(shape)
                make_tuple: Any = collections.namedtuple
                made = make_tuple(name, names, defaults=defaults.values(), module=module)
                made.__qualname__, made.__annotations__ = qualname, self._each(inner)
            case ["function", fields, attributes, _]:
                made = keep(self._blank_function(fields))
                self._fill_header(made, fields)
                self._fill_scope(made, fields)
                vars(made).update(self._each(attributes))
            case ["jit", kind, fields, settings]:
                made = keep(object.__new__(self.value(kind)))
                function = self._blank_function(fields)
                self._fill_header(function, fields)
                values = self._each(settings)
                # A library may have made the text longer, so that it overlaps the next function.
                _show(fields, function.__code__.co_filename, [])
                objects.put_together(made, function, values)
                self._show_again(fields)
                self._fill_scope(function, fields)
            case _:
                made = self.value(node)
        return made

    def _show_again(self, fields: dict[str, Any]) -> None:
        path = self._files[fields["file"]]
        _show(fields, path, self._lines[path])

    def _blank_function(self, fields: dict[str, Any]) -> FunctionType:
        self._show_again(fields)
        code = _code(fields, self._files[fields["file"]])
        scope = {"__name__": fields["module"], "__builtins__": builtins}
        cells = tuple(CellType() for _ in code.co_freevars)
        function = FunctionType(code, scope, fields["name"], None, cells)
        function.__qualname__ = fields["qualname"]
        return function

    def _fill_header(self, function: FunctionType, fields: dict[str, Any]) -> None:
        code, defaults = function.__code__, self._each(fields["defaults"])
        positional = code.co_varnames[: code.co_argcount]
        function.__defaults__ = tuple(defaults.pop(n) for n in positional if n in defaults)
        function.__kwdefaults__ = defaults
        function.__annotations__ = self._each(fields.get("annotations", {}))
        function.__globals__["__annotations__"] = self._each(fields.get("declared", {}))

    def _fill_scope(self, function: FunctionType, fields: dict[str, Any]) -> None:
        values = self._each(fields["globals"] | fields["cells"])
        function.__globals__.update(values)
        for name, cell in zip(
            function.__code__.co_freevars, function.__closure__ or (), strict=True
        ):
            cell.cell_contents = values.get(name)


def thaw(text: str, files: list[str]) -> object:
    root, nodes = json.loads(text)
    thawed: object = _Thawer(nodes, files).value(root)
    return thawed
