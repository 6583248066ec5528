"""Reads MLIR's generic form, which has one grammar for every operation."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

_STRING = r'"(?:\\.|[^"\\])*"'
_TOKEN = re.compile(rf'{_STRING}|->|[^"()\[\]{{}}<>,\n-]+|.', re.DOTALL)
_SPACE = re.compile(r"(?:\s+|//.*)*")
_NAME = r"[\w$.-]+"


class Type(NamedTuple):
    element: str  # Such as i32, f16 or !tt.ptr<f32>.
    shape: tuple[int, ...] = ()

    @property
    def elements(self) -> int:
        return math.prod(self.shape)

    @property
    def pointee(self) -> str | None:
        match = re.fullmatch(r"!tt\.ptr<(.+?)(?:, [^<>]+)?>", self.element)
        return match[1] if match else None


@dataclass
class Block:
    label: str
    arguments: dict[str, Type]
    operations: list["Operation"] = field(default_factory=list)


@dataclass
class Operation:
    name: str
    results: dict[str, Type]
    operands: list[str]
    successors: list[str]
    attributes: dict[str, str]
    regions: list[list[Block]]
    location: str

    @property
    def type(self) -> Type:
        return next(iter(self.results.values()))

    def integer(self, name: str) -> int:
        return int(self.attributes[name].partition(":")[0])

    def integers(self, name: str) -> list[int]:
        return [
            int(item)
            for item in re.findall(r"-?\d+", self.attributes.get(name, "").partition(":")[2])
        ]

    def text(self, name: str) -> str:
        return unquote(self.attributes[name].removeprefix("@"))

    def walk(self) -> Iterator["Operation"]:
        yield self
        for region in self.regions:
            for block in region:
                for operation in block.operations:
                    yield from operation.walk()


@dataclass
class Module:
    functions: list[Operation]
    aliases: dict[str, str]

    def places(self, location: str) -> Iterator[tuple[str, int]]:
        """The files and lines in a location, the innermost call first."""
        for path, line, alias in re.findall(rf"({_STRING})(?::(\d+))?|(#\w+)", location):
            if line:
                yield unquote(path), int(line)
            elif alias:
                yield from self.places(self.aliases.get(alias, ""))


def unquote(text: str) -> str:
    if not text.startswith('"'):
        return text
    named = {b"n": b"\n", b"t": b"\t"}
    data = re.sub(
        rb"\\(?:([0-9A-Fa-f]{2})|(.))",
        lambda match: (
            bytes.fromhex(match[1].decode()) if match[1] else named.get(match[2], match[2])
        ),
        text[1:-1].encode(),
    )
    return data.decode(errors="replace")


def _parse_type(text: str) -> Type:
    match = re.fullmatch(r"tensor<((?:\d+x)*)(.+)>", text)
    if match is None:
        return Type(text)
    return Type(match[2], tuple(int(size) for size in match[1].split("x")[:-1]))


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._position = 0

    def _error(self, wanted: str) -> ValueError:
        line = self._text.count("\n", 0, self._position) + 1
        found = self._text[self._position :].partition("\n")[0][:60]
        return ValueError(f"line {line} of Triton's IR: expected {wanted}, found '{found}'")

    def _accept(self, pattern: str) -> str | None:
        if space := _SPACE.match(self._text, self._position):
            self._position = space.end()
        match = re.compile(pattern).match(self._text, self._position)
        if match is None:
            return None
        self._position = match.end()
        return match[0]

    def _expect(self, pattern: str, wanted: str) -> str:
        found = self._accept(pattern)
        if found is None:
            raise self._error(wanted)
        return found

    def _balanced(self) -> str:
        """Read up to a comma, a line's end or a closing bracket that is not nested."""
        start = self._position
        depth = 0
        while token := _TOKEN.match(self._text, self._position):
            if depth == 0 and token[0] in {",", "\n", ")", "]", "}", ">"}:
                break
            depth += (token[0] in {"(", "[", "{", "<"}) - (token[0] in {")", "]", "}", ">"})
            self._position = token.end()
        return self._text[start : self._position].strip()

    def _list(self, opening: str, closing: str) -> list[str]:
        """Read a bracketed list, if one comes next."""
        items: list[str] = []
        if self._accept(re.escape(opening)) is None:
            return items
        while self._accept(re.escape(closing)) is None:
            if items:
                self._expect(",", f"',' or '{closing}'")
            items.append(self._balanced())
        return items

    def _attributes(self, opening: str, closing: str) -> dict[str, str]:
        pairs = (item.partition("=") for item in self._list(opening, closing))
        return {name.strip(): value.strip() for name, _, value in pairs}

    def _region(self) -> list[Block]:
        self._expect(r"\{", "a region")
        blocks: list[Block] = []
        while self._accept(r"\}") is None:
            if label := self._accept(rf"\^{_NAME}"):
                pairs = (item.partition(": ") for item in self._list("(", ")"))
                types = {name: _parse_type(rest.partition(" loc(")[0]) for name, _, rest in pairs}
                self._expect(":", "':'")
                blocks.append(Block(label, types))
            else:
                blocks = blocks or [Block("", {})]
                blocks[-1].operations.append(self._operation())
        return blocks

    def _operation(self) -> Operation:
        names = []
        while result := self._accept(rf"%{_NAME}(?::\d+)?"):
            name, _, count = result.partition(":")
            names += [f"{name}#{i}" for i in range(int(count))] if count else [name]
            self._expect("[,=]", "'='")
        name = unquote(self._expect(_STRING, "an operation"))
        operands = self._list("(", ")")
        successors = self._list("[", "]")
        attributes = self._attributes("<{", "}>")
        regions = []
        if self._accept(r"\("):
            regions.append(self._region())
            while self._expect(r"[,)]", "')'") == ",":
                regions.append(self._region())
        attributes |= self._attributes("{", "}")
        self._expect(":", "a type")
        self._list("(", ")")
        self._expect("-> *", "'->'")
        several = self._text.startswith("(", self._position)
        types = self._list("(", ")") if several else []
        # The rest of the line has the result's type, if there is one result, and the location.
        rest, _, location = f" {self._balanced()}".partition(" loc(")
        types = types if several else [rest.strip()]
        if len(types) != len(names):
            raise self._error(f"{len(names)} result types")
        results = dict(zip(names, map(_parse_type, types), strict=True))
        return Operation(name, results, operands, successors, attributes, regions, location)

    def module(self) -> Module:
        aliases = {}
        functions: list[Operation] = []
        while self._accept(r"\Z") is None:
            if alias := self._accept(r"[#!]\w+ = "):
                aliases[alias.removesuffix(" = ")] = self._balanced()
            else:
                functions += [op for op in self._operation().walk() if op.name == "tt.func"]
        return Module(functions, aliases)


def parse(text: str) -> Module:
    """Raise ValueError, with the line, if the text is not in the generic form."""
    return _Parser(text).module()
