"""Interprets a function's syntax tree.

Values that are known at build time are computed immediately. The other values become nodes.
"""

import ast
import builtins
import contextlib
import functools
import inspect
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from types import FunctionType, MappingProxyType
from typing import Any

from ...model.operations import FAIL
from ...platforms.common.card import Card
from ..syntax.definitions import find_definition
from .card_facts import AskedError, CardFacts
from .graph import Graph, PassedArguments, Symbol, UntranslatableError, is_symbolic, make_list
from .library import Language, Library

_MOST_STEPS = 50_000
# Enough for a loop that doubles a number.
_MOST_TURNS = 66
# The methods that change a list, set or dict and also return a value.
_CHANGERS = {"pop", "popitem", "setdefault"}


@dataclass(frozen=True)
class _Frame:
    function: FunctionType
    variables: dict[str, object]

    def copy(self) -> "_Frame":
        return replace(self, variables=dict(self.variables))


class _Turn(ast.stmt):
    """One iteration of a loop. `value` is the item in a `for`, or the count in a `while`."""

    def __init__(self, loop: ast.For | ast.While, value: Any) -> None:
        self.loop, self.value, self.lineno = loop, value, loop.lineno


class _Landing(ast.Pass):
    """Where a break or a continue goes: after a loop, or after its body."""

    def __init__(self, jump: type[ast.stmt], loop: ast.stmt) -> None:
        self.jump, self.lineno = jump, loop.lineno


def _breaks_in(statements: list[ast.stmt]) -> bool:
    return any(isinstance(node, ast.Break) for part in statements for node in ast.walk(part))


def _after_jump(jump: ast.stmt, statements: list[ast.stmt]) -> list[ast.stmt]:
    return list(
        itertools.dropwhile(
            lambda later: not (isinstance(later, _Landing) and later.jump is type(jump)), statements
        )
    )


class Translator:
    def __init__(self, graph: Graph, language: Language, card: Card) -> None:
        self._card = CardFacts(graph, card)
        self._graph = graph
        self._language = language
        self._library = Library(graph, language)
        self._steps = 0

    def translate(self, heuristic: object, arguments: PassedArguments) -> Symbol:
        self._steps = 0
        try:
            with self._card.intercepted():
                return self._graph.lift(self._call(heuristic, [arguments], {}))
        except AskedError:
            error = UntranslatableError(
                "reads the card's properties in code that cannot be translated to C++"
            )
        except RecursionError:
            error = UntranslatableError("is nested too deeply, or has endless recursion")
        except UntranslatableError as raised:
            error = raised
        if error.place is None and isinstance(heuristic, FunctionType):
            error.place = heuristic.__code__.co_filename, heuristic.__code__.co_firstlineno
        raise error from None

    @contextlib.contextmanager
    def _at(self, node: ast.stmt | ast.expr, frame: _Frame) -> Iterator[None]:
        try:
            self._steps += 1
            if self._steps > _MOST_STEPS:
                raise UntranslatableError(f"needs more than {_MOST_STEPS} steps to translate")
            yield
        except RecursionError:
            raise
        except Exception as cause:
            error = (
                cause
                if isinstance(cause, UntranslatableError)
                else UntranslatableError(f"raises {type(cause).__name__}: {cause}")
            )
            error.place = error.place or (frame.function.__code__.co_filename, node.lineno)
            raise error from None

    def _call(self, function: Any, values: list[object], named: dict[str, object]) -> object:
        if isinstance(function, functools.partial):
            return self._call(function.func, [*function.args, *values], function.keywords | named)
        if inspect.ismethod(function) and inspect.isfunction(function.__func__):
            owner = function.__self__
            if not isinstance(owner, Library):
                return self._call(function.__func__, [owner, *values], named)
        name = getattr(function, "__name__", type(function).__name__)
        owner = getattr(function, "__self__", None)
        if isinstance(owner, list | set | dict) and name in _CHANGERS:
            raise UntranslatableError("changes an object")
        if not is_symbolic((*values, *named.values(), owner)):
            # Bypass a cache, which could contain facts of the build's card.
            uncached = function.__wrapped__ if hasattr(function, "cache_clear") else function
            with contextlib.suppress(AskedError):
                return self._card.run(lambda: uncached(*values, **named))
        if ours := self._library.function(function):
            try:
                return ours(*values, **named)
            except TypeError:
                raise UntranslatableError(
                    f"calls {name} with arguments that are not supported in C++"
                ) from None
        # functools.cache and Triton's constexpr_function change nothing in the result.
        if not inspect.isfunction(function):
            function = getattr(function, "__wrapped__", None) or self._language.wrapped_function(
                function
            )
        definition = find_definition(function.__code__) if inspect.isfunction(function) else None
        if definition is None:
            raise UntranslatableError(f"calls {name}, whose Python source is not available")
        bound = inspect.signature(function, follow_wrapped=False).bind(*values, **named)
        bound.apply_defaults()
        frame = _Frame(function, dict(bound.arguments))
        if isinstance(definition, ast.Lambda):
            return self._value(definition.body, frame)
        return self._run(definition.body, frame)

    def _run(self, statements: list[ast.stmt], frame: _Frame) -> object:
        """Return the function's result.

        If a condition is known only at launch, each side of the branch runs to the function's end.
        """
        while statements:
            statement, *statements = statements
            with self._at(statement, frame):
                match statement:
                    case ast.Return(value):
                        return self._value(value, frame) if value else None
                    case ast.Raise(exception):
                        text = ast.unparse(exception) if exception else "an exception"
                        return self._graph.leaf(FAIL, f"it raises {text}")
                    case ast.Break() | ast.Continue():
                        statements = _after_jump(statement, statements)
                        continue
                    case _Turn(loop=ast.While(), value=turn) if turn > _MOST_TURNS:
                        return self._graph.leaf(
                            FAIL, f"a loop runs for more than {_MOST_TURNS} iterations"
                        )
                test, taken, otherwise = self._step(statement, frame)
                if isinstance(test, Symbol):
                    sides = [self._run(s + statements, frame.copy()) for s in (taken, otherwise)]
                    return self._graph.select(test, *sides)
                statements = (taken if test else otherwise) + statements
        return None

    def _step(
        self, statement: ast.stmt, frame: _Frame
    ) -> tuple[object, list[ast.stmt], list[ast.stmt]]:
        """Execute the statement.

        Return a condition, the statements to run if it is true, and those to run if it is false.
        """
        match statement:
            case ast.For() | ast.While() if _breaks_in(statement.orelse):
                raise UntranslatableError("has a break statement in the else block of a loop")
            case ast.If(test, body, otherwise):
                return self._value(test, frame), body, otherwise
            case ast.Assert(test):
                error = ast.Name(f"AssertionError: {ast.unparse(test)}")
                return self._value(test, frame), [], [ast.Raise(error, lineno=statement.lineno)]
            # No variable depends on the launch, so any exception would be raised at build time.
            case ast.Try(body, _, otherwise, []) if not is_symbolic(frame.variables):
                return True, [*body, *otherwise], []
            case ast.While():
                return True, [_Turn(statement, 0), _Landing(ast.Break, statement)], []
            case _Turn(loop=ast.While(test, body, otherwise) as loop, value=turn):
                holds = self._value(test, frame)
                again = _Turn(loop, turn + isinstance(holds, Symbol))
                return holds, [*body, _Landing(ast.Continue, loop), again], otherwise
            case ast.For(_, items, _, otherwise):
                turns = [_Turn(statement, item) for item in self._items(items, frame)]
                return True, [*turns, *otherwise, _Landing(ast.Break, statement)], []
            case _Turn(loop=ast.For(target, _, body) as loop, value=item):
                self._assign(target, item, frame)
                return True, [*body, _Landing(ast.Continue, loop)], []
            case ast.Assign(targets, source):
                value = self._value(source, frame)
                for each in targets:
                    self._assign(each, value, frame)
            case ast.AnnAssign(target, _, ast.expr() as source):
                self._assign(target, self._value(source, frame), frame)
            case ast.AugAssign(target, kind, source):
                operands = self._value(target, frame), self._value(source, frame)
                self._assign(target, self._library.binary(kind, *operands), frame)
            case ast.Import() | ast.ImportFrom():
                code = compile(ast.Module([statement], []), "", "exec")
                exec(code, frame.function.__globals__, frame.variables)
            case ast.Pass() | ast.Expr(ast.Constant()):
                pass
            case _:
                raise UntranslatableError(
                    "has a kind of statement that cannot be translated to C++"
                )
        return True, [], []

    def _assign(self, target: ast.expr, value: Any, frame: _Frame) -> None:
        if isinstance(target, ast.Name):
            frame.variables[target.id] = value
        elif isinstance(target, ast.Tuple | ast.List):
            if isinstance(value, Symbol):
                raise UntranslatableError(
                    "unpacks one of the launch's arguments (use an index instead)"
                )
            for part, item in zip(target.elts, value, strict=True):
                self._assign(part, item, frame)
        else:
            raise UntranslatableError("changes an object")

    def _items(self, node: ast.expr, frame: _Frame) -> list[object]:
        items: Any = self._value(node, frame)
        if isinstance(items, Symbol):
            raise UntranslatableError("loops over one of the launch's arguments")
        return list(items)

    def _values(self, nodes: list[ast.expr], frame: _Frame) -> list[object]:
        values = []
        for node in nodes:
            starred = isinstance(node, ast.Starred)
            values += self._items(node.value, frame) if starred else [self._value(node, frame)]  # type: ignore[attr-defined]
        return values

    @staticmethod
    def _variable(name: str, frame: _Frame) -> object:
        function = frame.function
        if name in frame.variables:
            return frame.variables[name]
        cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
        if name in cells:
            return cells[name].cell_contents
        for scope in (function.__globals__, vars(builtins)):
            if name in scope and name not in function.__code__.co_varnames:
                return scope[name]
        raise NameError(f"name '{name}' is not defined")

    def _value(self, node: ast.expr, frame: _Frame) -> object:
        with self._at(node, frame):
            return self._language.without_constexpr(self._evaluate(node, frame))

    def _either(
        self, test: object, a: ast.expr | None, b: ast.expr | None, frame: _Frame
    ) -> object:
        """Evaluate `a if test else b`. None for `a` or `b` means the value of `test`."""

        def side(node: ast.expr | None) -> object:
            return self._value(node, frame) if node else test

        if isinstance(test, Symbol):
            return self._graph.select(test, side(a), side(b))
        return side(a if test else b)

    def _evaluate(self, node: ast.expr, frame: _Frame) -> object:
        library = self._library
        value = functools.partial(self._value, frame=frame)
        match node:
            case ast.Constant(constant):
                return constant
            case ast.Name(name):
                return self._variable(name, frame)
            case ast.Attribute(owner, name):
                return self._card.run(functools.partial(library.attribute, value(owner), name))
            case ast.Subscript(container, key):
                return self._card.run(
                    functools.partial(library.subscript, value(container), value(key))
                )
            case ast.UnaryOp(unary, operand):
                return library.unary(unary, value(operand))
            case ast.BinOp(left, binary, right):
                return library.binary(binary, value(left), value(right))
            case ast.IfExp(test, body, otherwise):
                return self._either(value(test), body, otherwise, frame)
            case ast.BoolOp(kind, [first, *others]):
                rest = ast.copy_location(ast.BoolOp(kind, others), node) if others else None
                a, b = (rest, None) if isinstance(kind, ast.And) else (None, rest)
                return self._either(value(first), a, b, frame) if rest else value(first)
            # Only in a membership test does it not matter whether two items of a set are equal.
            case ast.Compare(left, [ast.In() | ast.NotIn() as comparison], [ast.Set(items)]):
                return library.compare(comparison, value(left), tuple(self._values(items, frame)))
            case ast.Compare(left, [comparison, *kinds], [right, *others]):
                holds = library.compare(comparison, value(left), value(right))
                more = ast.copy_location(ast.Compare(right, kinds, others), node)
                return self._either(holds, more, None, frame) if kinds else holds
            case ast.Call(function, positional, keywords):
                named: dict[str, Any] = {}
                for keyword in keywords:
                    given: Any = value(keyword.value)
                    named |= {keyword.arg: given} if keyword.arg else given
                return self._call(value(function), self._values(positional, frame), named)
            case ast.Tuple(items):
                return tuple(self._values(items, frame))
            case ast.List(items):
                return make_list(self._values(items, frame))
            case ast.Set(items):
                return frozenset(self._fixed(self._values(items, frame), "a set"))
            case ast.Dict(keys, items) if None not in keys:
                fixed = self._fixed(list(map(value, filter(None, keys))), "a dict's keys")
                return MappingProxyType(dict(zip(fixed, map(value, items), strict=True)))
            case ast.GeneratorExp(item, [loop]) | ast.ListComp(item, [loop]):
                return make_list(list(self._comprehend(item, loop, frame.copy())))
        raise UntranslatableError(f"uses `{ast.unparse(node)}`, which cannot be translated to C++")

    @staticmethod
    def _fixed(items: list[object], container: str) -> list[object]:
        if any(map(is_symbolic, items)):
            raise UntranslatableError(
                f"puts a launch-time value in {container}, so the build cannot know which items "
                "are equal"
            )
        return items

    def _comprehend(
        self, item: ast.expr, loop: ast.comprehension, frame: _Frame
    ) -> Iterator[object]:
        for element in self._items(loop.iter, frame):
            self._assign(loop.target, element, frame)
            if all(self._value(condition, frame) for condition in loop.ifs):
                yield self._value(item, frame)
