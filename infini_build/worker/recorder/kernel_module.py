"""Writes a kernel's closure as a Python module that imports only Triton and standard modules."""

import ast
import builtins
import importlib
import itertools
import json
import re
import textwrap
from typing import Any

from ..syntax.definitions import Definition, parse_definition

_HEAD = '"""A kernel, with the values that it had in the recorded program."""\n'
# Other releases of Triton have a name here too, but may not have it in an inner module.
_PUBLIC = {"tl": "triton.language", "triton": "triton"}


def _set_defaults(definition: Definition, texts: dict[str, str]) -> None:
    def parsed(name: str) -> ast.expr:
        return ast.parse(texts[name], mode="eval").body

    header = definition.args
    positional = [*header.posonlyargs, *header.args]
    header.defaults = [parsed(each.arg) for each in positional if each.arg in texts]
    header.kw_defaults = [parsed(a.arg) if a.arg in texts else None for a in header.kwonlyargs]


class _Writer:
    """Functions of many modules share this one, so a name that is taken gets a number."""

    def __init__(self, text: str) -> None:
        self.root, self._nodes = json.loads(text)
        self._text = text
        self._words = set(re.findall(r"\w+", text.replace("\\n", " ")))
        self._names: dict[str, object] = {}  # The frozen value of each global.
        self._made: dict[int, str] = {}
        self.imports: list[str] = []
        self.lines: list[str] = []

    def _reserve(self, wanted: str, frozen: object) -> tuple[str, bool]:
        """Return the name for a value, and whether it is new."""
        numbered = (f"{wanted}_{number}" for number in itertools.count(2))
        for name in itertools.chain([wanted], (n for n in numbered if n not in self._words)):
            is_new = name not in self._names
            # Compare the text, because 1 == True.
            if name not in vars(builtins) and self._names.setdefault(name, repr(frozen)) == repr(
                frozen
            ):
                return name, is_new
        raise AssertionError

    def bind(self, wanted: str, frozen: Any, annotation: str = "") -> str:
        match frozen:
            case ["module", module, attributes, is_shared]:
                name, is_new = self._reserve(wanted, frozen)
                if is_new and is_shared:
                    self.imports.append(f"import {module}" + f" as {name}" * (name != module))
                elif is_new:
                    self.lines.append(f"{name} = {self.module('types')}.ModuleType({module!r})")
                self._set(name, attributes if is_new else {})
                return name
        text = self.value(frozen)
        name, is_new = self._reserve(wanted, frozen)
        if is_new:
            self.lines.append(f"{name}{annotation and ': '}{annotation} = {text}")
        return name

    def _set(self, owner: str, attributes: dict[str, object]) -> None:
        for name, value in attributes.items():
            text = self.value(value)
            self.lines.append(f"{owner}.{name} = {text}")

    def module(self, name: str, wanted: str = "") -> str:
        return self.bind(wanted or name.rpartition(".")[2], ["module", name, {}, True])

    def node(self, frozen: Any) -> Any:
        return (
            self._nodes[frozen[1]] if isinstance(frozen, list) and frozen[0] == "node" else frozen
        )

    def items(self, frozen: Any) -> dict[str, Any]:
        return {key: value for _, key, value in self.node(frozen)[1:]}

    def _listed(self, values: list[object]) -> str:
        return ", ".join(map(self.value, values))

    def call(self, function: str, named: dict[str, Any], *given: object) -> str:
        words = [*map(self.value, given), *(f"{n}={self.value(v)}" for n, v in named.items())]
        return f"{function}({', '.join(words)})"

    def value(self, frozen: Any) -> str:
        match frozen:
            case ["node", number]:
                return self._made.get(number) or self._node(frozen)
            case ["literal", "bytes", digits]:
                return repr(bytes.fromhex(digits))
            case ["literal", kind, text]:
                return (
                    f"{kind}({text!r})"
                    if kind == "complex" or text[-3:] in {"inf", "nan"}
                    else text
                )
            case ["tuple", *items]:
                return f"({self._listed(items)}{',' * (len(items) == 1)})"
            case ["set" | "frozenset" as kind, *items]:
                return f"{kind}([{self._listed(items)}])"
            case ["list", *items]:
                return f"[{self._listed(items)}]"
            case ["dict", *pairs]:
                return f"{{{', '.join(f'{self.value(k)}: {self.value(v)}' for _, k, v in pairs)}}}"
            case ["shared", module, name]:
                return self._shared(module, name)
            case ["module", name, *_]:
                return self.bind(re.sub(r"\W", "_", name.rpartition(".")[2]), frozen)
            case ["annotation", name]:
                return f"type({name!r}, (), {{}})"
            case ["call", function, *arguments]:
                return self.call(self.value(function), {}, *arguments)
            case ["instance", _, [_, kind, *arguments], state, *_]:
                return self._instance(self.value(kind), arguments, state and self.items(state))
        return repr(frozen)

    def _shared(self, module: str, name: str) -> str:
        value = getattr(importlib.import_module(module), name, builtins)
        for short, public in _PUBLIC.items():
            if getattr(importlib.import_module(public), name, None) is value:
                return f"{self.module(public, short)}.{name}"
        return name if module == "builtins" else f"{self.module(module)}.{name}"

    def _instance(self, kind: str, arguments: list[object], state: dict[str, Any] | None) -> str:
        if state is None:
            return self.call(kind, {}, *arguments)
        if kind.endswith(".constexpr"):
            return self.call(kind, {}, state["value"])
        if kind.endswith(".Config"):
            options = {n: v for n, v in state.items() if v is not None and n != "kwargs"}
            return self.call(kind, options, state["kwargs"])
        name = self._reserve("value", object())[0]
        self._names[name] = None
        self.lines.append(f"{name} = object.__new__({kind})")
        self.lines.append(self.call(f"vars({name}).update", state))
        return name

    def _node(self, frozen: Any) -> str:
        node, wanted = self.node(frozen), ""
        match node:
            case ["jit", *_]:
                return self.triton_function(frozen, [])
            case ["function", fields, attributes, _]:
                return self._python_function(frozen, fields, attributes)
            case ["class", "enum", _, wanted, _, [_, base], members, _]:
                values = ["dict", *(["tuple", n, v[1]] for n, v in self.items(members).items())]
                text = self.call(self.value(base), {}, wanted, values)
            case ["class", "namedtuple", _, wanted, _, _, [_, names, defaults], _]:
                named = {"defaults": ["list", *self.items(defaults).values()]}
                text = self.call(f"{self.module('collections')}.namedtuple", named, wanted, names)
            case _:
                text = self.value(node)
                if node[0] in {"list", "dict"} and self._text.count(json.dumps(frozen)) > 1:
                    wanted = "shared"
        if wanted:
            name = self._reserve(wanted, frozen)[0]
            self.lines.append(f"{name} = {text}")
            text = name
        if node[:2] == ["class", "namedtuple"] and node[-1]:
            fields = [["tuple", *pair] for pair in node[-1].items()]
            self._set(text, {"__annotations__": ["dict", *fields]})
        self._made[frozen[1]] = text
        return text

    def _definition(self, fields: dict[str, Any], name: str) -> Definition:
        """Bind what a function reads, and return the function with the names that those got."""
        definition = parse_definition(fields["text"])
        parameters = [
            node for node in ast.iter_child_nodes(definition.args) if isinstance(node, ast.arg)
        ]
        renamed = {}
        for old, value in (fields["globals"] | fields["cells"]).items():
            declared = fields.get("declared", {}).get(old)
            renamed[old] = self.bind(old, value, self.value(declared) if declared else "")
        for parameter in parameters:
            renamed.pop(parameter.arg, None)
        for node in ast.walk(definition):
            for field in ("id", "arg") if isinstance(node, ast.Name | ast.arg) else ():
                if old := getattr(node, field, ""):
                    setattr(node, field, renamed.get(old, old))
        # Triton accepts only a literal or a name here.
        defaults = {
            key: self.bind(f"default_{key}", value) if isinstance(value, list) else repr(value)
            for key, value in fields["defaults"].items()
        }
        _set_defaults(definition, defaults)
        if isinstance(definition, ast.FunctionDef):
            definition.name = name
        return definition

    def _python_function(self, frozen: Any, fields: dict[str, Any], attributes: Any) -> str:
        is_lambda = not fields["text"].lstrip().startswith("def ")
        wanted = fields["name"] if fields["name"].isidentifier() else "function"
        name = self._made[frozen[1]] = self._reserve(wanted, frozen)[0]
        definition = self._definition(fields, name)
        for node in ast.walk(definition):
            for field in {"annotation", "returns"} & {*node._fields} - {
                "annotation" * isinstance(node, ast.AnnAssign)
            }:
                setattr(node, field, None)
        self.lines.append(
            f"{name} = {ast.unparse(definition)}"
            if is_lambda
            else f"\n\n{ast.unparse(definition)}\n\n"
        )
        self._set(name, attributes)
        return name

    def triton_function(self, frozen: Any, layers: list[Any]) -> str:
        _, kind, fields, settings = self.node(frozen)
        name = self._made[frozen[1]] = self._reserve(fields["name"], frozen)[0]
        definition = self._definition(fields, name)
        text = textwrap.dedent(fields["text"]).rstrip()
        # The original text has the comments.
        if ast.dump(definition) != ast.dump(parse_definition(fields["text"])):
            text = ast.unparse(definition)
        decorators = []
        for _, layer, arguments in layers:
            function = f"{self.module('triton')}.{layer}"
            is_tuner = layer == "autotune"
            decorators.append(
                self.call(function, self.items(arguments))
                if is_tuner
                else self.call(function, {}, arguments)
            )
        given = {n: v for n, v in settings.items() if v is not None and self.node(v) != ["list"]}
        decorator = {
            "JITFunction": ("triton", "jit"),
            "ConstexprFunction": ("triton", "constexpr_function"),
            "GluonJITFunction": ("triton.experimental.gluon", "jit"),
        }[self.node(kind)[2]]
        function = f"{self.module(decorator[0])}.{decorator[1]}"
        decorators.append(self.call(function, given) if given else function)
        self.lines.append("\n\n" + "".join(f"@{each}\n" for each in decorators) + f"{text}\n\n")
        return name


def write_module(closure: str) -> tuple[str, str, dict[str, str]]:
    """Return the module's text, the kernel's name in it, and the names of its constants' values.

    `closure` is the text from `freeze_whole`.
    """
    writer = _Writer(closure)
    _, function, (_, *layers), constants, settings = writer.root
    for name, value in writer.items(settings).items():
        text = writer.value(value)
        if "." in name:
            writer.lines.append(f"{writer.module('triton')}.knobs.{name} = {text}")
        else:
            change = f".pop({name!r}, None)" if value is None else f"[{name!r}] = {text}"
            writer.lines.append(f"{writer.module('os')}.environ{change}")
    kernel = writer.triton_function(function, layers)
    names = {
        name: writer.bind(f"value_of_{name}", v) for name, v in writer.items(constants).items()
    }
    text = "\n".join([_HEAD, *sorted(writer.imports), "", *writer.lines])
    return re.sub(r"\n{4,}", "\n\n\n", text).rstrip() + "\n", kernel, names
