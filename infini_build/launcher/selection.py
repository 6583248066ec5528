"""Decides which variants a launcher embeds for one target."""

import functools
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from infini_build.errors import BuildError
from infini_build.launcher.fallbacks import Items, fallbacks
from infini_build.launcher.outcomes import OpenValueError, input_value, outcomes
from infini_build.launcher.recording import Recorded, RecordedCall, RecordedTuning
from infini_build.launcher.spec import Spec
from infini_build.worker.job import Description, Plan
from infini_build.worker.signature import (
    join_items,
    named_items,
    parse_constant,
    split_items,
    split_signature,
)

MOST_VARIANTS = 10_000


class Winner(NamedTuple):
    card: str
    key: str
    config: int


class Wanted(NamedTuple):
    """A variant, and why it is wanted."""

    signature: str
    # A SIGNATURES entry or a recording's line; empty for one that NO_JIT adds.
    origin: str


def config_name(config: Mapping[str, str]) -> str:
    return join_items(named_items(config))


def config_suffix(config: Mapping[str, str], plan: Plan) -> str:
    """A signature names what is computed on its own, whatever a config said of it."""
    computed = {name for name, _, _ in plan.computed}
    return config_name({name: text for name, text in config.items() if name not in computed})


def _winner(tuning: RecordedTuning, description: Description) -> Winner | None:
    """None if the kernel's configs or keys have changed since."""
    plan = description.plan
    tensors = [a.name for a in description.arguments if a.name in tuning.key]
    is_tensor = {name: text.startswith(("*", "tensordesc")) for name, text in tuning.key.items()}
    order = [name for name in plan.keys if not is_tensor.get(name, False)]
    order += [name for name in tensors if is_tensor[name]]
    if tuning.config not in plan.configs or set(order) != tuning.key.keys():
        return None
    key = config_name({name: tuning.key[name] for name in order})
    return Winner(tuning.card, key, plan.configs.index(tuning.config))


def find_winners(
    recorded: Recorded, description: Description, target: str, report: Callable[[str], None]
) -> list[Winner]:
    """Where recordings disagree, the last line stands."""
    winners = {}
    stale = []
    for tuning in recorded.tunings:
        if tuning.architecture == target and len(description.plan.configs) > 1:
            if winner := _winner(tuning, description):
                winners[winner.card, winner.key] = winner
            else:
                stale.append(tuning.place)
    if stale:
        report(
            f"{stale[0]}: warning: the kernel no longer has this config or these tuning keys, so "
            f"{len(stale)} result(s) are left out. Delete them, and record again."
        )
    return sorted(winners.values())


class Selection:
    def __init__(
        self,
        spec: Spec,
        description: Description,
        winners: list[Winner],
        resolve: Callable[[str], str],
    ) -> None:
        self._spec = spec
        self._description = description
        self._plan = description.plan
        self._won = [self._plan.configs[i] for i in sorted({winner.config for winner in winners})]
        self._resolve = functools.cache(resolve)
        self._wanted: dict[str, Wanted] = {}

    def _error(self, message: str) -> BuildError:
        description = self._description
        return BuildError(
            f"{description.path}:{description.line}: {self._spec.job.kernel} {message}"
        )

    def _add(self, items: Items, named: Mapping[str, str], suffix: str, origin: str) -> None:
        signature = join_items([*items, *named_items(named), *filter(None, [suffix])])
        signature = self._resolve(signature)
        self._wanted.setdefault(signature, Wanted(signature, origin))
        if len(self._wanted) > MOST_VARIANTS:
            raise self._error(
                f"would embed more than {MOST_VARIANTS} variants for one architecture, which is "
                "the limit.\n  Record its tuning results, name its heuristics' values in "
                "SIGNATURES, or use DO_NOT_SPECIALIZE."
            )

    def _outcomes(
        self,
        items: Items,
        config: Mapping[str, str],
        values: Mapping[str, str],
        named: Mapping[str, str],
        guesses: Mapping[str, str],
    ) -> Iterator[dict[str, str]]:
        leaves = {
            argument.name: input_value(argument, text, values.get(argument.name))
            for argument, text in zip(self._description.arguments, items, strict=True)
        }
        leaves |= {n: parse_constant(text) for n, text in {**self._plan.defaults, **config}.items()}
        return outcomes(self._plan, leaves, named, guesses)

    def _add_call(self, signature: str, values: Mapping[str, str], origin: str) -> None:
        positional, named = split_signature(self._resolve(signature))
        items = tuple(positional)
        tuned = named.keys() - {name for name, _, _ in self._plan.computed}
        configs = [
            c for c in self._plan.configs or [{}] if all(c.get(n) == named[n] for n in tuned)
        ]
        if not configs:
            raise self._error(
                f"has no config with the values in {origin}.\n  Its configs are: "
                + "; ".join(map(config_name, self._plan.configs))
            )
        possible = False
        try:
            for config in [config for config in configs if config in self._won] or configs:
                for results in self._outcomes(items, config, values, named, {}):
                    possible = True
                    self._add(items, results, config_suffix(config, self._plan), origin)
        except OpenValueError as error:
            fix = f'Name its value, as in "{signature}, {error}=128", or use a RECORDING.'
            raise self._error(
                f"has a heuristic for {error} that {origin} leaves open.\n  "
                + (fix if signature in self._spec.signatures else "Record again.")
            ) from None
        if not possible:
            raise self._error(
                f"has heuristics that fail, or give other values, for every call with {origin}.\n"
                "  Correct it, or remove it."
            )

    def _add_recorded(self, call: RecordedCall) -> None:
        arguments = self._description.arguments
        unknown = call.arguments.keys() - {argument.name for argument in arguments}
        missing = [a.name for a in arguments if a.name not in call.arguments and not a.default]
        if unknown or missing:
            cause = f"takes no {min(unknown)}" if unknown else f"also takes {missing[0]}"
            raise BuildError(
                f"{call.place}: this is not a call of today's {self._spec.job.name}, which {cause}."
                "\n  Delete that launcher's lines, and record again."
            )
        texts = [call.arguments.get(a.name, a.default) or "" for a in arguments]
        try:
            for argument, text in zip(arguments, texts, strict=True):
                if len(split_items(f"{text}, end")) != 2 or split_signature(text)[1]:
                    raise ValueError(f"'{text}' is not one item of a signature")
                if argument.name in call.values:
                    parse_constant(call.values[argument.name])
            self._add_call(join_items(texts), call.values, call.place)
        except (BuildError, ValueError) as error:
            raise BuildError(f"{call.place}: this line cannot be used.\n{error}") from None

    def _add_fallbacks(self) -> None:
        computed = self._plan.computed
        names = [name for name, _, _ in computed]
        count = len(self._description.arguments)
        rules = [*(a.rule for a in self._description.arguments), *(c.rule for c in computed)]
        by_suffix: dict[str, list[Items]] = {}
        for signature in self._wanted:
            positional, named = split_signature(signature)
            variant = (*positional, *map(named.pop, names))
            by_suffix.setdefault(config_name(named), []).append(variant)
        for config in self._plan.configs or [{}]:
            suffix = config_suffix(config, self._plan)
            for shared, plain in fallbacks(by_suffix.get(suffix, []), rules):
                for items in (shared, plain):
                    results = dict(zip(names, items[count:], strict=True))
                    self._add(items[:count], results, suffix, "")
                # An odd size also turns a flag such as EVEN_K.
                kept = {n: text for n, text in results.items() if text not in {"True", "False"}}
                try:
                    turned = list(self._outcomes(plain[:count], config, {}, kept, results))
                except OpenValueError:
                    continue
                for other in turned:
                    self._add(plain[:count], other, suffix, "")

    def choose(self, recorded: Recorded) -> list[Wanted]:
        for signature in self._spec.signatures:
            self._add_call(signature, {}, f'the signature "{signature}"')
        for call in recorded.calls:
            self._add_recorded(call)
        if self._spec.no_jit:
            self._add_fallbacks()
        return list(self._wanted.values())
