"""Decides which variants a launcher embeds for one target."""

import contextlib
import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from infini_build.errors import BuildError
from infini_build.launcher.variants.heuristic_values import (
    OpenValueError,
    card_values,
    heuristic_values,
    input_value,
    may_be_default,
)
from infini_build.launcher.variants.pruned import PrunerAnswers
from infini_build.launcher.variants.recording import Recorded, RecordedCall
from infini_build.launcher.variants.unhinted import Hints, Items, relaxed, unhinted
from infini_build.model.description import Argument, Description, Winner, config_name, config_suffix
from infini_build.model.job import Job
from infini_build.model.operator import ANY_INTEGER
from infini_build.model.signature import (
    Item,
    join_items,
    named_items,
    parse_constant,
    split_items,
    split_signature,
)

MOST_VARIANTS = 10_000
_FLAGS = {"True", "False"}
TRACED = "a launch of the operator"


class Wanted(NamedTuple):
    """A variant to embed, and the reason for embedding it."""

    signature: str
    # An entry of SIGNATURES, or a line of a recording. Empty for a variant that NO_JIT adds.
    origin: str


def _default_item(argument: Argument) -> str:
    value = parse_constant(text := argument.default or "None")
    if argument.rule is None or not isinstance(value, int | float):
        return text
    if isinstance(value, float):
        return "fp32"
    kind = "i1" if isinstance(value, bool) else "i32" if abs(value) < 2**31 else "i64"
    return str(Item.of_integer(kind, value))


def signatures_of(calls: list[dict[str, list[str]]], arguments: list[Argument]) -> Iterator[str]:
    """Each call has the possible items of the arguments that it passes. See TracedKernel."""
    for call in calls:
        choices = [call.get(each.name) or [_default_item(each)] for each in arguments]
        for signature in map(join_items, itertools.product(*choices)):
            yield from (signature.replace(ANY_INTEGER, item) for item in ("i32:16", "i32"))


class VariantChooser:
    def __init__(
        self,
        job: Job,
        description: Description,
        winners: list[Winner],
        resolve: Callable[[str], str],
        pruner: PrunerAnswers,
    ) -> None:
        self._pruner = pruner
        self._job = job
        self._description = description
        self._plan = description.plan
        self.arguments = description.arguments
        self._won = [winner.config for winner in winners]
        # A pruner may have made a winner that is not in the kernel's list.
        known = {config_name(config): config for config in [*self._plan.configs, *self._won]}
        self._configs = list(known.values()) or [{}]
        self._resolve = functools.cache(resolve)
        self._wanted: dict[str, Wanted] = {}
        self._calls: list[tuple[str, Mapping[str, str], str]] = []
        self._exact: list[str] = []  # The variants of the calls themselves.

    def _error(self, message: str) -> BuildError:
        description = self._description
        return BuildError(f"{description.path}:{description.line}: {self._job.kernel} {message}")

    def _add(self, items: Items, named: Mapping[str, str], suffix: str, origin: str) -> None:
        signature = join_items([*items, *named_items(named), *filter(None, [suffix])])
        signature = self._resolve(signature)
        self._wanted.setdefault(signature, Wanted(signature, origin))
        if len(self._wanted) > MOST_VARIANTS:
            raise self._error(
                f"would embed more than {MOST_VARIANTS} variants for one architecture, which is "
                "the limit.\n"
                "  Pass a RECORDING that has the kernel's tuning results, give the values of its "
                "heuristics in SIGNATURES, or use DO_NOT_SPECIALIZE."
            )

    def _heuristic_values(
        self,
        items: Items,
        config: Mapping[str, str],
        values: Mapping[str, str],
        named: Mapping[str, str],
        guesses: Mapping[str, str],
    ) -> Iterator[dict[str, str]]:
        leaves = {
            argument.name: input_value(argument, text, values.get(argument.name))
            for argument, text in zip(self.arguments, items, strict=True)
        }
        leaves |= card_values({**self._plan.card, **values})
        leaves |= {n: parse_constant(text) for n, text in {**self._plan.defaults, **config}.items()}
        given: dict[str, bool | None] = {name: name in config for name in self._plan.defaults}
        for argument, text in zip(self.arguments, items, strict=True):
            given[argument.name] = None if may_be_default(argument, text) else True
        return heuristic_values(self._plan, leaves, given, named, guesses)

    def _add_call(
        self, signature: str, values: Mapping[str, str], origin: str, *, recorded: bool
    ) -> None:
        positional, named = split_signature(self._resolve(signature))
        items = tuple(positional)
        tuned = named.keys() - {name for name, _, _ in self._plan.computed}
        configs = [c for c in self._configs if all(c.get(n) == named[n] for n in tuned)]
        if not configs:
            raise self._error(
                f"has no config with the values in {origin}.\n  Its configs are: "
                + "; ".join(map(config_name, self._plan.configs))
            )
        possible = False
        try:
            results_of_any = self._heuristic_values(items, configs[0], values, named, {})
            if (kept := self._pruner.kept(items, results_of_any)) and not tuned:
                configs = kept
                self._configs += [config for config in kept if config not in self._configs]
            for config in [config for config in configs if config in self._won] or configs:
                for results in self._heuristic_values(items, config, values, named, {}):
                    possible = True
                    self._add(items, results, config_suffix(config, self._plan), origin)
        except OpenValueError as error:
            fix = f'Give the value, as in "{signature}, {error}=128", or use a RECORDING.'
            raise self._error(
                f"has a heuristic for {error} whose value cannot be determined from {origin}.\n  "
                + ("Record again." if recorded else fix)
            ) from None
        if not possible:
            raise self._error(
                "has heuristics that fail, or return other values than the given ones, for every "
                f"call with {origin}.\n"
                "  Correct that signature or recorded call, or remove it."
            )

    def _add_recorded(self, call: RecordedCall) -> None:
        arguments = self.arguments
        unknown = call.arguments.keys() - {argument.name for argument in arguments}
        missing = [a.name for a in arguments if a.name not in call.arguments and not a.default]
        if unknown or missing:
            cause = f"has no parameter {min(unknown)}" if unknown else f"also needs {missing[0]}"
            raise BuildError(
                f"{call.place}: this recorded call does not match the current {self._job.name}, "
                f"which {cause}.\n"
                "  Delete that launcher's lines from the recording, and record again."
            )
        texts = [call.arguments.get(a.name, a.default) or "" for a in arguments]
        try:
            for argument, text in zip(arguments, texts, strict=True):
                if len(split_items(f"{text}, end")) != 2 or split_signature(text)[1]:
                    raise ValueError(f"'{text}' is not one item of a signature")
                if argument.name in call.values:
                    parse_constant(call.values[argument.name])
            self._add_call(join_items(texts), call.values, call.place, recorded=True)
            self._calls.append((join_items(texts), call.values, call.place))
        except (BuildError, ValueError) as error:
            raise BuildError(f"{call.place}: this line cannot be used.\n{error}") from None

    def _add_optional(self, names: list[str]) -> None:
        slots = {each.name: slot for slot, each in enumerate(self.arguments)}
        calls = [(*split_signature(self._resolve(text)), a, b) for text, a, b in self._calls]
        present = {}
        for name in names:
            found = (items[slots[name]] for items, *_ in calls if name in slots)
            present[name] = list(dict.fromkeys(item for item in found if item.startswith("*")))
            if not present[name]:
                raise self._error(
                    f"has no call in SIGNATURES or RECORDING that passes a pointer for {name} "
                    "(given in OPTIONAL), so its type is not known.\n"
                    "  Add one call that passes it."
                )
        for items, named, values, origin in calls:
            # A heuristic's flag, such as HAS_BIAS, follows the pointers.
            kept = named_items({n: text for n, text in named.items() if text not in _FLAGS})
            choices = [[item] for item in items]
            for name, others in present.items():
                own = items[slots[name]]
                choices[slots[name]] = ["None", *(others if own == "None" else [own])]
            for chosen in itertools.product(*choices):
                signature = join_items([*chosen, *kept])
                self._add_call(signature, values, f"{origin}, with OPTIONAL", recorded=False)

    def _by_config(self, signatures: Iterable[str]) -> Iterator[tuple[dict[str, str], list[Items]]]:
        """Each variant has the items of the arguments, and then the results of the heuristics."""
        by_suffix: dict[str, list[Items]] = {}
        for signature in signatures:
            positional, named = split_signature(signature)
            variant = (*positional, *(named.pop(each.name) for each in self._plan.computed))
            by_suffix.setdefault(config_name(named), []).append(variant)
        for config in self._configs:
            yield config, by_suffix.get(config_suffix(config, self._plan), [])

    def _add_weaker(self, variant: Items, config: dict[str, str], *, with_any_flags: bool) -> None:
        count, suffix = len(self.arguments), config_suffix(config, self._plan)
        items = variant[:count]
        results = dict(zip((c.name for c in self._plan.computed), variant[count:], strict=True))
        self._add(items, results, suffix, "")
        # Another size also changes the value of a flag such as EVEN_K.
        kept = {name: text for name, text in results.items() if text not in _FLAGS}
        with contextlib.suppress(OpenValueError):
            turned = list(self._heuristic_values(items, config, {}, kept, results))
            for other in turned if with_any_flags else ():
                self._add(items, other, suffix, "")

    def choose(
        self, signatures: list[str], traced: Iterator[str], recorded: Recorded, optional: list[str]
    ) -> list[Wanted]:
        for signature in signatures:
            self._calls.append((signature, {}, f'the signature "{signature}"'))
            self._add_call(*self._calls[-1], recorded=False)
        for signature in dict.fromkeys(traced):
            self._add_call(signature, {}, TRACED, recorded=False)
        for call in recorded.calls:
            self._add_recorded(call)
        if optional:
            self._add_optional(optional)
        self._exact = list(self._wanted)
        return list(self._wanted.values())

    def with_unhinted(self) -> list[Wanted]:
        """Return the variants of `choose`, and those that can serve any size and any address."""
        rules = [*(a.rule for a in self.arguments), *(c.rule for c in self._plan.computed)]
        for config, variants in self._by_config(self._exact):
            for shared, plain in unhinted(variants, rules):
                self._add_weaker(shared, config, with_any_flags=False)
                self._add_weaker(plain, config, with_any_flags=True)
        return list(self._wanted.values())

    def for_other_sizes(self, hints: Hints) -> list[str]:
        """Return the further variants that keep a call fast if only its sizes are new."""
        known = len(self._wanted)
        for config, variants in self._by_config(self._exact):
            for weaker in dict.fromkeys(x for each in variants for x in relaxed(each, hints)):
                self._add_weaker(weaker, config, with_any_flags=True)
        return list(self._wanted)[known:]
